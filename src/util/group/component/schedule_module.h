// The built-in component: it runs a topology's schedules on the host.
#pragma once

#include <array>
#include <memory>

#include <util/group/component.h>
#include <util/group/component/schedule_cache.h>
#include <util/group/runtime/placement.h>
#include <util/group/schedule/executor.h>

namespace sc::detail {

/// Where a call's pattern comes from.
enum class Planner : std::uint8_t {
  topology,
  /// For an operation that does not commute.
  rank_order,
  /// For parts whose lengths only their two ranks know, so that no third can pass them on.
  direct,
  /// These two move one block at a time. They take the place of the first two where elements are so
  /// big that a step cannot hold as many as the pattern needs.
  narrow,
  narrow_rank_order
};

/// Before any regard for the size of its elements.
Planner planner_for(const Call& call);

/// Rank `me`'s pattern, proved if it is a user's.
Pattern plan(Planner planner, MachineTopology& topology,
             const std::shared_ptr<const Placement>& placement, int me,
             const PatternRequest& request);

class ScheduleModule final : public CollectiveModule {
 public:
  /// `topology` is read at each first use, and must outlive the module.
  ScheduleModule(Executor& executor, const Ref<MachineTopology>& topology, int me,
                 std::shared_ptr<const Placement> placement)
      : executor_(executor),
        topology_(topology),
        me_(me),
        placement_(std::move(placement)),
        usual_(cache_for(Planner::topology)) {}

  bool start(const Call& call, std::uint64_t stamp) override {
    const bool is_usual = call.commutes && call.uneven == nullptr && call.element_size <= 32;
    executor_.start(is_usual ? usual_.find(call, call.size_class()) : find_unusual(call), call,
                    stamp);
    return true;
  }
  bool understands_all_calls() const override { return true; }
  Progress advance() override { return executor_.advance(); }
  int awaited() const override { return executor_.lane().awaited(); }

  Executor& executor() const { return executor_; }
  /// A module that does the same.
  std::unique_ptr<ScheduleModule> twin() const {
    return std::make_unique<ScheduleModule>(executor_, topology_, me_, placement_);
  }

 private:
  ScheduleCache cache_for(Planner planner) const;
  ScheduleCache& cache(Planner planner);
  const Schedule& find_unusual(const Call& call);

  Executor& executor_;
  const Ref<MachineTopology>& topology_;
  int me_;
  std::shared_ptr<const Placement> placement_;
  ScheduleCache usual_;
  /// By Planner; null until first used.
  std::array<std::unique_ptr<ScheduleCache>, static_cast<int>(Planner::narrow_rank_order) + 1>
      others_;
};

}  // namespace sc::detail
