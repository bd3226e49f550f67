// The library's kernels, as the host starts them.
#pragma once

#include <gpu/device/team_memory.h>
#include <gpu/portability.h>

namespace sc::gpu::detail {

inline constexpr int most_block_threads = 512;
/// The kernel for packets needs more registers than so many threads could have.
inline constexpr int most_packet_threads = 256;

/// Starts a block for each share, on the channels from the assignment's up.
hipError_t launch_collective(const Task& task, bool as_packets, int nthread, hipStream_t stream);

/// How many of their blocks a multiprocessor of the current device holds at once. Asking also loads
/// the kernels, which must not be left until others spin.
hipError_t resident_blocks(int* nblock, int nthread);

}  // namespace sc::gpu::detail
