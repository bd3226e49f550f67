// The part of HIP that scmsg uses, on host threads. It runs the real kernels, so that tests and
// ThreadSanitizer can check their protocol. It says nothing of a GPU's caches, scheduling or speed.
#pragma once

#include <cstddef>
#include <functional>
#include <typeinfo>

// NOLINTBEGIN(bugprone-reserved-identifier): these are HIP's names.
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct dim3 {
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
  unsigned x, y, z;
};
inline thread_local dim3 threadIdx, blockIdx, blockDim, gridDim;
inline thread_local int warpSize = 0;
int __syncthreads_or(int predicate);
inline void __syncthreads() { __syncthreads_or(0); }
// NOLINTEND(bugprone-reserved-identifier)

enum hipError_t {
  hipSuccess,
  hipErrorInvalidValue,
  hipErrorOutOfMemory,
  hipErrorNotReady,
  hipErrorPeerAccessAlreadyEnabled
};
enum {
  hipEventDisableTiming,
  hipIpcMemLazyEnablePeerAccess,
  hipMemcpyDefault,
  hipStreamCaptureModeThreadLocal,
  hipStreamNonBlocking
};
struct hipDeviceProp_t {
  const char* name;
  int multiProcessorCount;
  int maxThreadsPerBlock;
  int warpSize;
};
struct hipIpcMemHandle_t {
  char bytes[64];
};

namespace sc::gpu::stand_in {

class Stream;
struct Event;
struct Graph;

/// What the stand-in pretends to be. Change it only while no group exists.
struct Machine {
  int ndevice = 2;
  int wave_width = 32;
  /// Few, since each is a host thread. Only the library heeds it: `launch` takes blocks of any
  /// size.
  int most_block_threads = 4;
  bool peer_access = true;
  bool processes_take_turns = false;
};
inline Machine machine;

hipError_t allocate_shareable(void** memory, std::size_t nbyte);
hipError_t allocate_pinned(void** memory, std::size_t nbyte);
int device_of(const void* address);
/// How many allocations and mappings there are.
std::size_t nallocation();

/// Waits for all that is on any stream now. Allocating, freeing and a memset may do so on a GPU,
/// and always do here, so that a program which would deadlock there does in the tests.
void synchronize_device();
/// How many kernels have been started.
std::size_t nlaunch();

/// The calling host thread's. It comes after the default stream.
Stream* own_stream();
hipError_t launch(dim3 grid, dim3 block, Stream* stream, std::function<void()> kernel);
/// Runs a kernel to its end, with a host thread for each of its threads.
void run_grid(dim3 grid, dim3 block, const std::function<void()>& kernel);
void* block_memory(const std::type_info& type, std::size_t nbyte);
void relax(unsigned turn);

}  // namespace sc::gpu::stand_in

using hipStream_t = sc::gpu::stand_in::Stream*;
using hipEvent_t = sc::gpu::stand_in::Event*;
using hipGraph_t = sc::gpu::stand_in::Graph*;
using hipGraphExec_t = sc::gpu::stand_in::Graph*;
#define hipStreamPerThread sc::gpu::stand_in::own_stream()

const char* hipGetErrorString(hipError_t error);
inline hipError_t hipGetLastError() { return hipSuccess; }

hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDevice(int* device);
hipError_t hipSetDevice(int device);
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device);
hipError_t hipDeviceGetPCIBusId(char* text, int length, int device);
hipError_t hipDeviceCanAccessPeer(int* can, int device, int peer);
hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags);
template <class Kernel>
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* nblock, Kernel, int, std::size_t) {
  *nblock = 2;
  return hipSuccess;
}

hipError_t hipMalloc(void** memory, std::size_t nbyte);
hipError_t hipFree(void* memory);
inline hipError_t hipHostFree(void* memory) { return hipFree(memory); }
hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t* handle, void* memory);
hipError_t hipIpcOpenMemHandle(void** memory, hipIpcMemHandle_t handle, unsigned flags);
inline hipError_t hipIpcCloseMemHandle(void* memory) { return hipFree(memory); }

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags);
hipError_t hipStreamDestroy(hipStream_t stream);
hipError_t hipStreamQuery(hipStream_t stream);
hipError_t hipStreamSynchronize(hipStream_t stream);
hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t nbyte, int kind,
                          hipStream_t stream);
hipError_t hipMemsetAsync(void* to, int value, std::size_t nbyte, hipStream_t stream);

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
hipError_t hipEventDestroy(hipEvent_t event);
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
hipError_t hipEventQuery(hipEvent_t event);

hipError_t hipStreamBeginCapture(hipStream_t stream, int mode);
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph);
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* runnable, hipGraph_t graph,
                                        unsigned long long flags);
hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream);
hipError_t hipGraphDestroy(hipGraph_t graph);
inline hipError_t hipGraphExecDestroy(hipGraphExec_t graph) { return hipGraphDestroy(graph); }
