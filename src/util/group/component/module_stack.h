// A group's components at work for one rank, and which of them serves a call.
#pragma once

#include <memory>
#include <vector>

#include <util/group/component/poll.h>
#include <util/group/component/schedule_module.h>
#include <util/group/runtime/roll_call.h>
#include <util/group/runtime/supervisor.h>

namespace sc::detail {

class ModuleStack final : private ComponentHost {
 public:
  /// A group from which another is derived.
  struct Parent {
    const MessageGrp& grp;
    const ModuleStack& stack;
  };

  /// Starts with the topology's schedules alone. The arguments are ScheduleModule's.
  ModuleStack(const Supervisor& supervisor, Executor& executor,
              const Ref<MachineTopology>& topology, int me,
              std::shared_ptr<const Placement> placement);
  ModuleStack(const ModuleStack&) = delete;
  ModuleStack& operator=(const ModuleStack&) = delete;
  ~ModuleStack() = default;

  /// Collective, and free if there are no `components`. `parent` is null for a group that is not
  /// derived. All ranks keep the same modules, or throw the same message.
  void open(const std::vector<Ref<CollectiveComponent>>& components, MessageGrp& grp,
            const Parent* parent, RollCall& roll_call);
  bool is_opening() const { return poll_ != nullptr; }
  /// Inside a component's `open`, throws if that has thrown on a rank, which will never join.
  void before_collective() {
    if (poll_ != nullptr) [[unlikely]]
      poll_->go_on();
  }

  /// Gives the call to the first module that takes it. The schedules take every call.
  CollectiveModule& start(const Call& call, std::uint64_t stamp) {
    const bool is_plain = call.commutes && call.uneven == nullptr;
    for (const Entry* entry = entries_.data();; ++entry) {
      CollectiveModule& module = *entry->front;
      if ((is_plain || module.understands_all_calls()) && module.start(call, stamp)) return module;
    }
  }
  void foresee(const Call& call) {
    for (const Entry& entry : entries_) entry.module->foresee(call);
  }
  void abandon() noexcept;

  /// Highest priority first.
  std::vector<CollectiveModule*> modules() const;

 private:
  struct Entry {
    /// What is offered calls: the narrator, if there is one, and otherwise the module.
    CollectiveModule* front;
    /// Null for the schedules that every group has.
    Ref<CollectiveComponent> component;
    std::unique_ptr<CollectiveModule> module;
    std::unique_ptr<CollectiveModule> narrator = nullptr;
  };

  /// Null if any rank declines.
  std::unique_ptr<CollectiveModule> open_one(CollectiveComponent& component, MessageGrp& grp,
                                             const Parent* parent, RollCall& roll_call);
  CollectiveModule* module_of(const CollectiveComponent& component) const;

  CollectiveModule& schedules() override { return *schedules_; }
  bool has_departed(int rank) const override { return supervisor_.has_departed(rank); }
  bool has_failed(int rank) const override { return supervisor_.has_failed(rank); }
  double timeout() const override { return supervisor_.timeout(); }

  const Supervisor& supervisor_;
  CollectiveModule* schedules_;
  /// As GroupOutline::kind.
  const ClassDesc* kind_ = nullptr;
  /// Set while a component is being opened.
  Poll* poll_ = nullptr;
  std::vector<Entry> entries_;
};

}  // namespace sc::detail
