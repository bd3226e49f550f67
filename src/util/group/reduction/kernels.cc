#include <util/group/reduction/kernels.h>

#include <vector>

#include <util/class/scexception.h>
#include <util/group/reduce.h>

namespace sc::detail {

std::span<const KernelTable* const> runnable_kernels() {
  static const auto& tables = *[] {
    auto* found = new std::vector<const KernelTable*>;  // Never freed: groups may outlive statics.
#ifdef __x86_64__
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      found->push_back(&avx512_kernels);
    }
    if (__builtin_cpu_supports("avx2")) found->push_back(&avx2_kernels);
#endif
    found->push_back(&baseline_kernels);
    return found;
  }();
  return tables;
}

Combine builtin_kernel(Element element, Operation operation) {
  const Combine kernel = runnable_kernels().front()->find(element, operation);
  if (kernel == nullptr) throw ProgrammingError("the operation does not apply to this type");
  return kernel;
}

}  // namespace sc::detail
