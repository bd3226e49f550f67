// The only header that knows the vendors apart. All other GPU code is HIP. The build defines one of
//   SCMSG_GPU_HIP       AMD, through hipcc
//   SCMSG_GPU_CUDA      NVIDIA, through nvcc: HIP's names become CUDA's
//   SCMSG_GPU_STAND_IN  host threads in place of GPU threads, for tests
#pragma once

#include <cstddef>
#include <cstdint>

#include <gpu/launch_turn.h>

#if defined(SCMSG_GPU_STAND_IN)
#include <gpu/stand_in/runtime.h>
#define SCMSG_DEVICE_CODE 1

#elif defined(SCMSG_GPU_HIP)
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define SCMSG_DEVICE_CODE 1
#else
#include <hip/hip_runtime_api.h>
#endif

#elif defined(SCMSG_GPU_CUDA)
#include <cuda_runtime_api.h>
#ifdef __CUDACC__
#include <cuda/atomic>
#define SCMSG_DEVICE_CODE 1
#endif
#define hipDeviceCanAccessPeer cudaDeviceCanAccessPeer
#define hipDeviceEnablePeerAccess cudaDeviceEnablePeerAccess
#define hipDeviceGetPCIBusId cudaDeviceGetPCIBusId
#define hipDeviceProp_t cudaDeviceProp
#define hipErrorNotReady cudaErrorNotReady
#define hipErrorPeerAccessAlreadyEnabled cudaErrorPeerAccessAlreadyEnabled
#define hipError_t cudaError_t
#define hipEventCreateWithFlags cudaEventCreateWithFlags
#define hipEventDestroy cudaEventDestroy
#define hipEventDisableTiming cudaEventDisableTiming
#define hipEventQuery cudaEventQuery
#define hipEventRecord cudaEventRecord
#define hipEvent_t cudaEvent_t
#define hipFree cudaFree
#define hipGetDevice cudaGetDevice
#define hipGetDeviceCount cudaGetDeviceCount
#define hipGetDeviceProperties cudaGetDeviceProperties
#define hipGetErrorString cudaGetErrorString
#define hipGetLastError cudaGetLastError
#define hipGraphDestroy cudaGraphDestroy
#define hipGraphExecDestroy cudaGraphExecDestroy
#define hipGraphExec_t cudaGraphExec_t
#define hipGraphInstantiateWithFlags cudaGraphInstantiateWithFlags
#define hipGraphLaunch cudaGraphLaunch
#define hipGraph_t cudaGraph_t
#define hipHostFree cudaFreeHost
#define hipIpcCloseMemHandle cudaIpcCloseMemHandle
#define hipIpcGetMemHandle cudaIpcGetMemHandle
#define hipIpcMemHandle_t cudaIpcMemHandle_t
#define hipIpcMemLazyEnablePeerAccess cudaIpcMemLazyEnablePeerAccess
#define hipIpcOpenMemHandle cudaIpcOpenMemHandle
#define hipMalloc cudaMalloc
#define hipMemcpyAsync cudaMemcpyAsync
#define hipMemcpyDefault cudaMemcpyDefault
#define hipMemsetAsync cudaMemsetAsync
#define hipOccupancyMaxActiveBlocksPerMultiprocessor cudaOccupancyMaxActiveBlocksPerMultiprocessor
#define hipSetDevice cudaSetDevice
#define hipStreamBeginCapture cudaStreamBeginCapture
#define hipStreamCaptureModeThreadLocal cudaStreamCaptureModeThreadLocal
#define hipStreamCreateWithFlags cudaStreamCreateWithFlags
#define hipStreamDestroy cudaStreamDestroy
#define hipStreamEndCapture cudaStreamEndCapture
#define hipStreamNonBlocking cudaStreamNonBlocking
#define hipStreamPerThread cudaStreamPerThread
#define hipStreamQuery cudaStreamQuery
#define hipStreamSynchronize cudaStreamSynchronize
#define hipStream_t cudaStream_t
#define hipSuccess cudaSuccess

#else
#error "Link scmsg::gpu, which says which GPU platform the library was built for."
#endif

