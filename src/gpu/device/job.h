// One block's part in a collective call, and how the members find that they are in the same call.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gpu/device/waiting.h>
#include <gpu/strategy.h>
#include <util/group/runtime/call_record.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {

/// The block's threads take `n` pieces of work in turn, while `work` returns true. Different work
/// that starts with different waves goes on at the same time.
template <int FirstWave = 0, class Work>
__device__ bool share_out(int n, Work work) {
  const auto nthread = static_cast<int>(ByBlock::count());
  int i = static_cast<int>(ByBlock::index()) - (nthread > 32 * FirstWave ? 32 * FirstWave : 0);
  SCMSG_ROLLED_LOOP
  for (i += i < 0 ? nthread : 0; i < n; i += nthread) {
    if (!work(i)) return false;
  }
  return true;
}

/// The shared memory of a call, whichever interpreter runs it. Each ends with a barrier.
struct alignas(16) CallMemory {
  template <class T>
  __device__ static T& as() {
    static_assert(sizeof(T) <= sizeof bytes);
    return *reinterpret_cast<T*>(vendor::block_shared<CallMemory>().bytes);
  }
  std::byte bytes[10 << 10];
};

/// Each member announces a call to all the others as it begins, and goes on once all have begun the
/// call before. So nobody still reads the packets of the call before that, and a wait that stalls
/// can see whether its peer is in another call.
struct Job : Task {
  __device__ TeamTable& table() const { return table_of(team); }
  __device__ Link& link_in(std::byte* base, int peer) const {
    return *reinterpret_cast<Link*>(base + team.link_offset(assignment.channel, peer));
  }
  __device__ Link& link(int peer) const { return link_in(team.base, peer); }
  /// Two halves of staging, and then scratch.
  __device__ std::size_t work_space() const {
    return team.work_space + team.step_bytes * 3 * assignment.channel;
  }
  /// One slice, which is all of this block's share.
  __device__ sc::detail::Slices slices() const {
    sc::detail::Slices slices(call, plan.shape, plan.schedule.nblock, team.me,
                              team.base + work_space() + 2 * team.step_bytes);
    if (assignment.nshare > 1) slices.take_share(assignment.share, assignment.nshare);
    return slices;
  }

  __device__ std::uint64_t stamp_after(std::uint64_t previous) const {
    using sc::detail::CallRecord;
    constexpr std::uint64_t golden_ratio = CallRecord::golden_ratio;
    // A call on other blocks than its peer's cuts the data differently.
    const std::uint64_t particulars =
        team.nrefused << 44 ^ std::uint64_t(assignment.nshare) << 32 ^ plan.schedule.fingerprint;
    const std::uint64_t hash = CallRecord::of(call, CallRecord::Origin::user)
                                   .mixed_into((previous + particulars) * golden_ratio);
    return (hash & Stamp::hash_mask) | ((previous + 1) & Stamp::number_mask);
  }

  /// A block calls it for each member, its own rank included. False if the team has failed.
  __device__ bool greet(int rank, bool lends_all) const {
    // None of these loads needs another's result, so together they cost one trip to memory.
    std::uint64_t heard[4];
    vendor::load_pair(link(rank).announced, heard[0], heard[1]);
    vendor::load_pair(link(rank).announced + 2, heard[2], heard[3]);
    const bool failed = has_failed(table());
    const std::uint64_t previous = link(team.me).stamp;
    std::byte* const base = table().bases[rank];
    if (failed) return false;

    const std::uint64_t stamp = stamp_after(previous);
    vendor::store_relaxed(link_in(base, team.me).announced[stamp % 4],
                          stamp | (lends_all ? Stamp::lends_all : 0));
    bool has_begun = rank == team.me;
    for (const std::uint64_t word : heard) has_begun |= (word & ~Stamp::lends_all) == previous;
    return has_begun || await_announcement(rank, previous);
  }

  /// The peer's announcement of the call with this stamp's number, or of one four calls earlier.
  __device__ std::uint64_t announcement(int peer, std::uint64_t stamp) const {
    return vendor::load_relaxed(link(peer).announced[stamp % 4]);
  }
  __device__ bool await_announcement(int peer, std::uint64_t stamp) const {
    return await_in_call(
        stamp, [=] { return peer; },
        [&] { return (announcement(peer, stamp) & ~Stamp::lends_all) == stamp; });
  }

  template <class Peer, class Ready>
  __device__ bool await_in_call(std::uint64_t stamp, Peer peer, Ready ready) const {
    return await(table(), peer, ready, [&](int rank) {
      const std::uint64_t difference = announcement(rank, stamp) ^ stamp;
      return (difference & Stamp::number_mask) == 0 && (difference & Stamp::hash_mask) != 0;
    });
  }
};

}  // namespace sc::gpu::detail
