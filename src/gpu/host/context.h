// What one rank has on its device: the exported memory, the pool of team slots, and the heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gpu/device/team_memory.h>
#include <gpu/gpuipc.h>
#include <gpu/host/peer_memory.h>
#include <gpu/host/symmetric_heap.h>
#include <gpu/host/watchdog.h>

namespace sc::gpu::detail {

/// The world team's, and the one through which MessageGrp's own calls go.
inline constexpr int nreserved_slot = 2;
/// The most bytes that a rank contributes when a team's members exchange on the library's channel.
inline constexpr std::size_t control_bytes = 1024;

/// Teams and symmetric arrays keep it alive, so they may outlive the group.
class Context : public std::enable_shared_from_this<Context> {
 public:
  /// What this rank knows of a slot.
  struct Slot {
    /// The team that it was last given to, or 0 once all of that team's members have dropped it.
    std::uint64_t team = 0;
    std::vector<int> world_ranks;
    /// Whether this rank still has that team.
    bool held = false;
  };

  /// Collective, with `device` current.
  Context(MessageGrp& grp, const ComponentHost& host, const GPUOptions& options, int device);
  /// Ends every wait that has stalled or will, because the group is going.
  void close() noexcept;

  const std::optional<std::string>& obstacle() const { return memory_.obstacle(); }
  int device() const { return device_; }
  int nthread() const { return layout_.nthread; }
  /// Whether any members are processes whose kernels take turns on one device.
  bool takes_turns() const { return layout_.takes_turns; }
  int world_rank() const { return me_; }
  hipStream_t stream() const { return stream_.get(); }
  Beacon& beacon() const { return *static_cast<Beacon*>(beacon_.get()); }

  /// The place of this rank's part of a team.
  TeamState state_in(int slot, const std::vector<int>& world_ranks) const;
  /// Resets a slot for a team, and puts this member's schedules in it, of which it returns a copy.
  /// No member may use the team before all have done this.
  std::vector<std::byte> prepare_slot(const TeamState& state, std::uint64_t team,
                                      const std::vector<int>& world_ranks);
  /// Room in a slot for `control_bytes` of each member.
  std::byte* control_buffer(int slot) const;

  /// Collective over the group.
  std::shared_ptr<void> allocate(std::size_t nbyte);

  std::vector<Slot> slots;
  /// Higher than the number of any team that this rank has been in.
  std::uint64_t next_team = nreserved_slot + 1;

 private:
  /// Offsets within a slot, then within the allocation.
  struct Layout {
    int nchannel;
    int nthread;
    bool takes_turns;
    std::size_t step_bytes;
    std::size_t links;
    std::size_t control;
    std::size_t mailrooms;
    std::size_t schedules;
    std::size_t work_space;
    std::size_t slot_bytes;
    std::size_t heap_begin;
    std::size_t heap_end;
  };
  static Layout agree_on_layout(MessageGrp& grp, const GPUOptions& options, int device);

  MessageGrp* grp_;
  Ref<MachineTopology> topology_;
  int me_;
  int device_;
  Layout layout_;
  PeerMemory memory_;
  SymmetricHeap heap_;
  Stream stream_;
  PinnedMemory beacon_;
  std::optional<Watchdog> watchdog_;
};

}  // namespace sc::gpu::detail
