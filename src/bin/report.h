// What `scmsg run` prints: a table that grows row by row, or one JSON object at the end.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <ostream>
#include <string>

#include <bin/measure.h>

namespace sc::command {

struct Setting {
  std::string file;
  std::string group;
  std::string topology;
  int nproc;
  int nnode;
  bool shared_memory;
  /// The MPI library, if one is timed.
  std::optional<std::string> mpi;
  /// Rank 0's GPU, if any buffers are on one.
  std::optional<std::string> device;
};

class Report {
 public:
  virtual ~Report() = default;
  virtual void row(const Cell& cell, const Timing& timing) = 0;
  /// Ends the rows of one collective and kind of buffer, with the geometric mean of MPI's time over
  /// ours.
  virtual void mean(const Cell& last, double speedup) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Report> table_report(std::ostream& out, const Setting& setting);
std::unique_ptr<Report> json_report(std::ostream& out, const Setting& setting);

/// "8 B", "4 KiB", "4104 B": exact, in the largest unit that divides it.
std::string size_text(std::size_t nbyte);

}  // namespace sc::command
