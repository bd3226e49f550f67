// What the GPU tests share. They run on the stand-in, and unchanged on a real device.
//
// Allocating or freeing may wait for every kernel on a device, so ranks that share one do it only
// while none of them has a collective on a stream.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gpu/array.h>
#include <gpu/host/handles.h>
#include <gpu/test_kernels.h>
#include <util/group/group_checks.h>

namespace sc::test {

using gpu::Allocator;
using gpu::Array;
using gpu::Team;

/// Small enough that modest messages take several slices and several blocks.
inline const std::string gpu_keywords = " heap = 32MiB work_space = 200KiB blocks = 2 ";

/// A group's keywords for a GPU with that topology.
std::string on_gpu(const std::string& topology = "GPUIPCTopology", const std::string& more = "");

/// Runs `fn` on each of `counts` thread ranks; under a launcher, once, on its processes instead.
void on_ranks(const std::vector<int>& counts, const std::string& keywords,
              const std::function<void(MessageGrp&)>& fn);

template <class T>
bool same_bytes(const std::vector<T>& a, const std::vector<T>& b) {
  return std::ranges::equal(std::as_bytes(std::span(a)), std::as_bytes(std::span(b)));
}

}  // namespace sc::test
