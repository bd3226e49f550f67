// Devices and their memory, which is host memory that remembers whose it is.
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include <gpu/stand_in/runtime.h>
#include <util/group/channel/parcel.h>
#include <util/group/channel/shared_segment.h>

namespace sc::gpu::stand_in {
namespace {

using detail::MemoryFile;

struct Handle {
  MemoryFile::Ticket ticket;
  std::size_t nbyte;
  int device;
};
static_assert(sizeof(Handle) <= sizeof(hipIpcMemHandle_t));

struct Allocation {
  Handle handle;
  std::shared_ptr<void> memory;
  std::unique_ptr<MemoryFile> file;
};

std::mutex mutex;
/// A handle that two threads open is mapped once, and closed twice. Statics may free at exit.
auto& allocations = *new std::multimap<const std::byte*, Allocation>;
thread_local int current_device = 0;

bool exists(int device) { return device >= 0 && device < machine.ndevice; }

hipError_t record(void** memory, std::byte* data, Allocation allocation) {
  const std::scoped_lock lock(mutex);
  allocations.emplace(data, std::move(allocation));
  *memory = data;
  return hipSuccess;
}

hipError_t allocate_plain(void** memory, std::size_t nbyte, int device) {
  if (nbyte / detail::page_bytes() > static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES))) {
    return hipErrorOutOfMemory;
  }
  synchronize_device();
  const auto block = std::make_shared<detail::RawMemory>(nbyte);
  std::memset(block->data(), 0xa5, nbyte);
  return record(memory, block->data(), {{{}, nbyte, device}, block, nullptr});
}

}  // namespace

hipError_t allocate_shareable(void** memory, std::size_t nbyte) {
  auto file = std::make_unique<MemoryFile>();
  const Handle handle{file->create(nbyte), nbyte, current_device};
  const auto segment = file->map(nbyte);
  if (!segment) return hipErrorOutOfMemory;
  return record(memory, segment->data(), {handle, segment, std::move(file)});
}

hipError_t allocate_pinned(void** memory, std::size_t nbyte) {
  return allocate_plain(memory, nbyte, -1);
}

int device_of(const void* address) {
  const std::scoped_lock lock(mutex);
  auto after = allocations.upper_bound(static_cast<const std::byte*>(address));
  if (after == allocations.begin()) return -1;
  const auto& [start, allocation] = *--after;
  return std::less()(static_cast<const std::byte*>(address), start + allocation.handle.nbyte)
             ? allocation.handle.device
             : -1;
}

std::size_t nallocation() {
  const std::scoped_lock lock(mutex);
  return allocations.size();
}

}  // namespace sc::gpu::stand_in

using namespace sc::gpu::stand_in;

const char* hipGetErrorString(hipError_t error) {
  return error == hipErrorOutOfMemory ? "out of memory" : "invalid argument";
}

hipError_t hipGetDeviceCount(int* count) { return *count = machine.ndevice, hipSuccess; }
hipError_t hipGetDevice(int* device) { return *device = current_device, hipSuccess; }
hipError_t hipSetDevice(int device) {
  if (!exists(device)) return hipErrorInvalidValue;
  return current_device = device, hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
  *properties = {"host threads standing in for a GPU", 4, machine.most_block_threads,
                 machine.wave_width};
  return hipSuccess;
}
hipError_t hipDeviceGetPCIBusId(char* text, int length, int device) {
  return std::snprintf(text, length, "stand-in:%d", device), hipSuccess;
}
hipError_t hipDeviceCanAccessPeer(int* can, int, int) {
  return *can = machine.peer_access, hipSuccess;
}
hipError_t hipDeviceEnablePeerAccess(int, unsigned) {
  return machine.peer_access ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipMalloc(void** memory, std::size_t nbyte) {
  return allocate_plain(memory, nbyte, current_device);
}
hipError_t hipFree(void* memory) {
  synchronize_device();
  const std::scoped_lock lock(mutex);
  const auto found = allocations.find(static_cast<std::byte*>(memory));
  if (found == allocations.end()) return memory == nullptr ? hipSuccess : hipErrorInvalidValue;
  return allocations.erase(found), hipSuccess;
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* memory) {
  const std::scoped_lock lock(mutex);
  const auto found = allocations.find(static_cast<std::byte*>(memory));
  if (found == allocations.end() || !found->second.file) return hipErrorInvalidValue;
  std::memcpy(handle->bytes, &found->second.handle, sizeof(Handle));
  return hipSuccess;
}

hipError_t hipIpcOpenMemHandle(void** memory, hipIpcMemHandle_t exported, unsigned) {
  Handle handle{};
  std::memcpy(&handle, exported.bytes, sizeof handle);
  // As on a GPU, a process cannot open its own handle.
  if (handle.ticket.process == getpid()) return hipErrorInvalidValue;
  if (handle.device != current_device && !machine.peer_access) return hipErrorInvalidValue;
  MemoryFile file;
  file.open(handle.ticket);
  const auto segment = file.map(handle.nbyte);
  return segment ? record(memory, segment->data(), {handle, segment, nullptr})
                 : hipErrorInvalidValue;
}
