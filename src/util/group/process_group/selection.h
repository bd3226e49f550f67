// Checks the ranks that a caller of ProcessGroup names.
#pragma once

#include <span>
#include <string>

#include <util/group/processgroup.h>

namespace sc::detail {

/// The arguments of the member function `call`, on a group of `size` ranks. What is out of range or
/// named twice throws ProgrammingError.
struct Selection {
  const char* call;
  int size;

  int rank(int rank) const {
    if (rank < 0 || rank >= size) refuse(out_of_range(rank));
    return rank;
  }
  Sequence ranks(std::span<const int> ranks) const;
  /// Expands the ranges only if together they are no progression.
  Sequence ranges(std::span<const ProcessGroup::Range> ranges) const;

  [[noreturn]] void refuse(const std::string& fault) const;

 private:
  std::string out_of_range(int rank) const;
  Progression range(const ProcessGroup::Range& range) const;
  void require_room_for(std::size_t count) const;
  Sequence distinct(std::vector<int> ranks) const;
};

}  // namespace sc::detail
