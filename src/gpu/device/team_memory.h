// What a team keeps in device memory, and what its kernels share with the host.
//
// Each rank exports one allocation: a slot for each team, then the symmetric heap. All ranks lay it
// out alike, so an offset means the same on all.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gpu/device/plan.h>
#include <util/group/call.h>

namespace sc::gpu::detail {

inline constexpr int most_members = 64;
inline constexpr int most_slots = 64;
inline constexpr int nsize_class = largest_size_class + 1;

enum class Fault : std::uint8_t { none, disagreement, bad_argument, departed, timeout, cancelled };

/// A fault in one word, so that one store publishes it. Ranks are the team's.
struct FaultReport {
  Fault fault;
  /// The rank that was waited for or disagreed with; -1 if there is none.
  int peer;
  /// The rank on which it happened.
  int origin;

  constexpr std::uint64_t packed() const {
    return static_cast<std::uint64_t>(fault) | static_cast<std::uint64_t>(peer + 1) << 8 |
           static_cast<std::uint64_t>(origin) << 16;
  }
  static constexpr FaultReport unpack(std::uint64_t word) {
    return {static_cast<Fault>(word & 0xff), static_cast<int>(word >> 8 & 0xff) - 1,
            static_cast<int>(word >> 16)};
  }
};

/// In pinned host memory, one for each rank. Only a wait that has stalled reads it. Through it the
/// host can end any wait, and no kernel needs a clock of its own.
struct Beacon {
  struct Team {
    /// Written by the host.
    std::uint64_t cancelled;
    /// Written by a kernel: a packed FaultReport.
    std::uint64_t fault;
  };

  std::uint64_t now_ms;
  /// 0 for none.
  std::uint64_t timeout_ms;
  /// A bit for each world rank that has gone.
  std::uint64_t departed;
  /// Written by a kernel that has waited very long: 1 + the world rank that it waits for.
  std::uint64_t overdue;
  Team teams[most_slots];
};

/// Names a call on a channel: a hash of it and of all before it, above their number.
struct Stamp {
  static constexpr std::uint64_t number_mask = 0xff;
  /// Set only in an announcement: the rank needs no work space for this call.
  static constexpr std::uint64_t lends_all = 1 << 8;
  static constexpr std::uint64_t hash_mask = ~std::uint64_t{0xfff};
};

/// Eight bytes of a short message. Each word has four of them and half of the call's stamp, so the
/// data is its own flag, and needs no fence.
struct alignas(16) Packet {
  std::uint64_t low;
  std::uint64_t high;
};
inline constexpr std::size_t packet_payload = 8;

/// Says where a message's bytes are. Its header is written last and read first.
struct alignas(16) Cell {
  /// The bytes are lent, and the receiver may put its next message to the sender in their place.
  static constexpr std::uint64_t writable = 1 << 8;
  /// The offset is into the receiver's memory, not the sender's.
  static constexpr std::uint64_t returned = 1 << 9;
  static constexpr std::uint64_t number_mask = 0xff;

  std::uint64_t header;
  std::uint64_t offset;
  std::uint64_t pitch;
};

/// Counts of messages between this rank and a peer. They only ever rise, so nothing is reset
/// between calls, and a replayed graph needs no new arguments.
struct PeerCounts {
  std::uint64_t sent;
  std::uint64_t received;
  /// `sent` as it stood after the latest sending step, and after the one before.
  std::uint64_t sent_through_latest;
  std::uint64_t sent_through_earlier;
};

/// A rank's end of a pair, on one channel. Each word has one writer, and a rank polls only its own
/// memory.
struct alignas(128) Link {
  // Written by the peer. At most two of its messages are ever unconsumed.
  Cell inbox[2];
  std::uint64_t consumed_by_peer;
  /// The stamps of the calls that it has begun, by their number. It is at most two calls ahead.
  alignas(16) std::uint64_t announced[4];
  // Written by this rank, as a call ends.
  alignas(128) PeerCounts counts;
  // These two are used only in a rank's link to itself.
  std::uint64_t stamp;
  std::uint64_t staging_half;
};

/// The start of a slot.
struct TeamTable {
  /// Packed FaultReports: this rank's own, and one that a peer has passed on.
  std::uint64_t fault;
  std::uint64_t peers_fault;
  // So that code which is off the fast path needs nothing but the table.
  Beacon* beacon;
  int slot;
  int me;
  int n;
  /// Each member's allocation, as this rank maps it.
  std::byte* bases[most_members];
  std::int32_t world_ranks[most_members];
};

/// For a channel's mailboxes: one from each member for the even calls, and one for the odd.
inline constexpr std::size_t mailroom_bytes = 64 << 10;

/// All that a kernel needs to work in a team. Offsets are into any member's allocation.
struct TeamState {
  int me;
  int n;
  int slot;
  /// A channel is a set of links and work space for one block. One more is the library's own.
  int nchannel;
  /// A channel's work space is two halves of staging and then scratch, each of this size.
  std::size_t step_bytes;
  std::byte* base;
  std::size_t table;
  std::size_t links;
  std::size_t mailrooms;
  /// Starts with an index, whose entries are offsets from there.
  std::size_t schedules;
  std::size_t work_space;
  std::size_t heap_begin;
  std::size_t heap_end;
  /// Calls that the host refused and never launched. It is part of each stamp: if the other members
  /// did make such a call, this rank's next must not be taken for it.
  std::uint64_t nrefused = 0;

  SCMSG_HOST_DEVICE bool in_heap(const void* data) const {
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(base);
    return offset >= heap_begin && offset < heap_end;
  }
  constexpr std::size_t link_offset(int channel, int peer) const {
    return links + (static_cast<std::size_t>(channel) * n + peer) * sizeof(Link);
  }
  constexpr std::size_t index_of(Collective collective, int root, int size_class,
                                 bool in_place) const {
    return ((static_cast<std::size_t>(collective) * n + root) * nsize_class + size_class) * 2 +
           in_place;
  }
  /// Looks a valid call up in `copy`, which holds what the device has at `schedules`.
  SCMSG_HOST_DEVICE Plan plan(const Call& call, const CollectiveTraits& shape,
                              const std::byte* copy) const {
    const std::uint32_t offset = reinterpret_cast<const std::uint32_t*>(copy)[index_of(
        call.collective, call.root, call.size_class(), is_in_place(call, shape, me))];
    return {*reinterpret_cast<const DeviceSchedule*>(copy + offset), shape,
            reinterpret_cast<const Route*>(base + schedules + offset + sizeof(DeviceSchedule))};
  }
};

/// Which part of a call a block does. The same block of every member does the same part.
struct Assignment {
  int channel;
  int share;
  int nshare;
};

struct Task {
  TeamState team;
  Call call;
  Plan plan;
  Assignment assignment;
  /// Unless null, a word of pinned memory for each share, which is raised as its block ends.
  std::uint64_t* finished = nullptr;
};

}  // namespace sc::gpu::detail
