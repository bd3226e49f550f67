#include <util/group/component/module_stack.h>

#include <algorithm>
#include <utility>

namespace sc::detail {

ModuleStack::ModuleStack(const Supervisor& supervisor, Executor& executor,
                         const Ref<MachineTopology>& topology, int me,
                         std::shared_ptr<const Placement> placement)
    : supervisor_(supervisor) {
  entries_.push_back(
      {CollectiveComponent::schedule_priority, nullptr,
       std::make_unique<ScheduleModule>(executor, topology, me, std::move(placement))});
  schedules_ = entries_[0].module.get();
}

void ModuleStack::open(const Ref<CollectiveComponent>& component, MessageGrp& grp,
                       const Parent* parent, RollCall& roll_call) {
  Entry entry{component->priority(), component, nullptr};
  if (parent == nullptr) {
    entry.module = component->open(grp, *this);
  } else {
    const std::vector<Entry>& theirs = parent->stack.entries_;
    const auto same = std::ranges::find(theirs, component, &Entry::component);
    entry.module = component->open_derived(grp, *this, parent->grp,
                                           same != theirs.end() ? same->module.get() : nullptr);
  }
  if (std::ranges::count(roll_call.exchange<std::uint8_t>(entry.module != nullptr), 0) > 0) return;
  const auto after_equals =
      std::ranges::upper_bound(entries_, entry.priority, std::greater(), &Entry::priority);
  entries_.insert(after_equals, std::move(entry));
}

void ModuleStack::abandon() noexcept {
  for (const Entry& entry : entries_) entry.module->abandon();
}

std::vector<CollectiveModule*> ModuleStack::modules() const {
  std::vector<CollectiveModule*> all(entries_.size());
  std::ranges::transform(entries_, all.begin(),
                         [](const Entry& entry) { return entry.module.get(); });
  return all;
}

}  // namespace sc::detail
