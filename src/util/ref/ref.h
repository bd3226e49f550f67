// Intrusive reference counting.
#pragma once

#include <atomic>
#include <compare>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace sc {

/// Base of every object that a Ref can own. The count starts at 0 and is safe across threads.
class RefCount {
 public:
  virtual ~RefCount() = default;

  /// Both return the new count, and neither deletes. An unmanaged object always reports 1.
  int reference() const noexcept { return add(1); }
  int dereference() const noexcept { return add(-1); }
  int nreference() const noexcept { return managed_ ? count_.load() : 1; }

  /// Keeps Refs from ever deleting this object, as one on the stack needs. Call before sharing it.
  void unmanage() noexcept { managed_ = false; }
  int managed() const noexcept { return managed_; }

 protected:
  RefCount() = default;
  /// Owners belong to an object, not to its value, so copying leaves both counts alone.
  RefCount(const RefCount&) noexcept {}
  RefCount& operator=(const RefCount&) noexcept { return *this; }  // NOLINT(*-self-assignment)

 private:
  int add(int step) const noexcept {
    return managed_ ? count_.fetch_add(step, std::memory_order_acq_rel) + step : 1;
  }

  mutable std::atomic<int> count_{0};
  bool managed_ = true;
};

/// Shared owner of a RefCount: `Ref<T> r = new T(...)`. It converts to `T*`, and so compares as
/// one. T may be incomplete wherever a Ref is only declared, copied or destroyed.
template <class T>
class Ref {
 public:
  using element_type = T;

  Ref() noexcept = default;
  Ref(T* object) noexcept : Ref(object, object) {}
  Ref(const Ref& other) noexcept : Ref(other.object_, other.count_) {}
  Ref(Ref&& other) noexcept { swap(other); }
  template <class U, std::enable_if_t<std::is_convertible_v<U*, T*>, int> = 0>
  Ref(const Ref<U>& other) noexcept : Ref(other.pointer()) {}
  ~Ref() {
    if (count_ && count_->dereference() == 0) delete count_;
  }

  Ref& operator=(Ref other) noexcept {
    swap(other);
    return *this;
  }

  /// Assigns through a dynamic cast: null if `source` is null or no T. A source of the wrong
  /// type that nothing else owns is deleted.
  Ref& operator<<(RefCount* source) {
    const Ref<RefCount> held = source;
    return *this = dynamic_cast<T*>(source);
  }

  T* operator->() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  operator T*() const noexcept { return object_; }
  T* pointer() const noexcept { return object_; }

  bool null() const noexcept { return object_ == nullptr; }
  bool nonnull() const noexcept { return object_ != nullptr; }
  void require_nonnull() const {
    if (null()) throw std::logic_error("a Ref that must hold an object is null");
  }

  /// Orders by address: -1, 0 or 1.
  int compare(const Ref& other) const noexcept {
    const auto order = std::compare_three_way()(count_, other.count_);
    return std::is_gt(order) - std::is_lt(order);
  }

  void clear() noexcept { *this = Ref(); }
  void assign_pointer(T* object) noexcept { *this = object; }
  void swap(Ref& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(count_, other.count_);
  }

 private:
  Ref(T* object, const RefCount* count) noexcept : object_(object), count_(count) {
    if (count_) count_->reference();
  }

  T* object_ = nullptr;
  const RefCount* count_ = nullptr;  // the same object, reachable without the definition of T
};

}  // namespace sc
