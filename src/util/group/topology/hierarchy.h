// A group seen as nodes, and the subgroups that a hierarchical pattern runs on.
#pragma once

#include <memory>
#include <vector>

#include <util/group/runtime/placement.h>
#include <util/group/topology.h>

namespace sc::detail {

/// Some ranks of a group, which a topology sees numbered from 0.
struct Subgroup {
  std::vector<int> ranks;
  std::shared_ptr<const Placement> placement;

  int size() const { return static_cast<int>(ranks.size()); }
  /// These throw TopologyError if a user's topology names a rank or block that does not exist.
  Pattern pattern(MachineTopology& topology, int index, const PatternRequest& request) const;
  /// A broadcast along the topology's tree.
  Pattern tree(MachineTopology& topology, int index, int root) const;
};

/// Lane `l` is the `l`-th rank of each node. A node with too few ranks has them take turns in
/// serving the further lanes. Construction takes time in proportion to the rank count.
class Hierarchy {
 public:
  /// As in HierarchicalTopology.
  Hierarchy(const MessageGrp& grp, int group_size);

  int me() const { return me_; }
  int nproc() const { return static_cast<int>(node_of_.size()); }
  int nnode() const { return static_cast<int>(members_.size()); }
  int nlane() const { return nlane_; }
  int node_of(int rank) const { return node_of_[rank]; }
  /// Its place among the ranks of its node.
  int index_of(int rank) const { return index_of_[rank]; }
  const std::vector<int>& members(int node) const { return members_[node]; }
  bool nodes_are_ranges() const;

  Subgroup node(int node) const;
  /// One node of each kind that a topology can tell apart. All ranks must declare the same width,
  /// so each asks about all kinds.
  std::vector<Subgroup> kinds_of_node() const;
  /// Who serves the lane on each node.
  Subgroup lane(int lane) const;
  /// Lane 0, but with `root` for its node.
  Subgroup leaders(int root) const;

 private:
  const MessageGrp& grp_;
  int me_;
  int nlane_ = 0;
  std::vector<int> node_of_;
  std::vector<int> index_of_;
  std::vector<std::vector<int>> members_;
  std::shared_ptr<const Placement> apart_;
};

}  // namespace sc::detail
