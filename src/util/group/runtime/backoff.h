// How a rank passes the time: it spins, then yields, then sleeps.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace sc::detail {

/// Made anew whenever a wait makes progress.
class Backoff {
 public:
  using Clock = std::chrono::steady_clock;

  /// Some tens of microseconds. Where ranks outnumber cores, use 0: the peer needs this core.
  static constexpr int spins_with_own_core = 1000;
  /// A poll of the transport may be a system call.
  static constexpr int spins_on_transport = 50;

  explicit Backoff(int nspin) : spins_left_(nspin) {}

  /// True until the time for spinning is over.
  bool spin() {
    if (spins_left_ == 0) return false;
    --spins_left_;
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    return true;
  }

  /// Gives the core away, and returns how long it has been doing so. No sleep is longer than an
  /// eighth of that, so a peer never has to wake this rank and sleeping adds little to any wait.
  Clock::duration rest() {
    using namespace std::chrono_literals;
    const Clock::time_point now = Clock::now();
    if (since_ == Clock::time_point()) since_ = now;
    const Clock::duration waited = now - since_;
    if (waited < 4ms) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<Clock::duration>(waited / 8, 1ms));
    }
    return waited;
  }

 private:
  int spins_left_;
  Clock::time_point since_;
};

}  // namespace sc::detail
