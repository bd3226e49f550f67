// Collective calls as data, and what MPI's own collectives make of them.
#pragma once

#include <mpi.h>

#include <string>
#include <vector>

#include <util/group/call.h>

namespace sc::test {

/// One collective on doubles.
struct Case {
  Collective collective;
  /// `user` stands for `compose`.
  Operation operation;
  Count n;
  int root = 0;
  bool uneven = false;
  bool in_place = false;
  /// Values take turns with their locations.
  bool located = false;
  /// Every other value of this rank is NaN.
  int nan_rank = -1;

  /// The elements of a rank's part, in its input (`side` 0) or output (1), for each other rank.
  std::vector<int> counts(int side, int me, int nproc) const;
  /// The sizes of a rank's input and result.
  Count ninput(int me, int nproc) const;
  Count nresult(int me, int nproc) const;
  /// Seeded. They span 30 decades, unless the operation needs integers.
  std::vector<double> input(int me, int nproc) const;
  std::string describe() const;
};

/// Does not commute, and is exact: an integer of 40 bits stands for a linear map modulo 2^20.
double compose(double first, double second);

struct Answer {
  Case call;
  std::vector<double> input;
  std::vector<double> result;
  /// How far another order of adding may be from `result`. NaN where an operand is.
  std::vector<double> tolerance;
};

/// Collective. This rank's answers to all cases, which come in the same order on every rank.
std::vector<Answer> ask_mpi(MPI_Comm comm);
/// Collective. Rank 0 gets every rank's.
std::vector<std::vector<Answer>> gather_answers(const std::vector<Answer>& own, MPI_Comm comm);

}  // namespace sc::test
