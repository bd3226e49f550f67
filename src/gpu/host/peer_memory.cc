#include <gpu/host/peer_memory.h>

#include <unistd.h>

#include <functional>
#include <list>
#include <mutex>

#include <gpu/host/agreement.h>

namespace sc::gpu::detail {
namespace {

struct Export {
  pid_t process;
  int device;
  void* address;
  bool has_handle;
  hipIpcMemHandle_t handle;
};

struct Retired {
  int device;
  DeviceMemory memory;
  std::function<bool()> released_by_all;
};

/// Adds `newly`, and frees what no rank uses any more.
void reclaim(std::list<Retired> newly = {}) {
  static std::mutex mutex;
  static auto& retired = *new std::list<Retired>;  // What is left at exit is the driver's to free.
  const std::scoped_lock lock(mutex);
  retired.splice(retired.end(), newly);
  std::erase_if(retired, [](Retired& entry) {
    if (!entry.released_by_all()) return false;
    const UsingDevice owner(entry.device);
    entry.memory.reset();
    return true;
  });
}

void enable_access(int device, int peer) {
  if (peer == device) return;
  int can = 0;
  check(hipDeviceCanAccessPeer(&can, device, peer), "asking for peer access");
  if (!can) {
    throw RuntimeError("device " + std::to_string(device) + " has no access to device " +
                       std::to_string(peer));
  }
  const hipError_t result = hipDeviceEnablePeerAccess(peer, 0);
  if (result == hipErrorPeerAccessAlreadyEnabled) return static_cast<void>(hipGetLastError());
  check(result, "enabling peer access");
}

}  // namespace

PeerMemory::PeerMemory(MessageGrp& grp, int device, std::size_t nbyte)
    : device_(device), token_(grp.allocate<char>(1)), bases_(grp.n()) {
  reclaim();
  const auto shortage = first_failure(grp, [&] {
    own_ = allocate_with<DeviceMemory>(vendor::allocate_shareable, nbyte, "device");
  });
  if (shortage) throw MemAllocFailed(*shortage + "; lower \"heap\", \"teams\" or \"work_space\"");

  Export own{getpid(), device, own_.get(), false, {}};
  own.has_handle = hipIpcGetMemHandle(&own.handle, own_.get()) == hipSuccess;
  static_cast<void>(hipGetLastError());  // Threads of one process need no handle.
  const std::vector<Export> exports = from_all_ranks(grp, own);
  obstacle_ = first_failure(grp, [&] {
    for (int rank = 0; rank < grp.n(); ++rank) {
      void* address = exports[rank].address;
      if (exports[rank].process == own.process) {
        enable_access(device, exports[rank].device);
      } else {
        if (!exports[rank].has_handle)
          throw RuntimeError("rank " + std::to_string(rank) + " cannot export its memory");
        check(hipIpcOpenMemHandle(&address, exports[rank].handle, hipIpcMemLazyEnablePeerAccess),
              "mapping a peer's memory");
        mappings_.emplace_back(address);
      }
      bases_[rank] = static_cast<std::byte*>(address);
    }
  });
}

PeerMemory::~PeerMemory() {
  {
    const UsingDevice own(device_);
    mappings_.clear();
  }
  const bool alone = bases_.size() == 1;
  std::function<bool()> released_by_all = token_.drop();
  // Without a shared token there is no knowing, so the memory stays until the process ends.
  if (!released_by_all) released_by_all = [alone] { return alone; };
  std::list<Retired> own;
  own.push_back({device_, std::move(own_), std::move(released_by_all)});
  reclaim(std::move(own));
}

}  // namespace sc::gpu::detail
