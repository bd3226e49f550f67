// The built-in component: it runs a topology's schedules on the host.
#pragma once

#include <util/group/component.h>
#include <util/group/component/schedule_cache.h>
#include <util/group/schedule/executor.h>

namespace sc::detail {

class ScheduleModule final : public CollectiveModule {
 public:
  ScheduleModule(Executor& executor, ScheduleCache cache)
      : executor_(executor), cache_(std::move(cache)) {}

  bool start(const Call& call, std::uint64_t stamp) override {
    executor_.start(cache_.find(call), call, stamp);
    return true;
  }
  Progress advance() override { return executor_.advance(); }
  int awaited() const override { return executor_.lane().awaited(); }

 private:
  Executor& executor_;
  ScheduleCache cache_;
};

}  // namespace sc::detail
