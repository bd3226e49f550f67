#include <gpu/host/kernel.h>

#include <gpu/device/interpreter.h>

namespace sc::gpu::detail {
namespace {

__device__ void fold_any(const Sweep& sweep, Element element, Operation operation) {
  switch (element) {
    case Element::int8: return fold<std::int8_t>(sweep, operation);
    case Element::int16: return fold<std::int16_t>(sweep, operation);
    case Element::int32: return fold<std::int32_t>(sweep, operation);
    case Element::int64: return fold<std::int64_t>(sweep, operation);
    case Element::uint8: return fold<std::uint8_t>(sweep, operation);
    case Element::uint16: return fold<std::uint16_t>(sweep, operation);
    case Element::uint32: return fold<std::uint32_t>(sweep, operation);
    case Element::uint64: return fold<std::uint64_t>(sweep, operation);
    case Element::float32: return fold<float>(sweep, operation);
    case Element::float64: return fold<double>(sweep, operation);
    case Element::complex_float32: return fold<std::complex<float>>(sweep, operation);
    default: return fold<std::complex<double>>(sweep, operation);
  }
}

// Two blocks fit on a multiprocessor, which leaves room for a second team's call.
__global__ void __launch_bounds__(most_block_threads, 2)
    run_collective(TeamState team, Call call, int first_channel) {
  const auto share = static_cast<int>(blockIdx.x);
  const Assignment assignment{first_channel + share, share, static_cast<int>(gridDim.x)};
  Interpreter(team, call, assignment).run([&](const Sweep& sweep) {
    fold_any(sweep, call.element, call.operation);
  });
}

}  // namespace

hipError_t launch_collective(const TeamState& team, const Call& call, const Launch& launch,
                             hipStream_t stream) {
  return vendor::launch(run_collective, launch.nblock, launch.nthread, stream, team, call,
                        launch.first_channel);
}

hipError_t resident_blocks(int* nblock, int nthread) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(nblock, run_collective, nthread, 0);
}

}  // namespace sc::gpu::detail