namespace sc::gpu::vendor {

/// What the runtime knows of an address.
struct Whereabouts {
  /// The device whose memory it is, or -1 for the host's.
  int device = -1;
  bool managed = false;
};

/// Memory in which running kernels of several devices can signal each other.
inline hipError_t allocate_shareable(void** memory, std::size_t nbyte) {
#if defined(SCMSG_GPU_STAND_IN)
  return stand_in::allocate_shareable(memory, nbyte);
#elif defined(SCMSG_GPU_CUDA)
  return cudaMalloc(memory, nbyte);
#elif defined(hipDeviceMallocUncached)
  return hipExtMallocWithFlags(memory, nbyte, hipDeviceMallocUncached);
#else
  return hipExtMallocWithFlags(memory, nbyte, hipDeviceMallocFinegrained);
#endif
}

/// Host memory that every device sees at the same address, and coherently while a kernel runs.
inline hipError_t allocate_pinned(void** memory, std::size_t nbyte) {
#if defined(SCMSG_GPU_STAND_IN)
  return stand_in::allocate_pinned(memory, nbyte);
#elif defined(SCMSG_GPU_CUDA)
  return cudaHostAlloc(memory, nbyte, cudaHostAllocPortable | cudaHostAllocMapped);
#else
  return hipHostMalloc(memory, nbyte,
                       hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent);
#endif
}

inline Whereabouts locate(const void* address) {
#if defined(SCMSG_GPU_STAND_IN)
  return {stand_in::device_of(address), false};
#elif defined(SCMSG_GPU_CUDA)
  cudaPointerAttributes found{};
  if (cudaPointerGetAttributes(&found, address) != cudaSuccess)
    return cudaGetLastError(), Whereabouts{};
  return {found.type == cudaMemoryTypeDevice ? found.device : -1,
          found.type == cudaMemoryTypeManaged};
#else
  // Plain host memory is an error to some releases, and has a type of its own in others.
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, address) != hipSuccess) {
    static_cast<void>(hipGetLastError());
    return {};
  }
#if HIP_VERSION_MAJOR >= 6
  return {found.type == hipMemoryTypeDevice ? found.device : -1, found.isManaged != 0};
#else
  return {found.memoryType == hipMemoryTypeDevice ? found.device : -1, found.isManaged != 0};
#endif
#endif
}

/// Whether all that a kernel has written before a release is there for copies and other devices
/// too. AMD promises that only for fine-grained memory.
#ifdef SCMSG_GPU_HIP
inline constexpr bool release_covers_all_memory = false;
#else
inline constexpr bool release_covers_all_memory = true;
#endif

/// Whether the kernels of different processes take turns on the device, in slices of milliseconds.
inline bool processes_take_turns([[maybe_unused]] int device) {
#if defined(SCMSG_GPU_CUDA) && CUDART_VERSION >= 12030
  int under_mps = 0;
  return cudaDeviceGetAttribute(&under_mps, cudaDevAttrMpsEnabled, device) == cudaSuccess &&
         under_mps == 0;
#elif defined(SCMSG_GPU_STAND_IN)
  return stand_in::machine.processes_take_turns;
#else
  return false;
#endif
}

#ifdef SCMSG_DEVICE_CODE

/// Keeps the next loop as it is. Unrolled, it would need more registers than there are.
#ifdef SCMSG_GPU_STAND_IN
#define SCMSG_ROLLED_LOOP
#else
#define SCMSG_ROLLED_LOOP _Pragma("unroll 1")
#endif

// Flags. Their order holds across all devices and the host.
__device__ inline std::uint64_t load_acquire(std::uint64_t& word) {
#if defined(SCMSG_GPU_STAND_IN)
  return __atomic_load_n(&word, __ATOMIC_ACQUIRE);
#elif defined(SCMSG_GPU_CUDA)
  return cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>(word).load(
      cuda::memory_order_acquire);
#else
  return __hip_atomic_load(&word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM);
#endif
}

