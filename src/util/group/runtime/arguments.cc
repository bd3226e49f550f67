#include <util/group/runtime/arguments.h>

#include <util/group/reduction/folder.h>
#include <util/group/reduction/kernels.h>

namespace sc::detail {
namespace {

using std::to_string;

struct Extent {
  std::uintptr_t begin;
  std::uintptr_t end;
};

Extent extent_of(const void* data, Holds holds, const Call& call, int me, int nproc) {
  const std::size_t nbyte = bytes_held(call, holds, me, nproc);
  const auto begin = nbyte > 0 ? reinterpret_cast<std::uintptr_t>(data) : 0;
  return {begin, begin + nbyte};
}

}  // namespace

std::optional<std::string> fault_in_operation(const Call& call) {
  if (!traits(call.collective).combines || call.collective == Collective::barrier) return {};
  if (call.element_size > most_element_bytes) {
    return "an element of " + to_string(call.element_size) +
           " bytes is too big to reduce; the limit is " + to_string(most_element_bytes);
  }
  const Combine combine = call.operation == Operation::user
                              ? call.combine
                              : runnable_kernels().front()->find(call.element, call.operation);
  if (combine == nullptr) return "the operation does not apply to this type";
  return {};
}

std::optional<std::string> fault_in_count(Count n, std::size_t element_size, int nparts) {
  if (n < 0) return "the count is negative (" + to_string(n) + ")";
  if (!fits_in_memory(n, element_size * nparts)) {
    return "the count " + to_string(n) + " is more than any memory holds";
  }
  return {};
}

std::optional<std::string> fault_in_rank(const char* role, int rank, int nproc) {
  if (rank >= 0 && rank < nproc) return {};
  return std::string(role) + " " + to_string(rank) + " is out of range; the ranks are 0 to " +
         to_string(nproc - 1);
}

std::optional<std::string> fault_in_buffer(const void* data, Count n) {
  if (data != nullptr || n == 0) return {};
  return "a buffer is null, but the count is " + to_string(n);
}

std::optional<std::string> fault_in_call(const Call& call, int me, int nproc) {
  const CollectiveTraits& shape = traits(call.collective);
  if (auto fault = fault_in_count(call.count, call.element_size, shape.per_rank ? nproc : 1)) {
    return fault;
  }
  if (auto fault = fault_in_rank("root", call.root, nproc)) return fault;
  if (auto fault = fault_in_operation(call)) return fault;
  const Extent in = extent_of(call.input, shape.input, call, me, nproc);
  const Extent out = extent_of(call.output, shape.output, call, me, nproc);
  if ((in.begin == 0 && in.end != 0) || (out.begin == 0 && out.end != 0)) {
    return fault_in_buffer(nullptr, call.count);
  }
  if (call.collective == Collective::broadcast && call.input != call.output) {
    return "a broadcast works in place";
  }
  if (in.begin < out.end && out.begin < in.end && !is_in_place(call, shape, me)) {
    return "the input and the output overlap; in place, a rank's part must be at its own position "
           "in the whole";
  }
  return {};
}

}  // namespace sc::detail
