// Turns a caller's counts and offsets into a call's UnevenParts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <util/group/parts.h>

namespace sc::detail {

/// It keeps its memory, so describing another call allocates nothing.
class UnevenLayout {
 public:
  /// Sets the `count` and `uneven` of `call`, which are valid until the next use. Returns what is
  /// wrong with the parts, in words, or nothing.
  std::optional<std::string> describe(Call& call, const Division& division, int me, int nproc);

 private:
  std::optional<std::string> read(const Parts& parts, std::size_t element_size, int side);
  std::optional<std::string> fault_in_overlap(const Call& call);

  std::vector<Extent> extents_[2];
  UnevenParts parts_{};
  struct Stretch {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool is_written;
  };
  std::vector<Stretch> stretches_;
};

}  // namespace sc::detail
