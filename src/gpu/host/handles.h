// Owners of what the GPU runtime hands out. Errors in freeing are dropped: at exit the runtime may
// be gone already.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include <gpu/error.h>

namespace sc::gpu::detail {

/// Makes a device the current one for as long as it lives.
class UsingDevice {
 public:
  explicit UsingDevice(int device) noexcept : device_(device) {
    if (hipGetDevice(&previous_) != hipSuccess) previous_ = device;
    if (previous_ != device_) static_cast<void>(hipSetDevice(device_));
  }
  UsingDevice(const UsingDevice&) = delete;
  UsingDevice& operator=(const UsingDevice&) = delete;
  ~UsingDevice() {
    if (previous_ != device_) static_cast<void>(hipSetDevice(previous_));
  }

 private:
  int device_;
  int previous_ = 0;
};

template <auto Destroy>
struct Deleter {
  void operator()(auto* handle) const { static_cast<void>(Destroy(handle)); }
};
using Stream = std::unique_ptr<std::remove_pointer_t<hipStream_t>, Deleter<hipStreamDestroy>>;
using Event = std::unique_ptr<std::remove_pointer_t<hipEvent_t>, Deleter<hipEventDestroy>>;
using PinnedMemory = std::unique_ptr<void, Deleter<hipHostFree>>;
using DeviceMemory = std::unique_ptr<void, Deleter<hipFree>>;

/// It does not wait for the default stream, where another thread's rank may be waiting for it.
inline Stream make_stream() {
  hipStream_t stream = nullptr;
  check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), "making a stream");
  return Stream(stream);
}

inline Event make_event() {
  hipEvent_t event = nullptr;
  check(hipEventCreateWithFlags(&event, hipEventDisableTiming), "making an event");
  return Event(event);
}

template <class Owner>
Owner allocate_with(hipError_t (*allocate)(void**, std::size_t), std::size_t nbyte,
                    const char* kind) {
  void* memory = nullptr;
  if (const hipError_t result = allocate(&memory, nbyte); result != hipSuccess) {
    static_cast<void>(hipGetLastError());
    throw MemAllocFailed("cannot have " + std::to_string(nbyte) + " bytes of " + kind +
                         " memory: " + hipGetErrorString(result));
  }
  return Owner(memory);
}

inline PinnedMemory allocate_pinned(std::size_t nbyte) {
  return allocate_with<PinnedMemory>(vendor::allocate_pinned, nbyte, "pinned");
}

/// Whether what a query asked about is complete.
inline bool is_complete(hipError_t result) {
  if (result == hipErrorNotReady) return static_cast<void>(hipGetLastError()), false;
  check(result, "work on the GPU");
  return true;
}

inline void copy_async(void* to, const void* from, std::size_t nbyte, hipStream_t stream) {
  check(hipMemcpyAsync(to, from, nbyte, hipMemcpyDefault, stream), "a copy");
}

}  // namespace sc::gpu::detail
