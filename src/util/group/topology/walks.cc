#include <util/group/walks.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <util/group/errors.h>
#include <util/group/message.h>
#include <util/group/topology/compose.h>

namespace sc {
namespace {

using detail::append_moves;
using detail::Direction;

Pattern start_pattern(const GlobalMsgIter& iter) {
  return Pattern{iter.nblock(), iter.width(), {}}.named(iter.algorithm());
}

/// For walks in which some rank keeps blocks in scratch.
Pattern start_pattern_with_scratch(const GlobalMsgIter& iter) {
  return Pattern{iter.nblock(), std::max(iter.width(), iter.nblock()), {}}.named(iter.algorithm());
}

void append_copy(Pattern& pattern, BlockSet blocks, Place from, Place to) {
  pattern.add_step().folds.push_back({blocks, {from}, to});
}

/// Joins the receives of a step that name the same blocks, and adds this rank's own value to
/// each, so that a set of blocks is folded once, in the order of the ranks.
void join_receives(Step& step, int me, Place own) {
  std::vector<Step::Fold> joined;
  for (const Step::Fold& fold : step.folds) {
    const auto same = std::ranges::find(joined, fold.blocks, &Step::Fold::blocks);
    Step::Fold& into =
        same != joined.end() ? *same : joined.emplace_back(Step::Fold{fold.blocks, {own}, own});
    into.operands.push_back(fold.operands[0]);
  }
  for (Step::Fold& fold : joined) {
    std::ranges::sort(fold.operands, {},
                      [me](Place place) { return place.is_peer() ? place.rank() : me; });
  }
  step.folds = std::move(joined);
}

/// The stretches of `blocks` that lie in none of `touched`; nothing if strides are involved.
std::optional<std::vector<BlockSet>> gaps_in(BlockSet blocks, std::vector<BlockSet> touched) {
  const auto strided = [](BlockSet set) { return set.count > 1 && set.stride > 1; };
  std::erase_if(touched, [&](BlockSet set) { return !set.overlaps(blocks); });
  if (strided(blocks) || std::ranges::any_of(touched, strided)) return std::nullopt;
  std::ranges::sort(touched, {}, &BlockSet::first);
  std::vector<BlockSet> gaps;
  int next = blocks.first;
  for (const BlockSet set : touched) {
    if (set.first > next) gaps.push_back({next, set.first - next});
    next = std::max(next, set.last() + 1);
  }
  if (next <= blocks.last()) gaps.push_back({next, blocks.last() - next + 1});
  return gaps;
}

/// `steps` accumulate in a buffer that starts as a copy of the input. Returns the same steps
/// without need of that copy, reading untouched blocks from the input itself. Where a transfer
/// mixes touched and untouched blocks, only the latter are copied; if those are no plain stretches,
/// nothing is returned.
std::optional<std::vector<Step>> reading_input_directly(std::vector<Step> steps) {
  std::vector<BlockSet> touched;
  std::vector<Step> result;
  Step copies;
  bool hopeless = false;
  const auto redirect = [&](Place& place, BlockSet blocks) {
    if (place.is_peer()) return;
    const auto overlaps = [&](BlockSet set) { return set.overlaps(blocks); };
    const auto covers = [&](BlockSet set) { return set.contains(blocks); };
    if (std::any_of(touched.rbegin(), touched.rend(), covers)) return;
    if (std::ranges::none_of(touched, overlaps)) {
      place = Place::input();
    } else if (const auto gaps = gaps_in(blocks, touched)) {
      for (const BlockSet gap : *gaps) copies.folds.push_back({gap, {Place::input()}, place});
      touched.push_back(blocks);
    } else {
      hopeless = true;
    }
  };
  for (Step& step : steps) {
    copies = {{}, {}, step.number, step.backwards};
    for (Step::Send& send : step.sends) redirect(send.from, send.blocks);
    for (Step::Fold& fold : step.folds) {
      for (Place& operand : fold.operands) redirect(operand, fold.blocks);
      touched.push_back(fold.blocks);
    }
    if (hopeless) return std::nullopt;
    if (!copies.empty()) result.push_back(std::move(copies));
    result.push_back(std::move(step));
  }
  return result;
}

bool well_formed(const Step& step) {
  const auto valid = [](const auto& transfer) {
    return transfer.blocks.count > 0 && transfer.blocks.stride > 0;
  };
  return std::ranges::all_of(step.sends, valid) && std::ranges::all_of(step.folds, valid);
}

/// Fills an empty pattern with the backward walk of `iter`, combining into `sums`.
void append_reduction(Pattern& pattern, GlobalMsgIter& iter, Place sums) {
  Pattern walk;
  append_moves(walk, iter, Direction::backwards, sums);
  for (Step& step : walk.steps) join_receives(step, iter.me(), sums);
  // Malformed sets are left as they are, for the checker to report.
  if (!walk.steps.empty() && std::ranges::all_of(walk.steps, well_formed)) {
    if (auto direct = reading_input_directly(walk.steps)) {
      pattern.steps = std::move(*direct);
      return;
    }
  }
  append_copy(pattern, {0, iter.nblock()}, Place::input(), sums);
  pattern.steps.insert(pattern.steps.end(), walk.steps.begin(), walk.steps.end());
}

/// Delivers block `me` from `work` to the output, without a copy if the last fold makes just it.
void append_delivery(Pattern& pattern, int me, Place work) {
  const BlockSet own{me};
  if (!pattern.steps.empty() && !pattern.steps.back().folds.empty() &&
      pattern.steps.back().folds.back().blocks == own) {
    pattern.steps.back().folds.back().to = Place::output();
  } else {
    append_copy(pattern, own, work, Place::output());
  }
}

bool is_root(const GlobalMsgIter& iter) { return iter.me() == iter.root(); }
Place output_at_root(const GlobalMsgIter& iter) {
  return is_root(iter) ? Place::output() : Place::scratch();
}

}  // namespace

Ref<GlobalMsgIter> tree_of(MachineTopology& topology, const Ref<MessageGrp>& grp, int root) {
  Ref<GlobalMsgIter> tree = topology.global_msg_iter(grp, root);
  const auto describe = [](int nproc, int me, int from) {
    return "rank " + std::to_string(me) + " of " + std::to_string(nproc) + " with root " +
           std::to_string(from);
  };
  if (tree.null()) {
    throw TopologyError("global_msg_iter gave no iterator for " +
                        describe(grp->n(), grp->me(), root));
  }
  if (tree->nproc() != grp->n() || tree->me() != grp->me() || tree->root() != root) {
    throw TopologyError("global_msg_iter was asked for " + describe(grp->n(), grp->me(), root) +
                        " and gave the iterator of " +
                        describe(tree->nproc(), tree->me(), tree->root()));
  }
  return tree;
}

Pattern broadcast_along(IterArg tree) {
  Pattern pattern = start_pattern(*tree);
  append_moves(pattern, *tree, Direction::forwards, Place::output());
  return pattern;
}

Pattern reduce_along(IterArg tree) {
  Pattern pattern = start_pattern_with_scratch(*tree);
  append_reduction(pattern, *tree, output_at_root(*tree));
  return pattern;
}

Pattern reduce_along(IterArg allgather, IterArg scatter) {
  Pattern pattern = start_pattern_with_scratch(*allgather);
  append_reduction(pattern, *allgather, output_at_root(*scatter));
  append_moves(pattern, *scatter, Direction::backwards, output_at_root(*scatter));
  pattern.name += ", then gather";
  return pattern;
}

Pattern allreduce_along(IterArg spread) {
  Pattern pattern = start_pattern(*spread);
  append_reduction(pattern, *spread, Place::output());
  append_moves(pattern, *spread, Direction::forwards, Place::output());
  return pattern;
}

Pattern scatter_along(IterArg scatter) {
  Pattern pattern = start_pattern_with_scratch(*scatter);
  const Place work = is_root(*scatter) ? Place::input() : Place::scratch();
  append_moves(pattern, *scatter, Direction::forwards, work);
  append_delivery(pattern, scatter->me(), work);
  return pattern;
}

Pattern gather_along(IterArg scatter) {
  Pattern pattern = start_pattern_with_scratch(*scatter);
  append_copy(pattern, {scatter->me()}, Place::input(), output_at_root(*scatter));
  append_moves(pattern, *scatter, Direction::backwards, output_at_root(*scatter));
  const bool leaf =
      !is_root(*scatter) && pattern.steps.size() == 2 && pattern.steps[1].folds.empty();
  if (leaf) {
    pattern.steps.erase(pattern.steps.begin());
    for (Step::Send& send : pattern.steps[0].sends) send.from = Place::input();
  }
  return pattern;
}

Pattern allgather_along(IterArg allgather) {
  Pattern pattern = start_pattern(*allgather);
  append_copy(pattern, {allgather->me()}, Place::input(), Place::output());
  append_moves(pattern, *allgather, Direction::forwards, Place::output());
  return pattern;
}

Pattern reduce_scatter_along(IterArg allgather) {
  Pattern pattern = start_pattern_with_scratch(*allgather);
  append_reduction(pattern, *allgather, Place::scratch());
  append_delivery(pattern, allgather->me(), Place::scratch());
  return pattern;
}

}  // namespace sc
