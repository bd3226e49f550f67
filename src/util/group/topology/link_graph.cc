#include <util/group/topology/link_graph.h>

#include <algorithm>

#include <boost/container_hash/hash.hpp>
#include <boost/pending/disjoint_sets.hpp>

namespace sc::detail {
namespace {

using std::to_string;

int farthest(const LinkGraph::Paths& paths) {
  return static_cast<int>(std::ranges::max_element(paths.length) - paths.length.begin());
}

}  // namespace

std::optional<std::string> LinkGraph::fault_in(Link link, int nproc) {
  for (const int rank : {link.first, link.second}) {
    if (rank < 0 || rank >= nproc) {
      return "a link names rank " + to_string(rank) + ", but the ranks are 0 to " +
             to_string(nproc - 1);
    }
  }
  if (link.first == link.second) return "a link joins rank " + to_string(link.first) + " to itself";
  return std::nullopt;
}

std::optional<std::string> LinkGraph::fault_in(const std::vector<Link>& links, int nproc) {
  // Asked first, so that a mistyped rank count allocates nothing.
  if (std::ssize(links) < nproc - 1) {
    return "the graph is not connected: " + to_string(nproc) + " ranks need at least " +
           to_string(nproc - 1) + " links, not " + to_string(links.size());
  }
  boost::disjoint_sets_with_storage<> parts(nproc);
  for (const auto& [a, b] : links) parts.union_set(a, b);
  for (int rank = 1; rank < nproc; ++rank) {
    if (parts.find_set(rank) != parts.find_set(0)) {
      return "the graph is not connected: no links lead from rank 0 to rank " + to_string(rank);
    }
  }
  return std::nullopt;
}

LinkGraph::LinkGraph(int nproc, const std::vector<Link>& links) : neighbours_(nproc) {
  for (const auto& [a, b] : links) {
    neighbours_[a].push_back(b);
    neighbours_[b].push_back(a);
  }
  for (std::vector<int>& ranks : neighbours_) {
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    nlink_ += ranks.size();
    most_neighbours_ = std::max(most_neighbours_, static_cast<int>(ranks.size()));
  }
  nlink_ /= 2;
  const Paths across = paths_from(farthest(paths_from(0)));
  centre_ = farthest(across);
  span_ = across.length[centre_];
  for (int hop = 0; hop < span_ / 2; ++hop) centre_ = across.parent[centre_];
}

std::size_t LinkGraph::hash() const {
  std::size_t hash = 0;
  for (const std::vector<int>& ranks : neighbours_) {
    boost::hash_combine(hash, boost::hash_range(ranks.begin(), ranks.end()));
  }
  return hash;
}

LinkGraph::Paths LinkGraph::paths_from(int start) const {
  const std::vector<int> none(nproc(), -1);
  Paths paths{none, none, none};
  paths.length[start] = 0;
  std::vector<int> reached{start};
  // Stopping once all are reached spares a dense graph most of its links.
  for (std::size_t i = 0; reached.size() < neighbours_.size(); ++i) {
    const int here = reached[i];
    for (const int next : neighbours_[here]) {
      if (paths.length[next] >= 0) continue;
      paths.length[next] = paths.length[here] + 1;
      paths.first_hop[next] = here == start ? next : paths.first_hop[here];
      paths.parent[next] = here;
      reached.push_back(next);
    }
  }
  return paths;
}

}  // namespace sc::detail
