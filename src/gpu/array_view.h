// An array as a kernel sees it.
#pragma once

#include <cstddef>
#include <cstdio>
#include <type_traits>

#include <gpu/strategy.h>

namespace sc::gpu {

/// A pointer and a length, to be passed to a kernel by value. It checks nothing. The threads of a
/// `Strategy` from <gpu/strategy.h> share each operation's work; none of them waits for the others.
template <class T>
class ArrayView {
 public:
  using value_type = std::remove_const_t<T>;

  constexpr ArrayView() = default;
  constexpr ArrayView(T* data, std::size_t size) : data_(data), size_(size) {}
  /// A view of const elements, from one of the same elements.
  template <class U>
    requires std::is_same_v<const U, T>
  constexpr ArrayView(ArrayView<U> other) : ArrayView(other.data(), other.size()) {}

  constexpr T* data() const { return data_; }
  constexpr std::size_t size() const { return size_; }
  constexpr T& operator[](std::size_t i) const { return data_[i]; }
  /// The range of `count` elements from `first`.
  constexpr ArrayView slice(std::size_t first, std::size_t count) const {
    return {data_ + first, count};
  }

#ifdef SCMSG_DEVICE_CODE
  /// Calls `visit(i)` for this thread's share of the indices.
  template <class Strategy, class Visit>
  __device__ void for_each_index(Visit visit) const {
    for (std::size_t i = Strategy::index(); i < size_; i += Strategy::count()) visit(i);
  }
  template <class Strategy>
  __device__ void fill(const value_type& value) const {
    for_each_index<Strategy>([&](std::size_t i) { data_[i] = value; });
  }
  template <class Strategy>
  __device__ void zero() const {
    fill<Strategy>(value_type{});
  }
  /// From a view that is at least as long, and does not overlap this one.
  template <class Strategy>
  __device__ void copy(ArrayView<const value_type> from) const {
    for_each_index<Strategy>([&](std::size_t i) { data_[i] = from[i]; });
  }
  /// For debugging: prints a line for each element of an array of real or complex numbers.
  template <class Strategy>
  __device__ void dump(const char* name) const {
    for_each_index<Strategy>([&](std::size_t i) {
      const auto index = static_cast<unsigned long long>(i);
      if constexpr (std::is_floating_point_v<value_type>) {
        printf("%s[%llu] = %.17g\n", name, index, static_cast<double>(data_[i]));
      } else if constexpr (std::is_unsigned_v<value_type>) {
        printf("%s[%llu] = %llu\n", name, index, static_cast<unsigned long long>(data_[i]));
      } else if constexpr (std::is_integral_v<value_type>) {
        printf("%s[%llu] = %lld\n", name, index, static_cast<long long>(data_[i]));
      } else {
        printf("%s[%llu] = (%.17g,%.17g)\n", name, index, static_cast<double>(data_[i].real()),
               static_cast<double>(data_[i].imag()));
      }
    });
  }
#endif

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sc::gpu
