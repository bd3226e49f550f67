// The one way in which a kernel waits, and how such a wait is ended.
#pragma once

#include <cstdint>

#include <gpu/device/team_memory.h>
#include <gpu/portability.h>

namespace sc::gpu::detail {

__device__ inline TeamTable& table_of(const TeamState& team) {
  return *reinterpret_cast<TeamTable*>(team.base + team.table);
}

__device__ inline bool has_failed(TeamTable& table) {
  return vendor::load_relaxed(table.fault) != 0;
}

/// Makes the team's error stick: here, for the host, and for every member's next stalled wait.
/// Returns false.
[[gnu::noinline]] __device__ inline bool raise(TeamTable& table, FaultReport report) {
  if (has_failed(table)) return false;
  vendor::store_release(table.beacon->teams[table.slot].fault, report.packed());
  vendor::store_release(table.fault, report.packed());
  const std::ptrdiff_t offset = reinterpret_cast<std::byte*>(&table) - table.bases[table.me];
  for (int member = 0; member < table.n && report.origin == table.me; ++member) {
    vendor::store_release(reinterpret_cast<TeamTable*>(table.bases[member] + offset)->peers_fault,
                          report.packed());
  }
  return false;
}

/// What a wait for one peer knows between its checks.
struct Stall {
  std::uint64_t since_ms;
  /// Why it should end, if it should.
  FaultReport reason;
};

/// Looks in device memory and, if `asks_host`, in the beacon, which is a trip over the bus.
[[gnu::noinline]] __device__ inline Stall check_stall(TeamTable& table, int peer, bool asks_host,
                                                      std::uint64_t since_ms) {
  constexpr std::uint64_t overdue_after_ms = 600000;
  const auto verdict = [&](Fault fault) { return Stall{since_ms, {fault, peer, table.me}}; };
  if (const std::uint64_t own = vendor::load_relaxed(table.fault))
    return {since_ms, FaultReport::unpack(own)};
  if (const std::uint64_t told = vendor::load_relaxed(table.peers_fault))
    return {since_ms, FaultReport::unpack(told)};
  if (!asks_host) return verdict(Fault::none);

  Beacon& beacon = *table.beacon;
  const int world_peer = table.world_ranks[peer];
  if (vendor::load_acquire(beacon.teams[table.slot].cancelled)) return verdict(Fault::cancelled);
  if (vendor::load_acquire(beacon.departed) >> world_peer & 1) return verdict(Fault::departed);
  const std::uint64_t now_ms = vendor::load_relaxed(beacon.now_ms);
  if (since_ms == 0) since_ms = now_ms;
  if (beacon.timeout_ms > 0 && now_ms - since_ms > beacon.timeout_ms)
    return verdict(Fault::timeout);
  if (now_ms - since_ms > overdue_after_ms) vendor::store_relaxed(beacon.overdue, world_peer + 1);
  return verdict(Fault::none);
}

/// Polls until `ready()`, which rank `peer()` is to bring about, unless it `disagrees(rank)`.
/// False if the team has failed instead.
template <class Peer, class Ready, class Disagrees>
__device__ bool await(TeamTable& table, Peer peer, Ready ready, Disagrees disagrees) {
  constexpr unsigned turns_between_checks = 256;
  constexpr unsigned turns_between_asking_host = 8 * turns_between_checks;
  Stall stall{0, {Fault::none, -1, 0}};
  // After a reason to stop comes one more turn: a peer may have done its part just before it went.
  for (unsigned turn = 1; !ready(); ++turn) {
    if (stall.reason.fault != Fault::none) return raise(table, stall.reason);
    vendor::relax(turn);
    if (turn % turns_between_checks != 0) continue;
    stall = check_stall(table, peer(), turn % turns_between_asking_host == 0, stall.since_ms);
    if (disagrees(peer())) stall.reason = {Fault::disagreement, peer(), table.me};
  }
  return true;
}

template <class Ready>
__device__ bool await(TeamTable& table, int peer, Ready ready) {
  return await(table, [=] { return peer; }, ready, [](int) { return false; });
}

}  // namespace sc::gpu::detail
