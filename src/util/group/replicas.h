// Finds out whether data that should be the same on all ranks has drifted apart.
#pragma once

#include <cstddef>
#include <vector>

#include <util/group/message.h>

namespace sc {

struct Drift {
  struct Difference {
    int rank;
    /// The first element that is not the reference's, or the end of the shorter of the two.
    Count first;
    bool operator==(const Difference&) const = default;
  };

  explicit operator bool() const { return !differences.empty(); }

  /// The lowest of the ranks that hold the commonest copy.
  int reference = 0;
  /// In rank order.
  std::vector<Difference> differences;
};

namespace detail {
Drift find_drift(MessageGrp& grp, const void* data, Count n, std::size_t element_size);
}  // namespace detail

/// Collective, on host memory; every rank gets the same answer. It compares bytes, padding too, so
/// -0 is not +0. Copies that agree cost one pass to hash them, and one short allgather.
template <detail::Plain T>
Drift find_drift(MessageGrp& grp, const T* data, Count n) {
  return detail::find_drift(grp, data, n, sizeof(T));
}
Drift find_drift(MessageGrp& grp, const detail::Values auto& range) {
  return find_drift(grp, range.data(), detail::count_of(range));
}

}  // namespace sc
