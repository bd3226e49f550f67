// What one rank's pattern must obey, whatever the other ranks do.
#pragma once

#include <string>

#include <util/group/call.h>
#include <util/group/pattern.h>

namespace sc::detail {

/// "step 2 of rank 5", with "backward" in front where that applies.
std::string describe_step(const Step& step, int rank);

/// Whether a buffer of `rank` has the block at all.
bool has_block(Holds holds, int rank, int root, int block);
/// Whether the collective gives `rank` that block of a result.
bool has_output_block(Collective collective, int rank, int root, int block);

/// Throws TopologyError for a peer, block or buffer that does not exist, or two messages between a
/// pair in one step. Returns the width that this rank needs.
int check_pattern(const Pattern& pattern, Collective collective, int nproc, int rank, int root);

}  // namespace sc::detail
