// The one loop in which a rank waits.
#pragma once

#include <util/group/runtime/backoff.h>
#include <util/group/runtime/group_core.h>

namespace sc::detail {

/// Repeats `attempt` until it is done. `activity` is Supervisor::Wait's.
template <class Attempt, class Awaited>
[[gnu::always_inline]] inline void GroupCore::wait(const char* activity, Attempt attempt,
                                                   Awaited awaited) {
  // A wait that is shorter than this is over before the host's MPI or a sender can be in need.
  constexpr std::chrono::microseconds attend_to_others_after{20};
  // Asking whether the peer still lives takes a system call.
  constexpr std::chrono::milliseconds ask_after_peer_after{2};

  Backoff backoff(nspin_);
  for (Progress progress = attempt(); progress != Progress::done; progress = attempt()) {
    if (advance_all() || progress == Progress::advanced) backoff = Backoff(nspin_);
    if (backoff.spin()) continue;
    const Backoff::Clock::duration waited = backoff.rest();
    if (waited < attend_to_others_after) continue;

    const int peer = awaited();
    Supervisor::Wait stall{activity, peer, waited};
    const bool departed = waited >= ask_after_peer_after && (peer >= 0 || activity != nullptr) &&
                          has_departed(stall.peer);
    const bool advanced = attend_to_others();
    // Whatever happened while this rank rested must count before any verdict.
    progress = attempt();
    if (progress == Progress::done) return;
    if (advanced || progress == Progress::advanced) {
      backoff = Backoff(nspin_);
      continue;
    }
    if (departed && awaited() == peer) supervisor_.throw_departure(stall);
    supervisor_.check(stall);
    transport_.progress();
  }
}

inline Progress progress_of(bool done, bool advanced) {
  return done ? Progress::done : advanced ? Progress::advanced : Progress::blocked;
}

}  // namespace sc::detail
