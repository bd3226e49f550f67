// The units that patterns and schedules count in. Neither knows a length or a type.
#pragma once

#include <cstdint>

namespace sc {

/// The blocks `first`, `first + stride`, ..., `count` of them, in rising order.
struct BlockSet {
  int first = 0;
  int count = 1;
  int stride = 1;

  constexpr int operator[](int i) const { return first + i * stride; }
  constexpr int last() const { return (*this)[count - 1]; }
  constexpr bool contains(int block) const {
    return block >= first && block <= last() && (block - first) % stride == 0;
  }
  constexpr bool contains(const BlockSet& other) const {
    return contains(other.first) && contains(other.last()) &&
           (other.count == 1 || other.stride % stride == 0);
  }
  /// Constant time where the strides are equal or one set is a single block.
  constexpr bool overlaps(const BlockSet& other) const {
    if (last() < other.first || other.last() < first) return false;
    if (stride == other.stride) return (first - other.first) % stride == 0;
    const BlockSet& few = count < other.count ? *this : other;
    const BlockSet& many = count < other.count ? other : *this;
    // Residues repeat, so `many.stride` members of the common range are enough to look at.
    int i = few.first < many.first ? (many.first - few.first + few.stride - 1) / few.stride : 0;
    for (int seen = 0; i < few.count && seen < many.stride; ++i, ++seen) {
      if (many.contains(few[i])) return true;
    }
    return false;
  }
  friend constexpr bool operator==(const BlockSet& a, const BlockSet& b) {
    return a.first == b.first && a.count == b.count && (a.count == 1 || a.stride == b.stride);
  }
};

/// Where a value is read or written: one of this rank's buffers, or a message from or to a peer.
/// The three buffers number their blocks alike, and the input may be the output.
class Place {
 public:
  static constexpr Place input() { return Place(-1); }
  static constexpr Place output() { return Place(-2); }
  static constexpr Place scratch() { return Place(-3); }
  /// A negative rank stays a rank, so that the checker can report it.
  static constexpr Place peer(int rank) { return Place(rank < 0 ? invalid_rank : rank); }

  constexpr bool is_peer() const { return code_ >= 0; }
  constexpr int rank() const { return code_ == invalid_rank ? -1 : code_; }
  /// 0 for the input, 1 for the output, 2 for scratch.
  constexpr int buffer() const { return -1 - code_; }
  /// As `rank`, for a place that is known to be valid.
  constexpr int valid_rank() const { return code_; }
  friend constexpr bool operator==(Place, Place) = default;

 private:
  static constexpr std::int32_t invalid_rank = INT32_MAX;
  constexpr explicit Place(std::int32_t code) : code_(code) {}
  std::int32_t code_;
};

/// The most peers that a rank may send to, and receive from, in one step.
inline constexpr int max_peers_per_step = 128;

}  // namespace sc
