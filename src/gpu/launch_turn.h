// Keeps two threads from starting kernels on one device at the same moment.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace sc::gpu {

/// Streams to which two threads submit at the same moment can end up in one of CUDA's queues. A
/// kernel that waits for a peer then holds up that peer's, for ever. So thread ranks that share a
/// device hold one of these while they launch.
///
/// A launch that takes long has found its queue, and is waiting for room there, perhaps until
/// another thread has launched. One thread then takes the turn over, and the others go on waiting
/// for that.
class LaunchTurn {
 public:
  explicit LaunchTurn(int device) : turn_(turns[device % nturn]) {
    using Clock = std::chrono::steady_clock;
    std::uint64_t watched = 0;
    Clock::time_point since;
    while (true) {
      std::uint64_t found = turn_.load(std::memory_order_relaxed);
      const bool is_held = found % 2 == 1;
      if (is_held && found != watched) {
        watched = found;
        since = Clock::now();
      }
      const Clock::duration waited = is_held ? Clock::now() - since : Clock::duration::max();
      if (waited > std::chrono::milliseconds(2)) {
        own_ = found + (is_held ? 2 : 1);
        if (turn_.compare_exchange_strong(found, own_, std::memory_order_acquire)) return;
      } else if (waited > std::chrono::microseconds(200)) {
        std::this_thread::yield();
      }
    }
  }
  LaunchTurn(const LaunchTurn&) = delete;
  LaunchTurn& operator=(const LaunchTurn&) = delete;
  ~LaunchTurn() { turn_.compare_exchange_strong(own_, own_ + 1, std::memory_order_release); }

  /// False once another thread has taken it over.
  bool is_held() const { return turn_.load(std::memory_order_relaxed) == own_; }

 private:
  static constexpr int nturn = 64;
  /// Odd while it is held, and different for each holder.
  static inline std::atomic<std::uint64_t> turns[nturn];
  std::atomic<std::uint64_t>& turn_;
  std::uint64_t own_ = 0;
};

}  // namespace sc::gpu
