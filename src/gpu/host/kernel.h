// The library's one kernel, as the host starts it.
#pragma once

#include <gpu/device/team_memory.h>
#include <gpu/portability.h>

namespace sc::gpu::detail {

inline constexpr int most_block_threads = 512;

struct Launch {
  /// The blocks use the channels from here up.
  int first_channel;
  int nblock;
  int nthread;
};

hipError_t launch_collective(const TeamState& team, const Call& call, const Launch& launch,
                             hipStream_t stream);

/// How many of its blocks a multiprocessor of the current device holds at once. Asking also loads
/// the kernel, which must not be left until others spin.
hipError_t resident_blocks(int* nblock, int nthread);

}  // namespace sc::gpu::detail
