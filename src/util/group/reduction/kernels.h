// The built-in reductions, at the widest vectors that the processor has.
#pragma once

#include <span>

#include <util/group/call.h>

namespace sc::detail {

/// Null where an operation does not apply to an element.
struct KernelTable {
  const char* name;
  Combine combine[nelement][noperation];

  Combine find(Element element, Operation operation) const {
    return combine[static_cast<int>(element)][static_cast<int>(operation)];
  }
};

/// The tables that this processor can run, widest first. All give the same bits.
std::span<const KernelTable* const> runnable_kernels();

// Each is compiled for its own instruction set.
extern const KernelTable baseline_kernels;
extern const KernelTable avx2_kernels;
extern const KernelTable avx512_kernels;

}  // namespace sc::detail
