// Turns one Schedule into the tables that kernels read.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gpu/device/team_memory.h>
#include <util/group/schedule.h>

namespace sc::gpu::detail {

struct DeviceTables {
  DeviceSchedule head;
  std::vector<Route> routes;
  std::vector<DevicePass> passes;
  std::vector<Batch> batches;
};

/// As DeviceSchedule::packet_bytes, from the patterns of all members. All that one member sends to
/// another in a call must fit in one mailbox.
std::size_t most_packet_bytes(std::span<const Pattern> patterns, const TeamState& team);

/// Throws TopologyError for a pass with more ports than a kernel takes.
DeviceTables device_tables(const Schedule& schedule, std::size_t packet_bytes,
                           const TeamState& team, const TeamTable& table);

}  // namespace sc::gpu::detail
