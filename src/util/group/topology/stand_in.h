// Asks a topology for any rank's pattern.
#pragma once

#include <memory>

#include <util/group/runtime/placement.h>
#include <util/group/topology.h>

namespace sc::detail {

/// A group that answers questions as `rank` would, and throws if asked to communicate.
Ref<MessageGrp> stand_in(const std::shared_ptr<const Placement>& placement, int rank);

/// Thread ranks share a topology, so a user's is asked by one thread at a time.
Pattern pattern_of_rank(MachineTopology& topology,
                        const std::shared_ptr<const Placement>& placement, int rank,
                        const PatternRequest& request);

}  // namespace sc::detail
