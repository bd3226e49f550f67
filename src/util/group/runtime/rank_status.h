// What a rank shows to the others on its node, so that they can tell a slow peer from a lost one.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <util/group/channel/mailbox.h>
#include <util/group/runtime/call_record.h>

namespace sc::detail {

/// Lives in zeroed memory. Only its own rank writes it, and only a stalled peer reads it.
class RankStatus {
 public:
  enum class State : std::uint8_t { running, gone, failed, dead };
  static constexpr std::uint64_t ncall_kept = 64;

  /// Calls are numbered from 1.
  void log(std::uint64_t number, const CallRecord& record) {
    Entry& entry = entries_[number % ncall_kept];
    publish(entry.number, 0);
    publish(entry.record.count, record.count);
    publish(entry.record.kind, record.kind);
    publish(entry.number, number);
  }
  /// Nothing if that call has not been made yet, or was made too long ago.
  std::optional<CallRecord> find(std::uint64_t number) {
    Entry& entry = entries_[number % ncall_kept];
    if (acquire(entry.number) != number) return std::nullopt;
    const CallRecord record{acquire(entry.record.count), acquire(entry.record.kind)};
    return acquire(entry.number) == number ? std::optional(record) : std::nullopt;
  }

  void begin() { publish(process_, static_cast<std::uint64_t>(getpid())); }
  /// Makes a system call while the rank is running.
  State state() {
    const auto process = static_cast<pid_t>(acquire(process_));
    const bool exists = process == 0 || kill(process, 0) == 0 || errno != ESRCH;
    const auto shown = static_cast<State>(acquire(state_));
    return shown == State::running && !exists ? State::dead : shown;
  }
  /// Called at most once.
  void end(State state, std::string_view cause) {
    cause.copy(cause_, sizeof cause_ - 1);
    publish(state_, static_cast<std::uint64_t>(state));
  }
  /// Valid once the state is `failed`.
  std::string cause() const { return cause_; }

 private:
  struct Entry {
    std::uint64_t number;
    CallRecord record;
  };

  std::uint64_t state_;
  std::uint64_t process_;
  char cause_[8 * line_bytes - sizeof state_ - sizeof process_];
  Entry entries_[ncall_kept];
};

}  // namespace sc::detail
