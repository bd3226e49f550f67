#include <util/group/component/mpi_rules.h>

#include <climits>

namespace sc::detail {
namespace {

/// Data moves as MPI_BYTE, and MPI libraries work out offsets in ints too.
constexpr std::size_t most_bytes = INT_MAX;

bool is_ordering(Operation operation) {
  return operation == Operation::min || operation == Operation::max;
}

const char* why_not_reduced(const Call& call) {
  if (!call.commutes) return "the operation does not commute";
  if (call.operation == Operation::user) return "the operation is a user's";
  if (call.element == Element::boolean) return "MPI has no arithmetic on bool";
  if (call.element >= Element::float32 && is_ordering(call.operation)) {
    return "MPI does not say how min and max treat NaN and -0";
  }
  const bool can_overflow =
      call.operation == Operation::sum || call.operation == Operation::product;
  // Open MPI's vector loops saturate.
  if (call.element_size < sizeof(int) && can_overflow) return "MPI may not wrap short integers";
  return nullptr;
}

}  // namespace

const char* why_not_by_mpi(const Call& call, int nproc) {
  if (call.collective == Collective::barrier) return nullptr;
  if (call.count == 0 && call.uneven == nullptr) return "no data";
  if (const char* why = traits(call.collective).combines ? why_not_reduced(call) : nullptr) {
    return why;
  }
  return bytes_held(call, Holds::all, 0, nproc) > most_bytes ? "a buffer of 2 GiB or more"
                                                             : nullptr;
}

bool fits_mpi_counts(const UnevenParts& parts, int nproc) {
  for (const int side : {0, 1}) {
    if (parts.ends[side] > most_bytes) return false;
    std::size_t total = 0;
    for (int rank = 0; rank < nproc; ++rank) total += parts.extents[side][rank].nbyte;
    if (total > most_bytes) return false;
  }
  return true;
}

MPI_Datatype mpi_type_of(const Call& call) {
  // Unsigned arithmetic gives the same bits, and may overflow.
  const bool has_sign = is_ordering(call.operation);
  switch (call.element) {
    case Element::int8: return has_sign ? MPI_INT8_T : MPI_UINT8_T;
    case Element::int16: return has_sign ? MPI_INT16_T : MPI_UINT16_T;
    case Element::int32: return has_sign ? MPI_INT32_T : MPI_UINT32_T;
    case Element::int64: return has_sign ? MPI_INT64_T : MPI_UINT64_T;
    case Element::uint8: return MPI_UINT8_T;
    case Element::uint16: return MPI_UINT16_T;
    case Element::uint32: return MPI_UINT32_T;
    case Element::uint64: return MPI_UINT64_T;
    case Element::float32: return MPI_FLOAT;
    case Element::float64: return MPI_DOUBLE;
    case Element::long_double: return MPI_LONG_DOUBLE;
    case Element::complex_float32: return MPI_C_FLOAT_COMPLEX;
    case Element::complex_float64: return MPI_C_DOUBLE_COMPLEX;
    case Element::complex_long_double: return MPI_C_LONG_DOUBLE_COMPLEX;
    case Element::opaque:
    case Element::boolean: break;
  }
  return MPI_DATATYPE_NULL;
}

MPI_Op mpi_operation_of(const Call& call) {
  switch (call.operation) {
    case Operation::sum: return MPI_SUM;
    case Operation::product: return MPI_PROD;
    case Operation::min: return MPI_MIN;
    case Operation::max: return MPI_MAX;
    case Operation::bit_and: return MPI_BAND;
    case Operation::bit_or: return MPI_BOR;
    case Operation::bit_xor: return MPI_BXOR;
    case Operation::none:
    case Operation::user: break;
  }
  return MPI_OP_NULL;
}

}  // namespace sc::detail
