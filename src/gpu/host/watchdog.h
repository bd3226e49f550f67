// Keeps the beacon up to date, so that a kernel's wait can end while the host is busy elsewhere.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include <gpu/device/team_memory.h>
#include <util/group/component.h>

namespace sc::gpu::detail {

/// A thread that makes no GPU or MPI call. `host` and `beacon` must outlive it.
class Watchdog {
 public:
  Watchdog(const ComponentHost& host, Beacon& beacon, int me, int nproc);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  void watch(const ComponentHost& host, Beacon& beacon, int me, int nproc);

  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace sc::gpu::detail
