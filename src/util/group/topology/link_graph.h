// Ranks and the links between them, with their shortest paths.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace sc::detail {

class LinkGraph {
 public:
  using Link = std::pair<int, int>;

  /// Shortest paths from one rank, by the rank they lead to. Ties go to lower neighbours.
  struct Paths {
    std::vector<int> length;
    /// The second rank on the path, and the last but one; -1 for the start itself.
    std::vector<int> first_hop;
    std::vector<int> parent;
  };

  /// What is wrong with a link among `nproc` ranks.
  static std::optional<std::string> fault_in(Link link, int nproc);
  /// What keeps links that are each right from connecting the ranks.
  static std::optional<std::string> fault_in(const std::vector<Link>& links, int nproc);

  /// The links must have no fault.
  LinkGraph(int nproc, const std::vector<Link>& links);

  int nproc() const { return static_cast<int>(neighbours_.size()); }
  /// In rising order.
  const std::vector<int>& neighbours(int rank) const { return neighbours_[rank]; }
  int most_neighbours() const { return most_neighbours_; }
  bool is_tree() const { return nlink_ + 1 == neighbours_.size(); }
  /// The middle of a long path, from which few ranks are far; and that path's length.
  int centre() const { return centre_; }
  int span() const { return span_; }
  std::size_t hash() const;

  /// Takes time in proportion to the links, at most.
  Paths paths_from(int start) const;

 private:
  std::vector<std::vector<int>> neighbours_;
  std::size_t nlink_ = 0;
  int most_neighbours_ = 0;
  int centre_ = 0;
  int span_ = 0;
};

}  // namespace sc::detail
