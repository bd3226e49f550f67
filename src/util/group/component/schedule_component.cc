#include <util/group/component/schedule_module.h>
#include <util/group/components.h>

namespace sc {
namespace {

ClassDesc ScheduleComponent_cd(
    typeid(ScheduleComponent), "ScheduleComponent", 1, "public CollectiveComponent",
    ClassDoc{"Runs the topology's schedules. Every group has it, listed or not.",
             CollectiveComponent::common_keywords(CollectiveComponent::schedule_priority)},
    create<ScheduleComponent>, create<ScheduleComponent>);

}  // namespace

std::unique_ptr<CollectiveModule> ScheduleComponent::open(MessageGrp&, ComponentHost& host) {
  return dynamic_cast<detail::ScheduleModule&>(host.schedules()).twin();
}

Forecast ScheduleComponent::forecast(const Call&, const GroupOutline&) const {
  return {Forecast::runs_schedules};
}

}  // namespace sc
