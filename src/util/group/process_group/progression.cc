#include <util/group/process_group/progression.h>

#include <algorithm>
#include <cstdint>
#include <numeric>

#include <boost/integer/mod_inverse.hpp>

namespace sc::detail {
namespace {

/// Holds the product of two ints.
using Wide = std::int64_t;

/// The remainder from 0 to `modulus - 1`.
Wide residue(Wide value, Wide modulus) { return (value % modulus + modulus) % modulus; }

}  // namespace

std::optional<Progression> Progression::of(std::span<const int> values) {
  if (values.empty()) return Progression();
  const int stride = values.size() > 1 ? values[1] - values[0] : 1;
  const auto is_break = [&](int a, int b) { return b - a != stride; };
  if (stride == 0 || std::ranges::adjacent_find(values, is_break) != values.end()) return {};
  return Progression(values[0], static_cast<int>(values.size()), stride);
}

int Progression::find(int value) const {
  if (value < 0) return -1;
  const int offset = value - first_;
  const int i = offset / stride_;
  return i >= 0 && i < count_ && offset % stride_ == 0 ? i : -1;
}

Progression Progression::at(const Progression& positions) const {
  return {(*this)[positions.first_], positions.count_, stride_ * positions.stride_};
}

Progression Progression::positions_shared_with(const Progression& other) const {
  if (count_ == 0 || other.count_ == 0) return {};
  const Progression a = rising();
  const Progression b = other.rising();

  // a[i] is on b's grid where i * a.stride = gap (mod b.stride): for i = phase (mod period).
  const Wide gap = b.first_ - a.first_;
  const int divisor = std::gcd(a.stride_, b.stride_);
  if (gap % divisor != 0) return {};
  const Wide period = b.stride_ / divisor;
  const Wide inverse =
      period > 1 ? boost::integer::mod_inverse<Wide>(a.stride_ / divisor, period) : 0;
  const Wide phase = gap / divisor * inverse;

  // Of those, the ones between both pairs of ends.
  const Wide low = std::max(a.first_, b.first_);
  const Wide high = std::min(a.last(), b.last());
  if (high < low) return {};
  const Wide least = (low - a.first_ + a.stride_ - 1) / a.stride_;
  const Wide most = (high - a.first_) / a.stride_;
  const Wide start = least + residue(phase - least, period);
  if (start > most) return {};

  const Progression shared(static_cast<int>(start), static_cast<int>((most - start) / period + 1),
                           static_cast<int>(period));
  if (stride_ > 0) return shared;
  return {count_ - 1 - shared.last(), shared.count_, shared.stride_};
}

std::optional<Progression> Progression::followed_by(const Progression& tail) const {
  if (count_ == 0) return tail;
  if (tail.count_ == 0) return *this;
  const int step = tail.first_ - last();
  if (step == 0 || (count_ > 1 && stride_ != step) || (tail.count_ > 1 && tail.stride_ != step)) {
    return {};
  }
  return Progression(first_, count_ + tail.count_, step);
}

std::optional<Progression> Progression::complement(int n) const {
  const int count = n - count_;
  if (count == 0) return Progression();
  const Progression members = rising();
  const auto absent_from = [&](int value) {
    if (members.find(value) < 0) return value;
    return members.stride_ == 1 ? members.last() + 1 : value + 1;
  };
  // The first two absent numbers leave one candidate. It is right if it fits and meets no member.
  const int first = absent_from(0);
  const int stride = count > 1 ? absent_from(first + 1) - first : 1;
  if (first + Wide{count - 1} * stride >= n) return {};
  const Progression rest(first, count, stride);
  if (rest.positions_shared_with(members).size() > 0) return {};
  return rest;
}

}  // namespace sc::detail
