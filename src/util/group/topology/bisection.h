// Ranks halved again and again, which takes ceil(log2 p) cuts for any p.
#pragma once

namespace sc::detail {

/// The ranks from `begin` up to `end`. Its lower half takes the odd one.
struct RankRange {
  int begin;
  int end;

  constexpr int size() const { return end - begin; }
  constexpr bool contains(int rank) const { return rank >= begin && rank < end; }
  constexpr RankRange lower() const { return {begin, end - size() / 2}; }
  constexpr RankRange upper() const { return {end - size() / 2, end}; }
  constexpr RankRange half_with(int rank) const {
    return upper().contains(rank) ? upper() : lower();
  }
  constexpr RankRange half_without(int rank) const {
    return upper().contains(rank) ? lower() : upper();
  }
};

/// The range that holds `rank` after `ncut` cuts.
constexpr RankRange range_after(int ncut, int nproc, int rank) {
  RankRange range{0, nproc};
  for (int cut = 0; cut < ncut; ++cut) range = range.half_with(rank);
  return range;
}

}  // namespace sc::detail
