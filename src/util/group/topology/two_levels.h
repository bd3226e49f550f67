// The patterns and iterators of HierarchicalTopology, where both of its levels have work to do.
#pragma once

#include <cstddef>
#include <cstdint>

#include <util/group/topology/compose.h>
#include <util/group/topology/hierarchy.h>

namespace sc::detail {

/// Which block is a rank's own. A vector's blocks are anyone's to own, and with `by_lane` those of
/// a lane lie side by side on any placement.
enum class Ownership : std::uint8_t { by_rank, by_lane };

struct TwoLevels {
  const Hierarchy& ranks;
  MachineTopology& within;
  MachineTopology& within_for_long;
  MachineTopology& between;

  // In these, only each node's leader talks to other nodes.
  Ref<ListedGMI> tree(int root) const;
  Pattern broadcast(int root, std::size_t nbyte) const;
  Pattern allreduce(std::size_t nbyte) const;

  // In these, all lanes do so side by side. `nbyte` is the size class of a block.
  Ref<ListedGMI> allgather(Ownership ownership, std::size_t nbyte) const;
  Ref<ListedGMI> scatter(Ownership ownership, int root, std::size_t nbyte) const;
};

/// A scan in which one rank of each node talks to other nodes. The nodes must be ranges of ranks.
Pattern scan_by_nodes(const Hierarchy& ranks, bool exclusive);

}  // namespace sc::detail
