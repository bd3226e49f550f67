// The order in which components are offered a call.
#pragma once

#include <string>
#include <vector>

#include <util/group/component.h>

namespace sc::detail {

/// Its class, version and priority.
std::string describe(const CollectiveComponent& component);

/// Highest first, and equals as listed. Unless one is listed, a ScheduleComponent is put in, before
/// its equals. Throws InputError if a component for the host would be given device memory.
std::vector<Ref<CollectiveComponent>> by_priority(
    const std::vector<Ref<CollectiveComponent>>& listed);

}  // namespace sc::detail
