#include <util/group/topology/hierarchy.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <string>
#include <utility>

#include <util/group/errors.h>
#include <util/group/message.h>
#include <util/group/schedule/pattern_rules.h>
#include <util/group/topology/stand_in.h>
#include <util/group/walks.h>

namespace sc::detail {
namespace {

Pattern checked(Pattern pattern, const MachineTopology& topology, int nproc, int index,
                const PatternRequest& request) {
  try {
    if (topology.needs_proof())
      check_pattern(pattern, request.collective, nproc, index, request.root);
  } catch (const TopologyError& error) {
    throw TopologyError(std::string("in the ") + traits(request.collective).name + " of its " +
                        topology.class_name() + " on " + std::to_string(nproc) + " ranks, " +
                        error.what());
  }
  return pattern;
}

}  // namespace

Pattern Subgroup::pattern(MachineTopology& topology, int index,
                          const PatternRequest& request) const {
  return checked(pattern_of_rank(topology, placement, index, request), topology, size(), index,
                 request);
}

Pattern Subgroup::tree(MachineTopology& topology, int index, int root) const {
  return checked(broadcast_along(*tree_of(topology, stand_in(placement, index), root)), topology,
                 size(), index, {Collective::broadcast, root});
}

Hierarchy::Hierarchy(const MessageGrp& grp, int group_size)
    : grp_(grp), me_(grp.me()), node_of_(grp.n()), index_of_(grp.n()) {
  for (int rank = 0; rank < nproc(); ++rank) {
    const int node = node_of_[rank] = group_size > 0 ? rank / group_size : grp.node(rank);
    if (node == nnode()) members_.emplace_back();
    index_of_[rank] = static_cast<int>(members_[node].size());
    members_[node].push_back(rank);
    nlane_ = std::max(nlane_, index_of_[rank] + 1);
  }
  std::vector<int> nodes(nnode());
  std::iota(nodes.begin(), nodes.end(), 0);
  apart_ = std::make_shared<Placement>(Placement::from_keys(nodes));
}

bool Hierarchy::nodes_are_ranges() const { return std::ranges::is_sorted(node_of_); }

Subgroup Hierarchy::node(int node) const {
  std::vector<int> machines = members_[node];
  for (int& rank : machines) rank = grp_.node(rank);
  return {members_[node], std::make_shared<Placement>(Placement::from_keys(machines))};
}

std::vector<Subgroup> Hierarchy::kinds_of_node() const {
  std::vector<Subgroup> kinds;
  std::set<std::vector<int>> seen;
  for (int number = 0; number < nnode(); ++number) {
    Subgroup subgroup = node(number);
    if (seen.insert(subgroup.placement->nodes).second) kinds.push_back(std::move(subgroup));
  }
  return kinds;
}

Subgroup Hierarchy::lane(int lane) const {
  Subgroup servers{{}, apart_};
  for (const std::vector<int>& ranks : members_)
    servers.ranks.push_back(ranks[lane % ranks.size()]);
  return servers;
}

Subgroup Hierarchy::leaders(int root) const {
  Subgroup leaders = lane(0);
  leaders.ranks[node_of(root)] = root;
  return leaders;
}

}  // namespace sc::detail
