// Times one cell, and checks every result.
#pragma once

#include <mpi.h>

#include <optional>

#include <bin/plan.h>

namespace sc::command {

/// Seconds a call: the slowest rank's, and the median of the repeats.
struct Timing {
  double ours;
  std::optional<double> mpi;
};

/// Collective. With a communicator, MPI's call is timed too, turn about with ours. Every call has
/// a buffer of its own that has just been written. Throws on every rank if any result is wrong.
Timing measure(MessageGrp& grp, std::optional<MPI_Comm> comm, const Plan& plan, const Cell& cell);

}  // namespace sc::command
