// Turns a Call into one of MPI's non-blocking collectives.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <vector>

#include <util/group/call.h>

namespace sc::detail {

/// Owns all that MPI refers to during a call, beside the caller's buffers.
///
/// Our ranks may differ in whether they work in place, and MPI's may not. So a collective without a
/// root is always given to MPI in the same one of its two forms.
class MpiCall {
 public:
  MpiCall(int me, int nproc) : me_(me), nproc_(nproc) {}

  /// The call must be one that mpi_rules.h allows on every rank.
  void start(const Call& call, MPI_Comm comm);
  /// Whether it has ended.
  bool test();
  bool is_under_way() const { return request_ != MPI_REQUEST_NULL; }

 private:
  /// Uneven parts as MPI wants them.
  struct Layout {
    std::vector<int> counts;
    std::vector<int> offsets;
  };

  // Each returns MPI's code.
  int start_reduction(const Call& call, MPI_Comm comm);
  int start_reduce_scatter(const Call& call, MPI_Comm comm);
  int start_even(const Call& call, MPI_Comm comm);
  int start_uneven(const Call& call, MPI_Comm comm);

  /// Sets `sent_` in units of `unit` bytes, and returns the input's parts packed in rank order:
  /// where they lie, if they lie so and need no `copy`.
  const void* pack_input(const Call& call, std::size_t unit, bool copy);
  /// `nbyte` of memory that lasts until the call ends.
  std::byte* borrow(std::size_t nbyte);
  const std::byte* borrow_copy(const void* data, std::size_t nbyte);

  int me_;
  int nproc_;
  MPI_Request request_ = MPI_REQUEST_NULL;
  Layout sent_;
  Layout received_;
  std::vector<std::unique_ptr<std::byte[]>> borrowed_;
  /// A result that is copied to the caller's buffer at the end.
  struct Delivery {
    void* to = nullptr;
    const void* from = nullptr;
    std::size_t nbyte = 0;
  } delivery_;
};

}  // namespace sc::detail
