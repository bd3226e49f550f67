// Applies the schedule checker to a topology.
#include <string>
#include <utility>

#include <util/group/errors.h>
#include <util/group/proof.h>
#include <util/group/topology/stand_in.h>

namespace sc {
namespace {

using detail::Placement;
using std::to_string;

/// Runs `action`, and adds to a TopologyError which topology and request it is about.
template <class Action>
auto blaming(MachineTopology& topology, std::size_t nproc, const PatternRequest& request,
             Action action) {
  try {
    return action();
  } catch (const TopologyError& error) {
    const CollectiveTraits& shape = traits(request.collective);
    throw TopologyError(std::string(topology.class_name()) + " is wrong for " + shape.name +
                        " on " + to_string(nproc) + " ranks" +
                        (shape.rooted ? " with root " + to_string(request.root) : "") + ": " +
                        error.description());
  }
}

std::vector<Pattern> all_patterns(MachineTopology& topology, std::span<const int> nodes,
                                  const PatternRequest& request) {
  const auto placement = std::make_shared<Placement>(Placement::from_keys(nodes));
  std::vector<Pattern> patterns(nodes.size());
  for (int rank = 0; rank < placement->nproc(); ++rank) {
    patterns[rank] = detail::pattern_of_rank(topology, placement, rank, request);
  }
  return patterns;
}

}  // namespace

std::vector<Pattern> proved_patterns(MachineTopology& topology, std::span<const int> nodes,
                                     const PatternRequest& request) {
  return blaming(topology, nodes.size(), request, [&] {
    std::vector<Pattern> patterns = all_patterns(topology, nodes, request);
    const int width = prove(patterns, request.collective, request.root);
    for (Pattern& pattern : patterns) {
      if (topology.needs_proof()) pattern.width = width;
      // A built-in pattern runs unproved, on the width that it declares.
      if (pattern.width < width || pattern.width != patterns[0].width) {
        throw TopologyError("a rank declares the width " + to_string(pattern.width) +
                            " and rank 0 " + to_string(patterns[0].width) + "; the steps need " +
                            to_string(width));
      }
    }
    return patterns;
  });
}

std::vector<int> distinct_size_classes(MachineTopology& topology, std::span<const int> nodes,
                                       Collective collective) {
  std::vector<int> classes;
  std::vector<Pattern> previous;
  for (int size_class = 0; size_class <= largest_size_class; ++size_class) {
    const PatternRequest request{collective, 0, std::size_t{1} << size_class};
    std::vector<Pattern> current = blaming(topology, nodes.size(), request,
                                           [&] { return all_patterns(topology, nodes, request); });
    if (current != previous) classes.push_back(size_class);
    previous = std::move(current);
  }
  return classes;
}

int prove_topology(MachineTopology& topology, std::span<const int> nodes,
                   std::span<const int> roots) {
  int nproof = 0;
  for (int index = static_cast<int>(Collective::broadcast); index < ncollective; ++index) {
    const auto collective = static_cast<Collective>(index);
    const int no_root[] = {0};
    for (const int size_class : distinct_size_classes(topology, nodes, collective)) {
      for (const int root : traits(collective).rooted ? roots : no_root) {
        proved_patterns(topology, nodes, {collective, root, std::size_t{1} << size_class});
        ++nproof;
      }
    }
  }
  return nproof;
}

}  // namespace sc
