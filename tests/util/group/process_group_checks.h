// Random selections of ranks, and set operations on plain vectors, for the tests of ProcessGroup.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include <support/checks.h>
#include <util/group/processgroup.h>

namespace sc::test {

using Ranks = std::vector<int>;
using Ranges = std::vector<ProcessGroup::Range>;

inline Ranks expanded(const Ranges& ranges) {
  Ranks ranks;
  for (const auto [first, last, stride] : ranges) {
    for (long rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
      ranks.push_back(static_cast<int>(rank));
    }
  }
  return ranks;
}

/// The members of `a` that are in `b`; or, with `wanted` false, those that are not.
inline Ranks filtered(Ranks a, const Ranks& b, bool wanted) {
  const std::set<int> set(b.begin(), b.end());
  std::erase_if(a, [&](int member) { return set.contains(member) != wanted; });
  return a;
}

class RandomRanks {
 public:
  static constexpr int most_ranges = 3;

  explicit RandomRanks(unsigned seed) : random_(seed) {}

  int below(int n) { return static_cast<int>(random_() % n); }
  template <class T>
  T one_of(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  /// `count` distinct ranks of `size`, in any order.
  Ranks list(int size, int count) {
    Ranks ranks(size);
    std::iota(ranks.begin(), ranks.end(), 0);
    std::ranges::shuffle(ranks, random_);
    ranks.resize(count);
    return ranks;
  }
  /// As above, with all, few or any number of them.
  Ranks list(int size) {
    const int kind = below(4);
    return list(size, kind == 0 ? size : below((kind == 1 ? size / 20 : size) + 1));
  }

  /// One or more disjoint ranges, in either direction. `size` must not be 0.
  Ranges ranges(int size) {
    Ranges ranges;
    for (int tries = 1 + below(most_ranges); tries > 0; --tries) {
      const int first = below(size);
      const int last = below(size);
      const ProcessGroup::Range range{first, last, (last < first ? -1 : 1) * (1 + below(6))};
      if (filtered(expanded({range}), expanded(ranges), true).empty()) ranges.push_back(range);
    }
    return ranges;
  }

 private:
  std::mt19937 random_;
};

}  // namespace sc::test
