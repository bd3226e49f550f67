// The `allocate`d segments of a group, and the names by which its ranks refer to places in them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include <util/group/buffer.h>
#include <util/group/channel/shared_segment.h>

namespace sc::detail {

/// The ranks of a node add the same segments in the same order. A segment starts with a page of
/// this class's own. It stays mapped until every rank has dropped its part, since a peer may still
/// lend from it.
class SharedHeap {
 public:
  struct Location {
    std::uint64_t segment;
    std::uint64_t offset;
  };

  /// Returns the owner of this rank's part, a whole number of pages, which gives them back when
  /// dropped.
  Allocation add(const std::shared_ptr<SharedSegment>& segment, int nowner, std::size_t offset,
                 std::size_t nbyte);
  /// Unmaps the segments that all their owners have dropped.
  void reclaim();

  std::optional<Location> locate(const std::byte* data) const {
    auto after = by_address_.upper_bound(data);
    if (after == by_address_.begin()) return std::nullopt;
    const auto& [start, entry] = *--after;
    const auto offset =
        reinterpret_cast<std::uintptr_t>(data) - reinterpret_cast<std::uintptr_t>(start);
    if (offset >= entry.segment->size()) return std::nullopt;
    return Location{entry.number, offset};
  }
  std::byte* address(Location location) const {
    return by_number_.at(location.segment) + location.offset;
  }

 private:
  struct Entry {
    std::shared_ptr<SharedSegment> segment;
    std::uint64_t number;
    std::function<bool()> dropped_by_all;
  };

  std::map<const std::byte*, Entry> by_address_;
  std::map<std::uint64_t, std::byte*> by_number_;
  std::uint64_t nadded_ = 0;
};

}  // namespace sc::detail
