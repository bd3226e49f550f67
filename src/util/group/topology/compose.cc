#include <util/group/topology/compose.h>

#include <algorithm>
#include <string>
#include <utility>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

/// Far more steps than any real pattern has: it ends an iterator whose `n_` is garbage.
long step_limit(int nproc) { return 4096 + 64L * nproc; }

/// The blocks that those of `set` stand for, as few sets as can be found cheaply.
std::vector<BlockSet> expand(BlockSet set, std::span<const std::vector<int>> shares) {
  std::vector<int> blocks;
  std::vector<BlockSet> share_by_share;
  for (int i = 0; i < set.count && set[i] < std::ssize(shares); ++i) {
    const std::vector<int>& share = shares[set[i]];
    blocks.insert(blocks.end(), share.begin(), share.end());
    for (const BlockSet part : sets_of(share)) share_by_share.push_back(part);
  }
  std::ranges::sort(blocks);
  std::vector<BlockSet> merged = sets_of(blocks);
  return merged.size() <= share_by_share.size() ? merged : share_by_share;
}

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

void append_part(Pattern& pattern, const Pattern& part, std::span<const int> ranks, Place input,
                 Place output) {
  const auto renamed = [&](Place place) {
    if (place.is_peer()) return Place::peer(ranks[place.rank()]);
    return place == Place::input() ? input : place == Place::output() ? output : place;
  };
  for (const Step& original : part.steps) {
    Step& step = pattern.add_step();
    for (const Step::Send& send : original.sends) {
      if (send.blocks.first == 0)
        step.sends.push_back({ranks[send.target], {}, renamed(send.from)});
    }
    for (const Step::Fold& fold : original.folds) {
      if (fold.blocks.first != 0) continue;
      step.folds.push_back({{}, fold.operands, renamed(fold.to)});
      for (Place& operand : step.folds.back().operands) operand = renamed(operand);
    }
  }
}

std::vector<BlockSet> sets_of(std::span<const int> blocks, int longest) {
  std::vector<BlockSet> sets;
  for (const int block : blocks) {
    const int stride = sets.empty() ? 0 : block - sets.back().last();
    const bool continues = stride > 0 && (sets.back().count == 1 || stride == sets.back().stride);
    if (continues && block / stride % longest != 0) {
      sets.back() = {sets.back().first, sets.back().count + 1, stride};
    } else {
      sets.push_back({block});
    }
  }
  return sets;
}

void ListedGMI::add_step(const std::vector<Message>& sends, const std::vector<Message>& recvs) {
  const std::size_t first = steps_.size();
  const auto add = [&](const std::vector<Message>& messages,
                       std::vector<Transfer> Transfers::* list) {
    for (const auto& [peer, sets] : messages) {
      steps_.resize(std::max(steps_.size(), first + sets.size()));
      for (std::size_t i = 0; i < sets.size(); ++i)
        (steps_[first + i].*list).push_back({peer, sets[i]});
    }
  };
  add(sends, &Transfers::sends);
  add(recvs, &Transfers::recvs);
  n_ = static_cast<int>(steps_.size());
}

void ListedGMI::add_messages(const Pattern& part, std::span<const int> ranks,
                             std::span<const std::vector<int>> shares) {
  for (const Step& step : part.steps) {
    std::vector<Message> sends;
    std::vector<Message> recvs;
    sends.reserve(step.sends.size());
    for (const Step::Send& send : step.sends)
      sends.push_back({ranks[send.target], expand(send.blocks, shares)});
    for (const Step::Fold& fold : step.folds) {
      const Place from = fold.operands[0];
      if (from.is_peer()) recvs.push_back({ranks[from.rank()], expand(fold.blocks, shares)});
    }
    add_step(sends, recvs);
  }
}

}  // namespace sc::detail
