// Each rank's one exported allocation, as this rank maps them.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gpu/host/handles.h>
#include <util/group/message.h>

namespace sc::gpu::detail {

class PeerMemory {
 public:
  /// Collective, on ranks that share host memory, with this rank's device current. Throws
  /// MemAllocFailed on all ranks if any cannot have `nbyte`.
  PeerMemory(MessageGrp& grp, int device, std::size_t nbyte);
  PeerMemory(const PeerMemory&) = delete;
  PeerMemory& operator=(const PeerMemory&) = delete;
  /// Waits for nobody. Peers may still be using this rank's allocation, so it is only retired. The
  /// first PeerMemory to be made or dropped after all of them have let go frees it.
  ~PeerMemory();

  /// The same on all ranks: why some rank cannot map another's memory, if that is so.
  const std::optional<std::string>& obstacle() const { return obstacle_; }
  std::byte* base(int rank) const { return bases_[rank]; }

 private:
  using Mapping = std::unique_ptr<void, Deleter<hipIpcCloseMemHandle>>;

  int device_;
  /// Dropped when this rank has let go of all the others' memory.
  SharedBuffer<char> token_;
  DeviceMemory own_;
  std::vector<Mapping> mappings_;
  std::vector<std::byte*> bases_;
  std::optional<std::string> obstacle_;
};

}  // namespace sc::gpu::detail
