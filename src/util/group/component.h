// Components serve collective calls. The built-in ones are in components.h and messmpi.h.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <util/class/class.h>
#include <util/group/call.h>
#include <util/group/pattern.h>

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
  /// Called as a non-blocking call is issued, which may be long before it is offered to `start`, as
  /// the same object.
  virtual void foresee(const Call&) {}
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
  /// The same, but not for a rank that has left without a fault.
  virtual bool has_failed(int rank) const = 0;
  /// As GroupOptions::timeout.
  virtual double timeout() const = 0;

 protected:
  ~ComponentHost() = default;
};

/// What a component is told of a group that may not be running.
struct GroupOutline {
  /// The class of the group, or of the one that it was first derived from. Null if unregistered.
  const ClassDesc* kind;
  int nproc;
  int nnode;
};

/// What a component's modules would do with a call.
struct Forecast {
  enum Kind : std::uint8_t { unknown, passes, runs_schedules, runs_pattern, runs_otherwise };
  Kind kind = unknown;
  /// Why they pass it down, or a remark on how they serve it.
  std::string why = {};
  /// For `runs_pattern`: any rank's steps.
  std::function<Pattern(int rank)> pattern = nullptr;
};

/// Makes a module for each rank of each group that it can serve; destroying the module closes it.
/// Thread ranks share one component. Its version is that of its ClassDesc.
class CollectiveComponent : public DescribedClass {
 public:
  static constexpr int schedule_priority = 30;
  static constexpr int usual_priority = 40;
  /// The buffers that its modules can take.
  enum class Reach : std::uint8_t { unstated, host, host_and_device };

  /// The keywords that this class reads, for the ClassDoc of a subclass with another default.
  static std::vector<Keyword> common_keywords(int default_priority);

  /// Calls go to the highest priority first.
  virtual int priority() const { return priority_; }
  void set_priority(int priority) { priority_ = priority; }
  /// Whether it reports on standard error that it was opened, declined, chosen and closed.
  bool is_verbose() const { return is_verbose_; }
  void set_verbose(bool on) { is_verbose_ = on; }

  /// A group is refused in which a component for the host would get calls before one for devices.
  virtual Reach reach() const { return Reach::unstated; }
  /// Why it cannot serve in this process; empty if it can. Only the first call asks the subclass.
  std::string process_obstacle();
  /// Why it cannot serve `group`; empty if it can. Asked once by every rank, before any opens it.
  virtual std::string group_obstacle([[maybe_unused]] const GroupOutline& group) const {
    return {};
  }

  /// Called once by every rank as its group is set up; it may use the group's collectives. If any
  /// rank returns null, no rank uses the component. If any throws, all get its message.
  virtual std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost& host) = 0;
  /// The same for a group that is derived from `parent`, which has the component's `module` or, if
  /// that is null, does not use it.
  virtual std::unique_ptr<CollectiveModule> open_derived(
      MessageGrp& grp, ComponentHost& host, [[maybe_unused]] const MessageGrp& parent,
      [[maybe_unused]] CollectiveModule* module) {
    return open(grp, host);
  }

  /// For `scmsg explain`, which opens nothing. The call has no buffers, and no extents.
  virtual Forecast forecast([[maybe_unused]] const Call& call,
                            [[maybe_unused]] const GroupOutline& group) const {
    return {};
  }

 protected:
  CollectiveComponent() = default;
  explicit CollectiveComponent(int priority) : priority_(priority) {}
  /// Reads `priority` and `verbose`.
  explicit CollectiveComponent(const Ref<KeyVal>& keyval, int default_priority = usual_priority);

  virtual std::string find_process_obstacle() { return {}; }

 private:
  int priority_ = usual_priority;
  bool is_verbose_ = false;
  std::optional<std::string> process_obstacle_;
};

}  // namespace sc
