#include <util/group/component/ranking.h>

#include <algorithm>
#include <functional>
#include <map>

#include <util/class/scexception.h>
#include <util/group/components.h>

namespace sc::detail {

std::string describe(const CollectiveComponent& component) {
  return std::string(component.class_name()) + " (version " +
         std::to_string(component.class_version()) + ", priority " +
         std::to_string(component.priority()) + ")";
}

std::vector<Ref<CollectiveComponent>> components_of(std::vector<Ref<CollectiveComponent>> listed,
                                                    const MachineTopology& topology) {
  std::ranges::copy(topology.components(), std::back_inserter(listed));
  return listed;
}

std::vector<Ref<CollectiveComponent>> by_priority(
    const std::vector<Ref<CollectiveComponent>>& listed) {
  std::multimap<int, Ref<CollectiveComponent>, std::greater<>> sorted;
  const auto is_schedules = [](const Ref<CollectiveComponent>& component) {
    return dynamic_cast<const ScheduleComponent*>(component.pointer()) != nullptr;
  };
  if (std::ranges::none_of(listed, is_schedules)) {
    sorted.emplace(CollectiveComponent::schedule_priority, new ScheduleComponent);
  }
  for (const auto& component : listed) sorted.emplace(component->priority(), component);

  using enum CollectiveComponent::Reach;
  std::vector<Ref<CollectiveComponent>> ranked;
  const CollectiveComponent* for_host = nullptr;
  for (const auto& [priority, component] : sorted) {
    if (component->reach() == host_and_device && for_host != nullptr) {
      throw InputError(describe(*for_host) + " cannot read device memory, but would get calls " +
                       "before " + describe(*component) + "; give that the higher priority");
    }
    if (component->reach() == host && for_host == nullptr) for_host = component.pointer();
    ranked.push_back(component);
  }
  return ranked;
}

}  // namespace sc::detail
