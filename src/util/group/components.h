// The built-in components that run patterns on the host. MPIComponent is in messmpi.h.
#pragma once

#include <memory>

#include <util/group/component.h>

namespace sc {

/// Runs the topology's schedules, and takes every call. Every group has it; list it only to set its
/// priority or to make it verbose.
class ScheduleComponent final : public CollectiveComponent {
 public:
  ScheduleComponent() : CollectiveComponent(schedule_priority) {}
  explicit ScheduleComponent(const Ref<KeyVal>& keyval)
      : CollectiveComponent(keyval, schedule_priority) {}

  Reach reach() const override { return Reach::host; }
  std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost& host) override;
  Forecast forecast(const Call& call, const GroupOutline& group) const override;
};

/// Rabenseifner's allreduce and reduce, whatever the topology. It serves once its priority is above
/// that of the schedules.
class SPACCComponent : public CollectiveComponent {
 public:
  static constexpr int default_priority = 5;

  explicit SPACCComponent(int priority = default_priority) : CollectiveComponent(priority) {}
  explicit SPACCComponent(const Ref<KeyVal>& keyval)
      : CollectiveComponent(keyval, default_priority) {}

  Reach reach() const override { return Reach::host; }
  std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost& host) override;
  Forecast forecast(const Call& call, const GroupOutline& group) const override;
};

}  // namespace sc
