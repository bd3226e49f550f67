// A Schedule as kernels read it: a head, then routes, passes and batches. Each entry stands by
// itself, so that many threads can each take one.
#pragma once

#include <cstddef>
#include <cstdint>

#include <util/group/blocks.h>
#include <util/group/call.h>

namespace sc::gpu::detail {

// What a block keeps in shared memory: a batch, or a whole schedule that uses packets.
inline constexpr int most_routes = 160;
inline constexpr int most_batch_passes = 16;
inline constexpr int most_packet_passes = 64;

/// A Port, with what its pass and the ports before it say about it.
struct alignas(16) Route {
  /// For a peer, the pair's first mailbox in this direction; it is in the receiver's memory.
  std::byte* mailbox;
  Place place;
  /// How many blocks have gone that way earlier in the call.
  std::int32_t nblock_before;
  BlockSet blocks;
  bool is_sink;
  bool lendable;
  bool writable;
  std::uint8_t pass_in_batch;
};

struct alignas(16) DevicePass {
  BlockSet blocks;
  std::int32_t first_route;
  std::int32_t nsource;
  std::int32_t nsink;
  /// The buffer in which a lendable result stands.
  std::int32_t home_route;
  /// By earlier passes, for the same step.
  std::int32_t nblock_staged_before;
};

/// A step's sends, or its folds. A fence is dear, so their messages are awaited together and
/// signalled together.
struct alignas(16) Batch {
  std::int32_t first_pass;
  std::int32_t npass;
  std::int32_t first_route;
  std::int32_t nroute;
  std::int32_t step;
  /// If it `sends`, the step in which peers take its messages.
  std::int32_t send_step;
  bool sends;
  bool overwrites_loans;
  /// No pass touches what another writes.
  bool independent;
};

struct alignas(16) DeviceSchedule {
  std::int32_t nblock;
  std::int32_t width;
  std::int32_t nstep;
  std::int32_t nroute;
  std::int32_t npass;
  std::int32_t nbatch;
  std::uint32_t fingerprint;
  /// Up to this many bytes of each block fit the mailboxes. The same on all ranks; 0 for never.
  std::uint16_t packet_bytes;
  /// Every message can be lent, and nothing is kept in scratch.
  bool lends_all;
};

/// How a call is to run. A kernel that the host starts is given it, and saves looking it up.
struct Plan {
  DeviceSchedule schedule;
  CollectiveTraits shape;
  const Route* routes;

  SCMSG_HOST_DEVICE const DevicePass* passes() const {
    return reinterpret_cast<const DevicePass*>(routes + schedule.nroute);
  }
  /// There is at least one to read.
  SCMSG_HOST_DEVICE const Batch* batches() const {
    return reinterpret_cast<const Batch*>(passes() + schedule.npass);
  }
};

}  // namespace sc::gpu::detail
