// Components serve collective calls. The built-in one runs the topology's schedules on the host.
#pragma once

#include <cstdint>
#include <memory>

#include <util/class/class.h>
#include <util/group/call.h>

namespace sc {

class MessageGrp;

/// What an attempt achieved. Nothing that returns this blocks.
enum class Progress : std::uint8_t { done, advanced, blocked };

/// A component at work for one rank of one group. It has one call in hand at a time.
class CollectiveModule {
 public:
  virtual ~CollectiveModule() = default;

  /// Takes the call, or returns false to pass it down; all ranks must decide alike. The arguments
  /// have been checked. `stamp` is a hash of this call and all before it: ranks whose stamps differ
  /// must not use each other's data.
  virtual bool start(const Call& call, std::uint64_t stamp) = 0;
  /// Only if so is it offered calls with `uneven` parts, and operations that do not commute.
  virtual bool understands_all_calls() const { return false; }
  /// Called until it returns `done`.
  virtual Progress advance() = 0;
  /// The rank that a blocked call waits for, or -1 if that is not known.
  virtual int awaited() const { return -1; }
  /// Stops using the call's buffers, because the group has failed.
  virtual void abandon() noexcept {}
};

/// What a group offers to its modules, for as long as they live.
class ComponentHost {
 public:
  /// Runs the topology's schedules on host memory. A module may use it as part of a call.
  virtual CollectiveModule& schedules() = 0;
  /// Whether `rank` is known to have left, failed or died. Any thread may ask.
  virtual bool has_departed(int rank) const = 0;
  /// As GroupOptions::timeout.
  virtual double timeout() const = 0;

 protected:
  ~ComponentHost() = default;
};

class CollectiveComponent : public DescribedClass {
 public:
  static constexpr int schedule_priority = 30;

  /// Calls go to the highest priority first.
  virtual int priority() const = 0;
  /// Called once by every rank as its group is set up; it may use the group's collectives.
  /// If any rank returns null, no rank uses the component. Thread ranks share one component.
  virtual std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost& host) = 0;
  /// The same for a group that is derived from `parent`, which has the component's `module` or, if
  /// that is null, does not use it.
  virtual std::unique_ptr<CollectiveModule> open_derived(
      MessageGrp& grp, ComponentHost& host, [[maybe_unused]] const MessageGrp& parent,
      [[maybe_unused]] CollectiveModule* module) {
    return open(grp, host);
  }
};

}  // namespace sc
