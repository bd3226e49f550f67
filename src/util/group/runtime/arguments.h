// Checks what a caller passes, before any data moves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <util/group/call.h>
#include <util/group/channel/parcel.h>

namespace sc::detail {

/// No buffer is longer: a length must fit in a stamp. It is 4 PiB.
inline constexpr std::size_t most_buffer_bytes = (std::size_t{1} << stamp_bits) - 1;

inline bool fits_in_memory(Count n, std::size_t element_size) {
  std::size_t nbyte = 0;
  return !__builtin_mul_overflow(n, element_size, &nbyte) && nbyte <= most_buffer_bytes;
}

// Each returns what is wrong, in words, or nothing.
std::optional<std::string> fault_in_count(Count n, std::size_t element_size, int nparts = 1);
std::optional<std::string> fault_in_rank(const char* role, int rank, int nproc);
std::optional<std::string> fault_in_buffer(const void* data, Count n);
std::optional<std::string> fault_in_operation(const Call& call);
std::optional<std::string> fault_in_call(const Call& call, int me, int nproc);

/// A quick test that the commonest calls pass: a barrier, or a broadcast or sum of one vector in
/// place. Whatever fails it is for `fault_in_call` to judge.
inline bool is_plainly_valid(const Call& call, int nproc) {
  const bool has_kernel = call.operation == Operation::sum && call.element != Element::opaque;
  return !traits(call.collective).per_rank && call.input == call.output &&
         (call.input != nullptr || call.count == 0) &&
         static_cast<std::uint64_t>(call.count) <= UINT32_MAX && call.element_size <= 32 &&
         static_cast<unsigned>(call.root) < static_cast<unsigned>(nproc) &&
         (has_kernel || call.collective <= Collective::broadcast);
}

}  // namespace sc::detail
