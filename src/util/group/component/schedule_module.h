// The built-in component: it runs a topology's schedules on the host.
#pragma once

#include <util/group/component.h>
#include <util/group/component/schedule_cache.h>
#include <util/group/schedule/executor.h>

namespace sc::detail {

class ScheduleModule final : public CollectiveModule {
 public:
  /// `plain` serves a reduction of elements so big that a step of the topology's cannot hold them:
  /// its patterns for the shortest vectors must move one block at a time.
  ScheduleModule(Executor& executor, ScheduleCache cache, ScheduleModule* plain = nullptr)
      : executor_(executor), cache_(std::move(cache)), plain_(plain) {}

  bool start(const Call& call, std::uint64_t stamp) override {
    const Schedule* schedule = &cache_.find(call, call.size_class());
    if (call.element_size * schedule->width > collective_lane.step_bytes &&
        traits(call.collective).combines && plain_ != nullptr) [[unlikely]] {
      schedule = &plain_->cache_.find(call, 0);
    }
    executor_.start(*schedule, call, stamp);
    return true;
  }
  Progress advance() override { return executor_.advance(); }
  int awaited() const override { return executor_.lane().awaited(); }

 private:
  Executor& executor_;
  ScheduleCache cache_;
  ScheduleModule* plain_;
};

}  // namespace sc::detail
