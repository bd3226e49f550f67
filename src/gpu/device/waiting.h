// The one way in which a kernel waits, and how such a wait is ended.
#pragma once

#include <cstdint>

#include <gpu/device/team_memory.h>
#include <gpu/portability.h>

namespace sc::gpu::detail {

__device__ inline TeamTable& table_in(std::byte* base, const TeamState& team) {
  return *reinterpret_cast<TeamTable*>(base + team.table);
}

__device__ inline bool has_failed(const TeamState& team) {
  return vendor::load_relaxed(table_in(team.base, team).fault) != 0;
}

/// Makes the team's error stick: here, for the host, and for every member's next stalled wait.
/// Returns false.
__device__ inline bool raise(const TeamState& team, FaultReport report) {
  if (has_failed(team)) return false;
  TeamTable& table = table_in(team.base, team);
  vendor::store_release(team.beacon->teams[team.slot].fault, report.packed());
  vendor::store_release(table.fault, report.packed());
  for (int member = 0; member < team.n && report.origin == team.me; ++member) {
    vendor::store_release(table_in(table.bases[member], team).peers_fault, report.packed());
  }
  return false;
}

/// Why a wait for `peer` that has lasted since `since_ms` should end, if it should.
__device__ inline FaultReport reason_to_stop(const TeamState& team, int peer,
                                             std::uint64_t& since_ms) {
  constexpr std::uint64_t overdue_after_ms = 600000;
  TeamTable& table = table_in(team.base, team);
  Beacon& beacon = *team.beacon;
  if (const std::uint64_t own = vendor::load_acquire(table.fault)) return FaultReport::unpack(own);
  if (const std::uint64_t told = vendor::load_acquire(table.peers_fault))
    return FaultReport::unpack(told);
  const int world_peer = table.world_ranks[peer];
  if (vendor::load_acquire(beacon.teams[team.slot].cancelled))
    return {Fault::cancelled, peer, team.me};
  if (vendor::load_acquire(beacon.departed) >> world_peer & 1)
    return {Fault::departed, peer, team.me};
  const std::uint64_t now_ms = vendor::load_acquire(beacon.now_ms);
  if (since_ms == 0) since_ms = now_ms;
  if (beacon.timeout_ms > 0 && now_ms - since_ms > beacon.timeout_ms)
    return {Fault::timeout, peer, team.me};
  if (now_ms - since_ms > overdue_after_ms) vendor::store_release(beacon.overdue, world_peer + 1);
  return {Fault::none, peer, team.me};
}

/// Polls until `ready()`, which `peer` is to bring about. False if the team has failed instead.
template <class Ready>
__device__ bool await(const TeamState& team, int peer, Ready ready) {
  constexpr unsigned turns_between_checks = 256;
  std::uint64_t since_ms = 0;
  for (unsigned turn = 1; !ready(); ++turn) {
    vendor::relax(turn);
    if (turn % turns_between_checks != 0) continue;
    const FaultReport reason = reason_to_stop(team, peer, since_ms);
    // A peer may have done its part just before it went.
    if (reason.fault != Fault::none) return ready() || raise(team, reason);
  }
  return true;
}

}  // namespace sc::gpu::detail
