#include <util/group/component/mpi_call.h>

#include <cstring>
#include <span>
#include <utility>

#include <util/group/component/mpi_rules.h>
#include <util/group/transport/mpi_library.h>

namespace sc::detail {
namespace {

constexpr int input = 0;
constexpr int output = 1;
constexpr const char* any_collective = "a non-blocking collective of MPI";

void copy_unless_there(void* to, const void* from, std::size_t nbyte) {
  if (to != from && nbyte > 0) std::memcpy(to, from, nbyte);
}

std::byte* at(const void* buffer, std::size_t offset) {
  return static_cast<std::byte*>(const_cast<void*>(buffer)) + offset;
}

}  // namespace

void MpiCall::start(const Call& call, MPI_Comm comm) {
  const int code = call.collective == Collective::barrier ? MPI_Ibarrier(comm, &request_)
                   : call.collective == Collective::reduce_scatter
                       ? start_reduce_scatter(call, comm)
                   : traits(call.collective).combines ? start_reduction(call, comm)
                   : call.uneven != nullptr           ? start_uneven(call, comm)
                                                      : start_even(call, comm);
  check_mpi(code, any_collective);
}

bool MpiCall::test() {
  int done = 0;
  check_mpi(MPI_Test(&request_, &done, MPI_STATUS_IGNORE), any_collective);
  if (!done) return false;
  const Delivery delivery = std::exchange(delivery_, {});
  copy_unless_there(delivery.to, delivery.from, delivery.nbyte);
  borrowed_.clear();
  return true;
}

int MpiCall::start_reduction(const Call& call, MPI_Comm comm) {
  const int count = static_cast<int>(call.count);
  MPI_Datatype type = mpi_type_of(call);
  MPI_Op op = mpi_operation_of(call);
  if (call.collective == Collective::reduce) {
    const bool at_root = me_ == call.root;
    return MPI_Ireduce(at_root && call.input == call.output ? MPI_IN_PLACE : call.input,
                       at_root ? call.output : nullptr, count, type, op, call.root, comm,
                       &request_);
  }
  const bool is_exclusive = call.collective == Collective::exclusive_scan;
  // MPI leaves the result of rank 0 undefined.
  void* const data = is_exclusive && me_ == 0 ? borrow(call.nbyte()) : call.output;
  copy_unless_there(data, call.input, call.nbyte());
  const auto begin = is_exclusive                          ? MPI_Iexscan
                     : call.collective == Collective::scan ? MPI_Iscan
                                                           : MPI_Iallreduce;
  return begin(MPI_IN_PLACE, data, count, type, op, comm, &request_);
}

int MpiCall::start_reduce_scatter(const Call& call, MPI_Comm comm) {
  const UnevenParts* const uneven = call.uneven;
  const std::size_t nbyte = uneven ? uneven->extents[output][me_].nbyte : call.nbyte();
  void* result = call.output;
  if (uneven ? uneven->in_place : is_in_place(call, traits(call.collective), me_)) {
    result = borrow(nbyte);
    delivery_ = {call.output, result, nbyte};
  }
  if (uneven == nullptr) {
    return MPI_Ireduce_scatter_block(call.input, result, static_cast<int>(call.count),
                                     mpi_type_of(call), mpi_operation_of(call), comm, &request_);
  }
  const void* const whole = pack_input(call, call.element_size, /*copy=*/false);
  return MPI_Ireduce_scatter(whole, result, sent_.counts.data(), mpi_type_of(call),
                             mpi_operation_of(call), comm, &request_);
}

int MpiCall::start_even(const Call& call, MPI_Comm comm) {
  const std::size_t nbyte = call.nbyte();
  const int n = static_cast<int>(nbyte);
  const bool in_place = is_in_place(call, traits(call.collective), me_);
  const bool stays = in_place && me_ == call.root;
  switch (call.collective) {
    case Collective::gather:
      return MPI_Igather(stays ? MPI_IN_PLACE : call.input, n, MPI_BYTE, call.output, n, MPI_BYTE,
                         call.root, comm, &request_);
    case Collective::scatter:
      return MPI_Iscatter(call.input, n, MPI_BYTE, stays ? MPI_IN_PLACE : call.output, n, MPI_BYTE,
                          call.root, comm, &request_);
    case Collective::allgather:
      copy_unless_there(at(call.output, me_ * nbyte), call.input, nbyte);
      return MPI_Iallgather(MPI_IN_PLACE, n, MPI_BYTE, call.output, n, MPI_BYTE, comm, &request_);
    case Collective::alltoall:
      return MPI_Ialltoall(in_place ? borrow_copy(call.input, nproc_ * nbyte) : call.input, n,
                           MPI_BYTE, call.output, n, MPI_BYTE, comm, &request_);
    default: return MPI_Ibcast(call.output, n, MPI_BYTE, call.root, comm, &request_);
  }
}

int MpiCall::start_uneven(const Call& call, MPI_Comm comm) {
  const UnevenParts& parts = *call.uneven;
  received_ = {};
  for (const Extent& part : std::span(parts.extents[output], nproc_)) {
    received_.counts.push_back(static_cast<int>(part.nbyte));
    received_.offsets.push_back(part.nbyte > 0 ? static_cast<int>(part.offset) : 0);
  }
  const int* const counts = received_.counts.data();
  const int* const offsets = received_.offsets.data();
  // An empty buffer may be null or the other buffer, and some libraries refuse either.
  void* const out = parts.ends[output] > 0 ? call.output : borrow(0);
  const bool stays = parts.in_place && me_ == call.root;
  const bool is_aliased = call.collective == Collective::alltoall && parts.in_place;
  const bool shares_base = call.input == call.output && !parts.in_place;
  const void* const in = pack_input(call, 1, is_aliased || shares_base);
  switch (call.collective) {
    case Collective::gather:
      return MPI_Igatherv(stays ? MPI_IN_PLACE : in, sent_.counts[me_], MPI_BYTE, out, counts,
                          offsets, MPI_BYTE, call.root, comm, &request_);
    case Collective::scatter:
      return MPI_Iscatterv(in, sent_.counts.data(), sent_.offsets.data(), MPI_BYTE,
                           stays ? MPI_IN_PLACE : out, counts[me_], MPI_BYTE, call.root, comm,
                           &request_);
    case Collective::allgather:
      copy_unless_there(at(out, offsets[me_]), in, counts[me_]);
      return MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_BYTE, out, counts, offsets, MPI_BYTE, comm,
                             &request_);
    default:
      return MPI_Ialltoallv(in, sent_.counts.data(), sent_.offsets.data(), MPI_BYTE, out, counts,
                            offsets, MPI_BYTE, comm, &request_);
  }
}

/// MPI's reduce-scatter takes no offsets, and its scatter may read no byte twice.
const void* MpiCall::pack_input(const Call& call, std::size_t unit, bool copy) {
  const std::span parts(call.uneven->extents[input], nproc_);
  sent_ = {};
  std::size_t total = 0;
  for (const Extent& part : parts) {
    sent_.counts.push_back(static_cast<int>(part.nbyte / unit));
    sent_.offsets.push_back(static_cast<int>(total / unit));
    copy |= part.nbyte > 0 && part.offset != total;
    total += part.nbyte;
  }
  if (!copy && total > 0) return call.input;
  std::byte* const packed = borrow(total);
  for (int rank = 0; rank < nproc_; ++rank) {
    if (parts[rank].nbyte == 0) continue;
    std::memcpy(packed + sent_.offsets[rank] * unit, at(call.input, parts[rank].offset),
                parts[rank].nbyte);
  }
  return packed;
}

std::byte* MpiCall::borrow(std::size_t nbyte) {
  return borrowed_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(nbyte)).get();
}

const std::byte* MpiCall::borrow_copy(const void* data, std::size_t nbyte) {
  return static_cast<std::byte*>(std::memcpy(borrow(nbyte), data, nbyte));
}

}  // namespace sc::detail
