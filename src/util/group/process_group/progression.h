// Evenly spaced numbers, and the set operations on them that need no walk over the members.
#pragma once

#include <optional>
#include <span>

namespace sc::detail {

/// `count` distinct numbers from 0 to INT_MAX: `first`, `first + stride`, ... Equal lists have
/// equal fields, since the fields that a short list leaves free are fixed.
class Progression {
 public:
  Progression() = default;
  Progression(int first, int count, int stride = 1)
      : first_(count > 0 ? first : 0), count_(count), stride_(count > 1 ? stride : 1) {}
  /// The progression that lists `values`, if there is one. Linear time.
  static std::optional<Progression> of(std::span<const int> values);

  int size() const { return count_; }
  int operator[](int i) const { return first_ + i * stride_; }
  /// The position of `value`, or -1.
  int find(int value) const;

  /// The members at `positions`.
  Progression at(const Progression& positions) const;
  /// The positions, rising, of the members that `other` has too. Costs one run of Euclid's method.
  Progression positions_shared_with(const Progression& other) const;
  /// This and then `tail`, if that is a progression.
  std::optional<Progression> followed_by(const Progression& tail) const;
  /// The numbers below `n` that are no members, rising, if they are a progression. All members must
  /// be below `n`.
  std::optional<Progression> complement(int n) const;

  bool operator==(const Progression&) const = default;

 private:
  int last() const { return (*this)[count_ - 1]; }
  Progression rising() const { return stride_ > 0 ? *this : Progression(last(), count_, -stride_); }

  int first_ = 0;
  int count_ = 0;
  int stride_ = 1;
};

}  // namespace sc::detail
