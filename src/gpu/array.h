// An array that owns host, pinned, device or symmetric memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <type_traits>
#include <utility>
#include <vector>

#include <gpu/array_view.h>
#include <gpu/team.h>

namespace sc::gpu {

/// Where an Array's memory comes from.
class Allocator {
 public:
  static Allocator host() { return Allocator(Kind::host); }
  /// Host memory that kernels can use too.
  static Allocator pinned() { return Allocator(Kind::pinned); }
  /// Memory of the device that is current when the array is made.
  static Allocator device() { return Allocator(Kind::device); }
  /// The symmetric heap of the team's group: an array has the same offset on every rank, so kernels
  /// can reach the other ranks' copies, and collectives skip the staging copy. Making or copying
  /// such an array is a collective call of the whole group. Dropping one is not.
  static Allocator symmetric(const Team& team);

  /// Throws MemAllocFailed.
  std::shared_ptr<void> allocate(std::size_t n, std::size_t element_size) const;
  /// Copies between this allocator's memory and any other, or within it, and waits until it is
  /// done. It comes after the work on the default stream.
  void copy(void* to, const void* from, std::size_t nbyte, const Allocator& other) const;

 private:
  enum class Kind : std::uint8_t { host, pinned, device, symmetric };
  explicit Allocator(Kind kind) : kind_(kind) {}

  Kind kind_;
  std::shared_ptr<detail::Context> context_;
};

namespace detail {
/// Throws ProgrammingError unless `count` elements from `first` lie within `size`.
void check_range(std::size_t first, std::size_t count, std::size_t size);
}  // namespace detail

/// The members work on the host, wherever the memory is, and check their ranges. Kernels take a
/// `view()`. A new array is not initialised.
template <class T>
class Array {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  using value_type = T;

  /// One element. Each read or write of device memory is a copy of its own.
  class Reference {
   public:
    Reference(Array& array, std::size_t index) : array_(array), index_(index) {}
    Reference(const Reference&) = default;
    operator T() const { return std::as_const(array_)[index_]; }
    Reference& operator=(const T& value) { return array_.write(&value, index_, 1), *this; }
    Reference& operator=(const Reference& other) {
      return *this = T(other);
    }  // NOLINT(*-self-assignment)

   private:
    Array& array_;
    std::size_t index_;
  };

  Array() = default;
  explicit Array(std::size_t size, Allocator allocator = Allocator::device())
      : allocator_(std::move(allocator)),
        memory_(allocator_.allocate(size, sizeof(T))),
        size_(size) {}
  Array(const std::vector<T>& values, Allocator allocator)
      : Array(values.size(), std::move(allocator)) {
    write(values.data(), 0, size_);
  }
  /// A deep copy, from the same allocator.
  Array(const Array& other) : Array(other.size_, other.allocator_) { copy(other); }
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array other) noexcept { return swap(other), *this; }

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return size_; }
  ArrayView<T> view() { return {data(), size_}; }
  ArrayView<const T> view() const { return {data(), size_}; }

  Reference operator[](std::size_t i) { return {*this, i}; }
  T operator[](std::size_t i) const {
    T value;
    read(&value, i, 1);
    return value;
  }

  void fill(const T& value) { fill(value, 0, size_); }
  void fill(const T& value, std::size_t first, std::size_t count) {
    detail::check_range(first, count, size_);
    if (count > 0) write(&value, first, 1);
    // Doubling what is filled needs no kernel, and so serves any T.
    for (std::size_t done = 1; done < count; done *= 2) {
      copy(*this, first, first + done, done < count - done ? done : count - done);
    }
  }
  void zero() { fill(T{}); }

  /// All of `from`, to the start of this array.
  void copy(const Array& from) { copy(from, 0, 0, from.size_); }
  /// The ranges may overlap.
  void copy(const Array& from, std::size_t from_first, std::size_t first, std::size_t count) {
    detail::check_range(from_first, count, from.size_);
    detail::check_range(first, count, size_);
    allocator_.copy(data() + first, from.data() + from_first, count * sizeof(T), from.allocator_);
  }
  /// From and to host memory.
  void write(const T* values, std::size_t first, std::size_t count) {
    detail::check_range(first, count, size_);
    allocator_.copy(data() + first, values, count * sizeof(T), Allocator::host());
  }
  void read(T* values, std::size_t first, std::size_t count) const {
    detail::check_range(first, count, size_);
    allocator_.copy(values, data() + first, count * sizeof(T), Allocator::host());
  }
  std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    read(values.data(), 0, size_);
    return values;
  }

  /// For debugging: writes a line for each element.
  void dump(std::ostream& out, const char* name) const {
    std::size_t index = 0;
    for (const T& value : to_vector()) out << name << '[' << index++ << "] = " << +value << '\n';
  }

  void swap(Array& other) noexcept {
    std::swap(allocator_, other.allocator_);
    std::swap(memory_, other.memory_);
    std::swap(size_, other.size_);
  }

 private:
  Allocator allocator_ = Allocator::host();
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace sc::gpu
