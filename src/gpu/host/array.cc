#include <gpu/array.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <mutex>
#include <string>

#include <gpu/host/team_record.h>
#include <util/group/channel/parcel.h>
#include <util/group/runtime/arguments.h>

namespace sc::gpu {
namespace {

/// Freeing waits for the device, where the kernel of another thread's rank may be waiting for this
/// one. That rank is told of a failure only after the unwinding, so memory that an exception drops
/// is kept until another array is dropped.
std::shared_ptr<void> freed_outside_unwinding(std::shared_ptr<void> memory) {
  void* const address = memory.get();
  return {address, [memory = std::move(memory)](void*) mutable {
            static std::mutex mutex;
            static auto& kept = *new std::vector<std::shared_ptr<void>>;
            std::vector<std::shared_ptr<void>> freed;
            const std::scoped_lock lock(mutex);
            kept.push_back(std::move(memory));
            if (std::uncaught_exceptions() == 0) freed.swap(kept);
          }};
}

void copy_through_runtime(void* to, const void* from, std::size_t nbyte) {
  detail::copy_async(to, from, nbyte, hipStreamPerThread);
  check(hipStreamSynchronize(hipStreamPerThread), "a copy");
}

}  // namespace

void detail::check_range(std::size_t first, std::size_t count, std::size_t size) {
  if (first <= size && count <= size - first) return;
  throw ProgrammingError(std::to_string(count) + " elements from " + std::to_string(first) +
                         " are out of range in an array of " + std::to_string(size));
}

Allocator Allocator::symmetric(const Team& team) {
  Allocator allocator(Kind::symmetric);
  allocator.context_ = team.record().context;
  return allocator;
}

std::shared_ptr<void> Allocator::allocate(std::size_t n, std::size_t element_size) const {
  // A size that would overflow becomes one that nothing can supply.
  const std::size_t nbyte =
      std::min(n, sc::detail::most_buffer_bytes / element_size) * element_size;
  if (kind_ == Kind::symmetric) return context_->allocate(nbyte);
  if (nbyte == 0) return nullptr;
  if (kind_ == Kind::pinned) return freed_outside_unwinding(detail::allocate_pinned(nbyte));
  if (kind_ == Kind::device)
    return freed_outside_unwinding(
        detail::allocate_with<detail::DeviceMemory>(hipMalloc, nbyte, "device"));
  try {
    const auto memory = std::make_shared<sc::detail::RawMemory>(nbyte);
    return {memory, memory->data()};
  } catch (const std::bad_alloc&) {
    throw MemAllocFailed("cannot have " + std::to_string(nbyte) + " bytes of host memory");
  }
}

void Allocator::copy(void* to, const void* from, std::size_t nbyte, const Allocator& other) const {
  if (nbyte == 0) return;
  if (kind_ == Kind::host && other.kind_ == Kind::host) {
    std::memmove(to, from, nbyte);
    return;
  }
  const auto [low, high] =
      std::minmax({reinterpret_cast<std::uintptr_t>(to), reinterpret_cast<std::uintptr_t>(from)});
  if (high - low >= nbyte) return copy_through_runtime(to, from, nbyte);
  const sc::detail::RawMemory between(nbyte);  // The runtime's copies must not overlap.
  copy_through_runtime(between.data(), from, nbyte);
  copy_through_runtime(to, between.data(), nbyte);
}

}  // namespace sc::gpu
