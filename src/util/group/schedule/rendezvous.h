// The order in which unbuffered ranks get through their steps.
#pragma once

#include <span>
#include <vector>

#include <util/group/pattern.h>

namespace sc::detail {

struct RankStep {
  int rank;
  const Step* step;
};

/// Steps that transfers tie together, and that therefore happen at one time.
using Rendezvous = std::vector<RankStep>;

/// All steps of all ranks, in an order in which they can happen. The k-th send from one rank to
/// another meets the k-th receive. Throws TopologyError if a transfer is never met, or if ranks
/// wait for each other in a circle. The patterns must have passed `check_pattern`.
std::vector<Rendezvous> order_steps(std::span<const Pattern> patterns);

}  // namespace sc::detail
