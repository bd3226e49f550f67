// Keeps two threads from starting kernels on one device at the same moment.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace sc::gpu {

/// Streams to which two threads submit at the same moment can end up in one of CUDA's queues. A
/// kernel that waits for a peer then holds up that peer's, for ever. So thread ranks that share a
/// device hold one of these while they launch.
///
/// It is waited for only briefly: a launch that takes longer has found its queue, and is waiting
/// for room there, perhaps until this thread has launched.
class LaunchTurn {
 public:
  explicit LaunchTurn(int device) {
    using Clock = std::chrono::steady_clock;
    std::atomic_flag& turn = turns[device % nturn];
    const Clock::time_point start = Clock::now();
    while (turn.test(std::memory_order_relaxed) || turn.test_and_set(std::memory_order_acquire)) {
      const Clock::duration waited = Clock::now() - start;
      if (waited > std::chrono::milliseconds(5)) return;
      if (waited > std::chrono::microseconds(200)) std::this_thread::yield();
    }
    held_ = &turn;
  }
  LaunchTurn(const LaunchTurn&) = delete;
  LaunchTurn& operator=(const LaunchTurn&) = delete;
  ~LaunchTurn() {
    if (held_ != nullptr) held_->clear(std::memory_order_release);
  }

 private:
  static constexpr int nturn = 64;
  static inline std::atomic_flag turns[nturn];
  std::atomic_flag* held_ = nullptr;
};

}  // namespace sc::gpu
