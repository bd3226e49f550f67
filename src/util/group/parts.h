// How a buffer is divided among the ranks, where their parts differ in length.
#pragma once

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <type_traits>

#include <util/group/call.h>

namespace sc {

namespace detail {
template <class R>
concept Integers = requires(const R& range) {
  requires std::integral<std::remove_cvref_t<decltype(*std::data(range))>>;
  std::size(range);
};
}  // namespace detail

/// Refers to integers of any type that someone else owns.
class Counts {
 public:
  Counts() = default;
  template <std::integral T>
  Counts(const T* data, std::size_t size)
      : data_(data), size_(size), at_([](const void* values, std::size_t i) {
          return static_cast<Count>(static_cast<const T*>(values)[i]);
        }) {}
  Counts(const detail::Integers auto& range) : Counts(std::data(range), std::size(range)) {}
  Counts(std::initializer_list<Count> list) : Counts(list.begin(), list.size()) {}

  std::size_t size() const { return size_; }
  bool is_null() const { return data_ == nullptr; }
  Count operator[](std::size_t i) const { return at_(data_, i); }

 private:
  const void* data_ = nullptr;
  std::size_t size_ = 0;
  Count (*at_)(const void*, std::size_t) = nullptr;
};

/// A count for each rank and, unless the parts follow each other in rank order, an offset: write
/// `counts` or `{counts, offsets}`. Both are in elements, and are read before the call returns.
struct Parts {
  Parts() = default;
  Parts(const detail::Integers auto& range) : counts(range) {}
  Parts(std::initializer_list<Count> list) : counts(list) {}
  Parts(Counts lengths, Counts starts = {}) : counts(lengths), offsets(starts) {}

  Counts counts;
  Counts offsets;
};

namespace detail {
/// The caller's description of a call's buffers. Null for one that holds only the caller's part.
struct Division {
  const Parts* input;
  const Parts* output;
};
}  // namespace detail

}  // namespace sc
