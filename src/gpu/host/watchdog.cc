#include <gpu/host/watchdog.h>

#include <chrono>
#include <iostream>
#include <string>

#include <util/group/channel/mailbox.h>

namespace sc::gpu::detail {

using sc::detail::acquire;
using sc::detail::publish;

Watchdog::Watchdog(const ComponentHost& host, Beacon& beacon, int me, int nproc)
    : thread_([this, &host, &beacon, me, nproc] { watch(host, beacon, me, nproc); }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  stopped_.notify_all();
  thread_.join();
}

void Watchdog::watch(const ComponentHost& host, Beacon& beacon, int me, int nproc) {
  using namespace std::chrono;
  const steady_clock::time_point start = steady_clock::now();
  bool reported = false;
  std::unique_lock lock(mutex_);
  do {
    // From 1, since a kernel keeps 0 for a wait that it has not yet timed.
    publish(beacon.now_ms, 1 + duration_cast<milliseconds>(steady_clock::now() - start).count());
    std::uint64_t departed = 0;
    for (int rank = 0; rank < nproc; ++rank) {
      if (rank != me && host.has_departed(rank)) departed |= std::uint64_t{1} << rank;
    }
    publish(beacon.departed, departed);
    if (const std::uint64_t overdue = acquire(beacon.overdue); overdue != 0 && !reported) {
      std::cerr << "scmsg: a kernel of rank " + std::to_string(me) +
                       " has waited ten minutes for rank " + std::to_string(overdue - 1) +
                       ", and goes on waiting\n";
      reported = true;
    }
  } while (!stopped_.wait_for(lock, milliseconds(50), [this] { return stopping_; }));
}

}  // namespace sc::gpu::detail
