// Applies the schedule checker to a topology.
#include <string>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include <util/group/errors.h>
#include <util/group/proof.h>
#include <util/group/topology/stand_in.h>

namespace sc {
namespace {

using detail::Placement;
using std::to_string;

/// Runs `action`, and makes of any error a TopologyError that says which topology and request it is
/// about.
template <class Action>
auto blaming(MachineTopology& topology, std::size_t nproc, const PatternRequest& request,
             Action action) {
  try {
    return action();
  } catch (const std::exception& error) {
    const CollectiveTraits& shape = traits(request.collective);
    throw TopologyError(std::string(topology.class_name()) + " is wrong for " + shape.name +
                        " on " + to_string(nproc) + " ranks" +
                        (shape.rooted ? " with root " + to_string(request.root) : "") + ": " +
                        error.what());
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

std::uint32_t fingerprint_of(const std::vector<Pattern>& patterns) {
  std::vector<int> words;
  const auto add = [&](BlockSet blocks, Place place) {
    words.insert(words.end(), {blocks.first, blocks.count, blocks.last(),
                               place.is_peer() ? place.rank() : -1 - place.buffer()});
  };
  for (const Pattern& pattern : patterns) {
    words.insert(words.end(), {pattern.nblock, static_cast<int>(pattern.steps.size())});
    for (const Step& step : pattern.steps) {
      for (const Step::Send& send : step.sends) add(send.blocks, Place::peer(send.target));
      for (const Step::Fold& fold : step.folds) {
        for (const Place operand : fold.operands) add(fold.blocks, operand);
      }
    }
  }
  return static_cast<std::uint32_t>(boost::hash_range(words.begin(), words.end()));
}

}  // namespace

std::uint64_t sample_fingerprint(MachineTopology& topology, std::span<const int> nodes) {
  std::size_t hash = 0;
  for (const Collective collective :
       {Collective::broadcast, Collective::reduce, Collective::allreduce}) {
    for (const int size_class : {0, 16, 30}) {
      try {
        boost::hash_combine(
            hash, fingerprint_of(all_patterns(topology, nodes,
                                              {collective, 0, std::size_t{1} << size_class})));
      } catch (const std::exception&) {
        boost::hash_combine(hash, 0);  // The call that needs this pattern will say what is wrong.
      }
    }
  }
  return hash;
}

std::vector<Pattern> proved_patterns(MachineTopology& topology, std::span<const int> nodes,
                                     const PatternRequest& request, OperandOrder order) {
  return blaming(topology, nodes.size(), request, [&] {
    std::vector<Pattern> patterns = all_patterns(topology, nodes, request);
    const int width = prove(patterns, request.collective, request.root, order);
    const std::uint32_t fingerprint = topology.needs_proof() ? fingerprint_of(patterns) : 0;
    for (Pattern& pattern : patterns) {
      if (topology.needs_proof()) {
        pattern.width = width;
        pattern.fingerprint = fingerprint;
      }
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
                   std::span<const int> roots, OperandOrder order) {
  int nproof = 0;
  for (int index = static_cast<int>(Collective::broadcast); index < ncollective; ++index) {
    const auto collective = static_cast<Collective>(index);
    const int no_root[] = {0};
    for (const int size_class : distinct_size_classes(topology, nodes, collective)) {
      for (const int root : traits(collective).rooted ? roots : no_root) {
        proved_patterns(topology, nodes, {collective, root, std::size_t{1} << size_class}, order);
        ++nproof;
      }
    }
  }
  return nproof;
}

}  // namespace sc
