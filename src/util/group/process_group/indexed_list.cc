#include <util/group/process_group/indexed_list.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

namespace sc::detail {
namespace {

/// Two rounds, since a single product leaves clusters for some strides.
std::uint64_t scrambled(std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  value *= golden_ratio;
  return (value ^ value >> 32) * golden_ratio >> 32;
}

}  // namespace

IndexedList::IndexedList(std::vector<int> values) : values_(std::move(values)) {
  values_.shrink_to_fit();
  const auto [lowest, highest] = std::ranges::minmax(values_);
  lowest_ = lowest;
  highest_ = highest;
  const std::size_t extent = static_cast<std::size_t>(highest - lowest) + 1;
  hashed_ = extent > 4 * values_.size();
  positions_.assign(hashed_ ? std::bit_ceil(2 * values_.size()) : extent, -1);

  int position = 0;
  for (const int value : values_) {
    int& slot = positions_[slot_of(value)];
    if (slot >= 0 && !repeated_) repeated_ = value;
    slot = position++;
  }
}

std::size_t IndexedList::probe(int value) const {
  const std::size_t mask = positions_.size() - 1;
  std::size_t slot = scrambled(value) & mask;
  while (positions_[slot] >= 0 && values_[positions_[slot]] != value) slot = (slot + 1) & mask;
  return slot;
}

}  // namespace sc::detail
