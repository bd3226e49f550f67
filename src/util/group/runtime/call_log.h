// What `debug = yes` counts.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>

#include <util/group/call.h>

namespace sc::detail {

/// Any thread may use it.
class CallLog {
 public:
  using Clock = std::chrono::steady_clock;

  /// For a call that began at `start` and has just ended, in which this rank's larger buffer held
  /// `nbyte`.
  void add(const Call& call, std::size_t nbyte, Clock::time_point start);
  /// A heading, and a line for each collective.
  std::string table() const;

 private:
  struct Totals {
    std::uint64_t ncall = 0;
    std::uint64_t nbyte = 0;
    std::chrono::duration<double> time{};
  };
  mutable std::mutex mutex_;
  std::map<std::string, Totals> totals_;
};

}  // namespace sc::detail
