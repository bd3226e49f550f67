// Errors of the GPU runtime.
#pragma once

#include <string>

#include <gpu/portability.h>
#include <util/class/scexception.h>

namespace sc::gpu {

class RuntimeError : public SystemException {
 public:
  using SystemException::SystemException;
};

/// Throws RuntimeError unless a HIP call succeeded.
inline void check(hipError_t result, const char* doing = "a GPU call") {
  if (result == hipSuccess) return;
  static_cast<void>(
      hipGetLastError());  // It has been reported, and must not surprise a later call.
  throw RuntimeError(std::string(doing) + " failed: " + hipGetErrorString(result));
}

}  // namespace sc::gpu
