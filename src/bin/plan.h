// What `scmsg run` is to measure: the `run` group of an input file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <bin/workloads.h>
#include <util/keyval/keyval.h>

namespace sc::command {

/// Where our calls' buffers are: a std::vector, MessageGrp::allocate, hipMalloc, or the symmetric
/// heap.
enum class Buffers : std::uint8_t { ordinary, allocated, device, heap };
inline const std::vector<std::string> buffers_names = {"ordinary", "allocated", "device", "heap"};

/// One row of the table.
struct Cell {
  const Workload* workload;
  Buffers buffers;
  int ndouble;

  bool on_device() const { return buffers >= Buffers::device; }
  std::size_t nbyte() const { return ndouble * sizeof(double); }
};

struct Plan {
  /// Throws InputError for a mistake. Rows of one collective and kind of buffer are adjacent.
  explicit Plan(KeyVal& input);

  /// The one mistake that shows only once the number of ranks is known: a root beyond them.
  bool fits(int nproc) const { return root.value_or(0) < nproc; }
  [[noreturn]] static void reject_root(KeyVal& input, int nproc);

  static std::vector<std::string> keywords();

  std::vector<Cell> cells;
  /// Without one, each call has the next rank as its root.
  std::optional<int> root;
  /// Buffers start this many doubles past a cache line.
  int offset;
  int repeats;
  /// Whether MPI is given device memory as it is.
  bool gpu_aware_mpi;
};

}  // namespace sc::command
