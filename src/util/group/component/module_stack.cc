#include <util/group/component/module_stack.h>

#include <algorithm>
#include <utility>

#include <util/group/component/narrator.h>
#include <util/group/component/ranking.h>
#include <util/group/message.h>

namespace sc::detail {

ModuleStack::ModuleStack(const Supervisor& supervisor, Executor& executor,
                         const Ref<MachineTopology>& topology, int me,
                         std::shared_ptr<const Placement> placement)
    : supervisor_(supervisor) {
  auto module = std::make_unique<ScheduleModule>(executor, topology, me, std::move(placement));
  schedules_ = module.get();
  entries_.push_back({schedules_, nullptr, std::move(module)});
}

void ModuleStack::open(const std::vector<Ref<CollectiveComponent>>& components, MessageGrp& grp,
                       const Parent* parent, RollCall& roll_call) {
  if (components.empty()) return;
  kind_ = parent != nullptr ? parent->stack.kind_ : grp.class_desc();
  std::ptrdiff_t nplaced = 0;
  for (const Ref<CollectiveComponent>& component : by_priority(components)) {
    if (std::ranges::count(components, component) == 0) {
      ++nplaced;  // The input lists no ScheduleComponent, and here stands the group's own.
      continue;
    }
    std::unique_ptr<CollectiveModule> module = open_one(*component, grp, parent, roll_call);
    if (!module) continue;
    Entry entry{module.get(), component, std::move(module)};
    if (component->is_verbose() && grp.me() == 0) {
      entry.narrator = narrated(*entry.module, Voice(*component, grp));
      entry.front = entry.narrator.get();
    }
    entries_.insert(entries_.begin() + nplaced++, std::move(entry));
  }
}

std::unique_ptr<CollectiveModule> ModuleStack::open_one(CollectiveComponent& component,
                                                        MessageGrp& grp, const Parent* parent,
                                                        RollCall& roll_call) {
  Poll poll(roll_call, supervisor_, component.class_name());
  poll_ = &poll;
  const std::shared_ptr<void> polling(nullptr, [this](void*) { poll_ = nullptr; });

  std::string obstacle;
  std::optional<int> decliner = poll.first_to_decline([&] {
    obstacle = component.process_obstacle();
    if (obstacle.empty()) obstacle = component.group_obstacle({kind_, grp.n(), grp.nnode()});
    return obstacle.empty();
  });
  std::unique_ptr<CollectiveModule> module;
  if (!decliner) {
    obstacle = "it opened no module";
    decliner = poll.first_to_decline([&] {
      module = parent == nullptr ? component.open(grp, *this)
                                 : component.open_derived(grp, *this, parent->grp,
                                                          parent->stack.module_of(component));
      return module != nullptr;
    });
  }
  if (!decliner) return module;
  if (component.is_verbose() && *decliner == grp.me()) {
    Voice(component, grp).say("declined: " + obstacle);
  }
  return nullptr;
}

CollectiveModule* ModuleStack::module_of(const CollectiveComponent& component) const {
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.component.pointer() == &component; });
  return found != entries_.end() ? found->module.get() : nullptr;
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
