// Memory from MessageGrp::allocate.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

namespace sc {

/// Owns zeroed memory, aligned to 64 bytes or more, that the other ranks of the node can address.
/// It may outlive its group, and dropping it waits for nobody.
template <class T>
class SharedBuffer {
 public:
  using value_type = T;

  SharedBuffer() = default;
  SharedBuffer(std::shared_ptr<void> memory, std::size_t size)
      : memory_(std::move(memory)), size_(size) {}
  SharedBuffer(SharedBuffer&& other) noexcept { *this = std::move(other); }
  SharedBuffer& operator=(SharedBuffer&& other) noexcept {
    memory_ = std::exchange(other.memory_, nullptr);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }

  T* data() { return static_cast<T*>(memory_.get()); }
  const T* data() const { return static_cast<const T*>(memory_.get()); }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) { return data()[i]; }
  const T& operator[](std::size_t i) const { return data()[i]; }
  T* begin() { return data(); }
  T* end() { return data() + size_; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace sc
