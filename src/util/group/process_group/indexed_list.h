#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace sc::detail {

/// An immutable list of numbers from 0 to INT_MAX, with an index from value to position. The index
/// has at most 4 slots a value: one for every number between the extremes where that is enough,
/// and otherwise a hash table that is at most half full.
class IndexedList {
 public:
  /// `values` must not be empty. Linear time.
  explicit IndexedList(std::vector<int> values);

  const std::vector<int>& values() const { return values_; }
  /// The position of `value`, or -1. Constant time; on average, if hashed.
  int find(int value) const {
    return value < lowest_ || value > highest_ ? -1 : positions_[slot_of(value)];
  }
  /// A value that is listed more than once.
  std::optional<int> repeated() const { return repeated_; }

 private:
  /// The slot that holds the position of `value`, or the free one that would.
  std::size_t slot_of(int value) const { return hashed_ ? probe(value) : value - lowest_; }
  std::size_t probe(int value) const;

  std::vector<int> values_;
  std::vector<int> positions_;  ///< -1 in a free slot
  int lowest_;
  int highest_;
  bool hashed_;
  std::optional<int> repeated_;
};

}  // namespace sc::detail
