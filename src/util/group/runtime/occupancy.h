// Who is inside a group: its user, a thread that helps from another group's wait, or nobody.
#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace sc::detail {

class Occupancy {
 public:
  /// Waits for a helper, which never blocks. False if a user is inside.
  bool enter() {
    while (true) {
      State found = State::free;
      if (state_.compare_exchange_strong(found, State::used, std::memory_order_acquire)) [[likely]]
        return true;
      if (found == State::used) return false;
      std::this_thread::yield();
    }
  }
  bool try_to_help() {
    State found = State::free;
    return state_.load(std::memory_order_relaxed) == found &&
           state_.compare_exchange_strong(found, State::helped, std::memory_order_acquire);
  }
  void exit() { state_.store(State::free, std::memory_order_release); }

 private:
  enum class State : std::uint8_t { free, used, helped };
  std::atomic<State> state_ = State::free;
};

}  // namespace sc::detail
