#include <util/group/exchanges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include <util/group/direct.h>
#include <util/group/topology/bisection.h>
#include <util/group/topology/costs.h>

namespace sc {
namespace {

constexpr BlockSet whole;

/// A running result that lives in the input until the first fold puts it in the output.
class Accumulator {
 public:
  explicit Accumulator(int me) : me_(me) {}

  void send(Step& step, int target) const { step.sends.push_back({target, whole, place_}); }
  /// The lower rank's value is the left operand.
  void fold_in(Step& step, int sender) {
    const Place incoming = Place::peer(sender);
    replace(step, sender < me_ ? std::vector{incoming, place_} : std::vector{place_, incoming});
  }
  void replace(Step& step, std::vector<Place> operands) {
    step.folds.push_back({whole, std::move(operands), Place::output()});
    place_ = Place::output();
  }
  void finish(Pattern& pattern) {
    if (place_ == Place::input()) replace(pattern.add_step(), {place_});
  }

 private:
  int me_;
  Place place_ = Place::input();
};

/// The inclusive scan of the ranks from `first` on.
void append_scan(Pattern& pattern, Accumulator& sum, int first, int nproc, int me) {
  for (long distance = 1; distance < nproc - first; distance *= 2) {
    Step& step = pattern.add_step();
    if (me + distance < nproc) sum.send(step, static_cast<int>(me + distance));
    if (me - distance >= first) sum.fold_in(step, static_cast<int>(me - distance));
  }
}

}  // namespace

Pattern one_shot_allreduce(int nproc, int me) {
  Pattern pattern{1, std::max(1, nproc - 1), {}};
  Step& step = pattern.add_step();
  Step::Fold fold{whole, {}, Place::output()};
  for (int rank = 0; rank < nproc; ++rank) {
    fold.operands.push_back(rank == me ? Place::input() : Place::peer(rank));
    if (rank > 0) step.sends.push_back({(me + rank) % nproc, whole, Place::input()});
  }
  step.folds.push_back(std::move(fold));
  return std::move(pattern).named("one-shot");
}

Pattern doubling_allreduce(int nproc, int me) {
  const int cube = static_cast<int>(std::bit_floor(static_cast<unsigned>(nproc)));
  Pattern pattern = Pattern().named("recursive doubling");
  Accumulator sum(me);
  if (me >= cube) {
    sum.send(pattern.add_step(), me - cube);
    sum.replace(pattern.add_step(), {Place::peer(me - cube)});
    return pattern;
  }
  const bool has_extra = me < nproc - cube;
  if (has_extra) sum.fold_in(pattern.add_step(), me + cube);
  for (int distance = 1; distance < cube; distance *= 2) {
    Step& step = pattern.add_step();
    sum.send(step, me ^ distance);
    sum.fold_in(step, me ^ distance);
  }
  if (has_extra) sum.send(pattern.add_step(), me + cube);
  sum.finish(pattern);
  return pattern;
}

Pattern bisection_allreduce(int nproc, int me) {
  Pattern pattern = Pattern().named("uneven doubling");
  Accumulator sum(me);
  for (int ncut = detail::ceil_log2(nproc) - 1; ncut >= 0; --ncut) {
    const detail::RankRange range = detail::range_after(ncut, nproc, me);
    const detail::RankRange ours = range.half_with(me);
    const detail::RankRange theirs = range.half_without(me);
    if (theirs.size() == 0) continue;
    const int partner = theirs.begin + (me - ours.begin);
    Step& step = pattern.add_step();
    if (partner < theirs.end) sum.send(step, partner);
    if (me == ours.end - 1 && theirs.size() > ours.size()) sum.send(step, partner + 1);
    sum.fold_in(step, std::min(partner, theirs.end - 1));
  }
  sum.finish(pattern);
  return pattern;
}

Pattern doubling_scan(int nproc, int me) {
  Pattern pattern = Pattern().named("recursive doubling");
  Accumulator sum(me);
  append_scan(pattern, sum, 0, nproc, me);
  sum.finish(pattern);
  return pattern;
}

Pattern doubling_exclusive_scan(int nproc, int me) {
  Pattern pattern = Pattern().named("shift, then recursive doubling");
  Accumulator sum(me);
  Step& shift = pattern.add_step();
  if (me + 1 < nproc) sum.send(shift, me + 1);
  if (me == 0) return pattern;
  sum.replace(shift, {Place::peer(me - 1)});
  append_scan(pattern, sum, 1, nproc, me);
  return pattern;
}

Pattern pairwise_alltoall(int nproc, int me) {
  Pattern pattern{nproc, std::clamp(nproc - 1, 1, direct_wave), {}};
  for (int round = 0; round < nproc; ++round) {
    if (round % direct_wave == 0) pattern.add_step();
    const int partner = (round - me + nproc) % nproc;
    Step& step = pattern.steps.back();
    if (partner != me) step.sends.push_back({partner, {partner}, Place::input()});
    const Place from = partner == me ? Place::input() : Place::peer(partner);
    step.folds.push_back({{partner}, {from}, Place::output()});
  }
  return std::move(pattern).named("pairwise");
}

}  // namespace sc
