// Which node each rank of a group runs on.
#pragma once

#include <unordered_map>
#include <vector>

namespace sc::detail {

struct Placement {
  /// Ranks with equal `keys` share a node.
  template <class Keys>
  static Placement from_keys(const Keys& keys) {
    Placement placement;
    std::unordered_map<typename Keys::value_type, int> numbers;
    for (const auto& key : keys) {
      placement.nodes.push_back(numbers.try_emplace(key, numbers.size()).first->second);
    }
    placement.nnode = static_cast<int>(numbers.size());
    return placement;
  }
  static Placement one_node(int nproc) { return {std::vector<int>(nproc), 1}; }
  /// Consecutive ranks share a node, and the nodes' sizes differ by at most one.
  static Placement in_blocks(int nproc, int nnode) {
    Placement placement{std::vector<int>(nproc), nnode};
    for (int rank = 0; rank < nproc; ++rank) {
      placement.nodes[rank] = static_cast<int>(static_cast<long long>(rank) * nnode / nproc);
    }
    return placement;
  }

  int nproc() const { return static_cast<int>(nodes.size()); }
  /// In rising order, `rank` among them.
  std::vector<int> ranks_beside(int rank) const {
    std::vector<int> ranks;
    for (int other = 0; other < nproc(); ++other) {
      if (nodes[other] == nodes[rank]) ranks.push_back(other);
    }
    return ranks;
  }

  /// By rank. Nodes are numbered in the order of their lowest ranks.
  std::vector<int> nodes;
  int nnode = 0;
};

}  // namespace sc::detail
