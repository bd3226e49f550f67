// Index strategies: which threads share a piece of work. All of those threads must make the call.
#pragma once

#include <cstddef>

#include <gpu/portability.h>

#ifdef SCMSG_DEVICE_CODE
namespace sc::gpu {

/// The calling thread alone.
struct ByThread {
  __device__ static std::size_t index() { return 0; }
  __device__ static std::size_t count() { return 1; }
};

struct ByBlock {
  __device__ static std::size_t index() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  }
  __device__ static std::size_t count() {
    return std::size_t{blockDim.x} * blockDim.y * blockDim.z;
  }
};

/// The caller's wave or warp. A block's last wave may be short.
struct ByWave {
  __device__ static std::size_t index() { return ByBlock::index() % warpSize; }
  __device__ static std::size_t count() {
    const std::size_t left = ByBlock::count() - (ByBlock::index() - index());
    const std::size_t width = warpSize;
    return left < width ? left : width;
  }
};

struct ByGrid {
  __device__ static std::size_t index() {
    const std::size_t block =
        blockIdx.x + std::size_t{gridDim.x} * (blockIdx.y + std::size_t{gridDim.y} * blockIdx.z);
    return block * ByBlock::count() + ByBlock::index();
  }
  __device__ static std::size_t count() {
    return ByBlock::count() * gridDim.x * gridDim.y * gridDim.z;
  }
};

}  // namespace sc::gpu
#endif
