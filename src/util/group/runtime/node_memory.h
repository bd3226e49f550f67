// Memory that some ranks of a node map together, and its reuse by derived groups.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <util/group/channel/shared_segment.h>
#include <util/group/runtime/roll_call.h>

namespace sc::detail {

/// A segment with a part for each of its ranks, after a page of its own.
struct NodeMemory {
  /// Null if any of them could not have it.
  std::shared_ptr<SharedSegment> segment;
  /// Where each one's part starts, and then the end.
  std::vector<std::size_t> offsets;
  /// The same on all of them.
  std::uint64_t name = 0;
};

/// Collective over the group of `roll_call`, in which this rank is `me`. It shares with `ranks`, of
/// which it is one, and each of those gets the `nbyte` at its position. With fewer than two
/// `ranks`, it only takes part.
NodeMemory map_node_memory(RollCall& roll_call, int me, std::span<const int> ranks,
                           std::span<const std::size_t> nbyte);

/// The memory of the last few groups that were derived from one group. Mapping it anew would be
/// most of the cost of a `split`.
class NodeMemoryPool {
 public:
  static constexpr int capacity = 4;
  /// Names, with 0 for none.
  using Offers = std::array<std::uint64_t, capacity>;

  /// The memory that all its ranks have dropped. This rank's part of it is as new.
  Offers offers(void (*reset)(std::byte* part, int nrank));
  /// Memory for just as many ranks as there are `offers`, which each of them has offered; or none.
  NodeMemory find(std::span<const Offers> offers) const;
  /// Notes that a group takes `memory`, in which this rank has the part at `position`. Dropping the
  /// result tells the other ranks that this one no longer uses it.
  std::shared_ptr<SharedSegment> lease(const NodeMemory& memory, int position);

 private:
  struct Entry {
    NodeMemory memory;
    int position;
    std::uint64_t nlease;
    bool is_reset;
    int nrank() const { return static_cast<int>(memory.offsets.size()) - 1; }
  };
  /// The one used last comes last.
  std::vector<Entry> entries_;
};

}  // namespace sc::detail
