// All of a team member's schedules, in the form that the device reads.
#pragma once

#include <cstddef>
#include <vector>

#include <gpu/device/team_memory.h>
#include <util/group/topology.h>

namespace sc::gpu::detail {

/// The index that TeamState::index_of addresses, and then the schedules. It has every collective,
/// root and size class, because a call in a kernel or a graph cannot ask the host for one. Throws
/// TopologyError for a pattern that is wrong, or too wide for the team's work space.
std::vector<std::byte> build_schedule_table(MachineTopology& topology, const TeamState& team,
                                            const TeamTable& table);

}  // namespace sc::gpu::detail