__device__ inline void store_release(std::uint64_t& word, std::uint64_t value) {
#if defined(SCMSG_GPU_STAND_IN)
  __atomic_store_n(&word, value, __ATOMIC_RELEASE);
#elif defined(SCMSG_GPU_CUDA)
  cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>(word).store(
      value, cuda::memory_order_release);
#else
  __hip_atomic_store(&word, value, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
#endif
}

// These order nothing else, unless there is a `fence`.
__device__ inline std::uint64_t load_relaxed(std::uint64_t& word) {
#if defined(SCMSG_GPU_STAND_IN)
  return load_acquire(word);  // ThreadSanitizer does not model fences.
#elif defined(SCMSG_GPU_CUDA)
  return cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>(word).load(
      cuda::memory_order_relaxed);
#else
  return __hip_atomic_load(&word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
#endif
}

__device__ inline void store_relaxed(std::uint64_t& word, std::uint64_t value) {
#if defined(SCMSG_GPU_STAND_IN)
  store_release(word, value);
#elif defined(SCMSG_GPU_CUDA)
  cuda::atomic_ref<std::uint64_t, cuda::thread_scope_system>(word).store(
      value, cuda::memory_order_relaxed);
#else
  __hip_atomic_store(&word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);
#endif
}

/// Two relaxed accesses to words that share 16 aligned bytes, as one instruction where there is
/// one.
__device__ inline void load_pair(std::uint64_t* words, std::uint64_t& low, std::uint64_t& high) {
#ifdef SCMSG_GPU_CUDA
  asm volatile("ld.relaxed.sys.global.v2.u64 {%0, %1}, [%2];"
               : "=l"(low), "=l"(high)
               : "l"(words)
               : "memory");
#else
  low = load_relaxed(words[0]);
  high = load_relaxed(words[1]);
#endif
}

__device__ inline void store_pair(std::uint64_t* words, std::uint64_t low, std::uint64_t high) {
#ifdef SCMSG_GPU_CUDA
  asm volatile("st.relaxed.sys.global.v2.u64 [%0], {%1, %2};" ::"l"(words), "l"(low), "l"(high)
               : "memory");
#else
  store_relaxed(words[0], low);
  store_relaxed(words[1], high);
#endif
}

/// Makes acquires of the relaxed loads before it, and releases of the relaxed stores after it.
__device__ inline void fence() {
#if defined(SCMSG_GPU_CUDA)
  cuda::atomic_thread_fence(cuda::memory_order_acq_rel, cuda::thread_scope_system);
#elif defined(SCMSG_GPU_HIP)
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "");
#endif
}

/// A barrier of the block that orders its memory accesses, and says whether any thread gave true.
__device__ inline bool block_any(bool vote) {
#ifdef SCMSG_GPU_HIP
  __syncthreads();  // HIP documents the ordering for this barrier only.
#endif
  return __syncthreads_or(vote) != 0;
}

/// Called in each turn of a wait.
__device__ inline void relax([[maybe_unused]] unsigned turn) {
#ifdef SCMSG_GPU_STAND_IN
  stand_in::relax(turn);
#endif
}

/// The block's one object of type T, in shared memory and not initialised.
template <class T>
__device__ T& block_shared() {
#ifdef SCMSG_GPU_STAND_IN
  return *static_cast<T*>(stand_in::block_memory(typeid(T), sizeof(T)));
#else
  alignas(T) __shared__ std::byte bytes[sizeof(T)];
  return *reinterpret_cast<T*>(bytes);
#endif
}

/// As `kernel<<<grid, block, 0, stream>>>(arguments...)`, but see LaunchTurn.
template <class... Parameters, class... Arguments>
hipError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, hipStream_t stream,
                  const Arguments&... arguments) {
#ifdef SCMSG_GPU_STAND_IN
  return stand_in::launch(grid, block, stream, [=] { kernel(arguments...); });
#else
  return [&](Parameters... converted) {
    void* addresses[] = {&converted..., nullptr};
#ifdef SCMSG_GPU_CUDA
    int device = 0;
    cudaGetDevice(&device);
    const LaunchTurn turn(device);
    return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, addresses, 0,
                            stream);
#else
    return hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, addresses, 0,
                           stream);
#endif
  }(arguments...);
#endif
}

#endif  // SCMSG_DEVICE_CODE

}  // namespace sc::gpu::vendor
