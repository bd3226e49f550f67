// Memory from MessageGrp::allocate.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace sc {

namespace detail {
struct Allocation {
  std::shared_ptr<void> memory;
  /// Empty unless the memory is shared.
  std::function<bool()> dropped_by_all;
};
}  // namespace detail

/// Owns zeroed memory, aligned to 64 bytes or more, that the other ranks of the node can address.
/// It may outlive its group, and dropping it waits for nobody.
template <class T>
class SharedBuffer {
 public:
  using value_type = T;

  SharedBuffer() = default;
  SharedBuffer(detail::Allocation allocation, std::size_t size)
      : allocation_(std::move(allocation)), size_(size) {}
  SharedBuffer(SharedBuffer&& other) noexcept { *this = std::move(other); }
  SharedBuffer& operator=(SharedBuffer&& other) noexcept {
    allocation_ = std::exchange(other.allocation_, {});
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  T* data() { return static_cast<T*>(allocation_.memory.get()); }
  const T* data() const { return static_cast<const T*>(allocation_.memory.get()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

  /// Drops the buffer, and returns a test of whether all ranks of the node have dropped theirs. So
  /// ranks can retire a common resource without waiting. It is empty if no memory was shared.
  std::function<bool()> drop() {
    size_ = 0;
    return std::exchange(allocation_, {}).dropped_by_all;
  }

 private:
  detail::Allocation allocation_;
  std::size_t size_ = 0;
};

}  // namespace sc
