// Turns a caller's counts and offsets into a call's UnevenParts.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <util/group/parts.h>

namespace sc::detail {

/// It keeps its memory, so describing another call allocates nothing.
class UnevenLayout {
 public:
  /// Sets the `count` and `uneven` of `call`, which are valid until the next use. False if there is
  /// a `fault` in the parts.
  bool describe(Call& call, const Division& division, int me, int nproc);
  const std::string& fault() const { return fault_; }

 private:
  /// Of the parts of one buffer that are not empty.
  struct Summary {
    std::size_t end = 0;
    std::size_t nbyte = 0;
    std::size_t longest = 0;
    std::uint64_t digest = 0;
    /// Each begins after the one before has ended.
    bool is_ordered = true;
  };
  struct Stretch {
    std::uintptr_t begin;
    std::uintptr_t end;
    bool is_written;
  };

  bool read(const Parts& parts, std::size_t element_size, int side, Summary& summary);
  bool is_in_place(const Call& call, int me) const;
  bool overlaps(const Call& call);
  /// Keeps the text that `describe()` makes, and returns false.
  template <class Describe>
  bool refuse(Describe describe);

  std::vector<Extent> extents_[2];
  /// Whether all but this rank's own are empty, which spares clearing them.
  bool is_blank_[2] = {true, true};
  UnevenParts parts_{};
  std::vector<Stretch> stretches_;
  std::string fault_;
};

}  // namespace sc::detail
