// The order in which components are offered a call.
#pragma once

#include <string>
#include <vector>

#include <util/group/topology.h>

namespace sc::detail {

/// Its class, version and priority.
std::string describe(const CollectiveComponent& component);

/// All that a group opens: those that its input lists, then those that its topology brings.
std::vector<Ref<CollectiveComponent>> components_of(std::vector<Ref<CollectiveComponent>> listed,
                                                    const MachineTopology& topology);

/// Highest first, and equals as listed. Unless one is listed, a ScheduleComponent is put in, before
/// its equals. Throws InputError if a component for the host would be given device memory.
std::vector<Ref<CollectiveComponent>> by_priority(
    const std::vector<Ref<CollectiveComponent>>& listed);

}  // namespace sc::detail
