// One rank's part in a group and in all the groups derived from it.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <util/group/runtime/call_log.h>

namespace sc::detail {

/// A wait in one group keeps the calls of the others going, since its peer may be waiting for one
/// of those. Any thread may use it.
class Family : public std::enable_shared_from_this<Family> {
 public:
  /// Neither call waits for a thread that is using the member: it then does nothing.
  class Member {
   public:
    /// Advances its non-blocking calls and, if the caller is `stalled`, relieves stuck senders.
    /// Returns whether anything happened.
    virtual bool help(bool stalled) noexcept = 0;
    virtual void end_with_root(const std::optional<std::string>& cause) noexcept = 0;

    /// Whether it has non-blocking calls under way.
    std::atomic<bool> needs_help = false;

   protected:
    ~Member() = default;
  };

  explicit Family(std::function<void()> on_failure) : on_failure_(std::move(on_failure)) {}

  void add(Member& member);
  /// Afterwards no thread calls it.
  void remove(Member& member) noexcept;
  void end_derived(const std::optional<std::string>& cause) noexcept;

  /// Counts the members that have non-blocking calls under way.
  void count_busy(int change) { nbusy_.fetch_add(change, std::memory_order_relaxed); }
  int nbusy() const { return nbusy_.load(std::memory_order_relaxed); }
  /// From now on, the calling thread's stalled waits in any family help this one.
  void adopt();
  bool help(bool stalled);
  /// Helps the other families that the calling thread has adopted.
  bool help_strangers();

  void note_failure();
  bool has_failed() const { return has_failed_; }
  CallLog& log() { return log_; }

 private:
  std::function<void()> on_failure_;
  std::atomic<bool> has_failed_ = false;
  std::atomic<int> nbusy_ = 0;
  std::mutex mutex_;
  std::vector<Member*> members_;
  CallLog log_;
};

}  // namespace sc::detail
