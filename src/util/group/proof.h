// The schedule checker: runs all ranks of a collective symbolically.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <util/group/topology.h>

namespace sc {

/// What a proof demands of reduce, allreduce and reduce_scatter. Scans must always keep rank order.
enum class OperandOrder : std::uint8_t {
  any,
  /// Lower ranks stand to the left, in any grouping: enough for an associative operation.
  rank,
  /// Exactly ((r0 op r1) op r2) and so on.
  left_fold
};

/// Proves that `patterns`, one for each rank, do the collective, in place and out of place:
/// - no rank waits for ever, even if no send is buffered;
/// - every block of a result holds each contribution that it should, exactly once;
/// - all ranks that get a block get it with the same operands in the same order;
/// - no buffer is written that the caller did not hand over.
///
/// Returns the least `width` that the patterns need. Throws TopologyError, naming steps and ranks.
/// Time and memory grow with the blocks that all ranks hold and move.
int prove(std::span<const Pattern> patterns, Collective collective, int root,
          OperandOrder order = OperandOrder::any);

/// Every rank's pattern as `topology` gives it, where rank `r` runs on node `nodes[r]`: proved, and
/// with its width set. The error also names the topology and the request.
std::vector<Pattern> proved_patterns(MachineTopology& topology, std::span<const int> nodes,
                                     const PatternRequest& request,
                                     OperandOrder order = OperandOrder::any);

/// A hash of a few of the topology's patterns, by which ranks can tell that theirs differ.
std::uint64_t sample_fingerprint(MachineTopology& topology, std::span<const int> nodes);

/// The size classes, up to `largest_size_class`, at which any rank's pattern for root 0 differs
/// from the class below.
std::vector<int> distinct_size_classes(MachineTopology& topology, std::span<const int> nodes,
                                       Collective collective);

/// Proves every pattern that `topology` gives for any collective and size class, for each of
/// `roots`. Size classes that share a pattern for root 0 are taken to share it for all.
/// Returns the number of proofs.
int prove_topology(MachineTopology& topology, std::span<const int> nodes,
                   std::span<const int> roots, OperandOrder order = OperandOrder::any);

}  // namespace sc
