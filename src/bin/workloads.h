// The calls that `scmsg run` can time, each with its MPI twin and its right answer.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <util/group/message.h>

namespace sc::command {

/// For the calls with a count for each rank. Parts start `n` apart, and the last rank's is half as
/// long.
struct UnevenCounts {
  UnevenCounts(int n, int me, int nproc);
  static int half(int n) { return n - n / 2; }

  std::vector<int> counts;
  std::vector<int> offsets;
  /// This rank's count, once for each rank.
  std::vector<int> own;
};

/// One call on `n` doubles, or on `n` for each rank. Where it works in place, `in` is `out`.
struct Arguments {
  double* in;
  double* out;
  int n;
  int root;
  const UnevenCounts* uneven;
};

/// Says which element of which input an output element comes from, and by what factor.
/// Rank `r`'s input is `r + 1` times a sequence that all ranks know.
struct Source {
  /// The part of the inputs.
  int part;
  /// The factor where the sequence is positive, and where it is negative.
  double if_positive;
  double if_negative;
  /// Whether only the part's first half is written.
  bool is_half = false;
};

struct Position {
  int me;
  int nproc;
  int root;
  /// The part of the output.
  int part;
};

struct Workload {
  std::string_view name;
  /// Gives the shapes of the buffers.
  Collective shape;
  void (*ours)(MessageGrp&, const Arguments&);
  void (*mpi)(MPI_Comm, int me, int nproc, const Arguments&);
  Source (*source)(const Position&);
  bool takes_device_memory = true;
};

std::span<const Workload> workloads();

}  // namespace sc::command
