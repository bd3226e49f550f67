#include <gpu/host/kernel.h>

#include <algorithm>

#include <gpu/device/arithmetic.h>
#include <gpu/device/interpreter.h>
#include <gpu/device/packet_interpreter.h>

namespace sc::gpu::detail {
namespace {

// Two blocks fit on a multiprocessor, which leaves room for a second team's call.
template <bool AsPackets>
__global__ void __launch_bounds__(AsPackets ? most_packet_threads : most_block_threads, 2)
    run_collective(Task task) {
  Job job{task};
  job.assignment.share = static_cast<int>(blockIdx.x);
  job.assignment.channel += job.assignment.share;
  const AnyArithmetic arithmetic{job.call.element, job.call.operation};
  if constexpr (AsPackets) {
    run_with_packets(job, arithmetic);
  } else {
    Interpreter::run(job, arithmetic);
  }
  if (task.finished != nullptr && threadIdx.x == 0)
    vendor::store_release(task.finished[blockIdx.x], 1);
}

}  // namespace

hipError_t launch_collective(const Task& task, bool as_packets, int nthread, hipStream_t stream) {
  return vendor::launch(as_packets ? run_collective<true> : run_collective<false>,
                        task.assignment.nshare, nthread, stream, task);
}

hipError_t resident_blocks(int* nblock, int nthread) {
  int of_packets = 0;
  hipError_t result = hipOccupancyMaxActiveBlocksPerMultiprocessor(
      &of_packets, run_collective<true>, std::min(nthread, most_packet_threads), 0);
  if (result != hipSuccess) return result;
  result = hipOccupancyMaxActiveBlocksPerMultiprocessor(nblock, run_collective<false>, nthread, 0);
  *nblock = std::min(*nblock, of_packets);
  return result;
}

}  // namespace sc::gpu::detail
