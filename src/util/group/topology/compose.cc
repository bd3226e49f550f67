#include <util/group/topology/compose.h>

#include <string>
#include <utility>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

/// Far more steps than any real pattern has: it ends an iterator whose `n_` is garbage.
long step_limit(int nproc) { return 4096 + 64L * nproc; }

}  // namespace

void append_moves(Pattern& pattern, GlobalMsgIter& iter, Direction direction, Place work) {
  if (iter.n() < 0 || iter.n() > step_limit(iter.nproc())) {
    throw TopologyError("the iterator of rank " + std::to_string(iter.me()) + " has " +
                        std::to_string(iter.n()) + " steps; n_ must be from 0 to " +
                        std::to_string(step_limit(iter.nproc())));
  }
  const bool backwards = direction == Direction::backwards;
  for (backwards ? iter.backwards() : iter.forwards(); !iter.done(); iter.next()) {
    Step step{{}, {}, iter.step(), backwards};
    const GlobalMsgIter::Transfers transfers = iter.transfers();
    for (const auto& [peer, blocks] : transfers.sends) step.sends.push_back({peer, blocks, work});
    for (const auto& [peer, blocks] : transfers.recvs) {
      step.folds.push_back({blocks, {Place::peer(peer)}, work});
    }
    if (!step.empty()) pattern.steps.push_back(std::move(step));
  }
}

}  // namespace sc::detail
