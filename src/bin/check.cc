#include <algorithm>
#include <iostream>
#include <numeric>
#include <set>
#include <vector>

#include <bin/commands.h>
#include <bin/input.h>
#include <bin/plan.h>
#include <util/group/component/ranking.h>
#include <util/group/messthread.h>
#include <util/group/proof.h>
#include <util/group/runtime/placement.h>

namespace sc::command {
namespace {

/// A proof grows with the square of the rank count, or faster.
constexpr int most_ranks = 1024;
constexpr int most_ranks_for_every_root = 65;

/// The rank counts to prove. A launcher may start any number, so then a spread of them is taken.
std::vector<int> rank_counts(const Input& input, std::optional<int> asked) {
  if (asked && (*asked < 1 || *asked > most_ranks)) {
    throw InputError("--ranks must be from 1 to " + std::to_string(most_ranks));
  }
  const ClassDesc* group = &input.group_class();
  const bool is_local =
      group == class_desc<ThreadMessageGrp>() || group == class_desc<ProcMessageGrp>();
  const int own = is_local ? input.keyval().object<MessageGrp>(input.group_key())->n() : 0;
  if (asked || is_local) return {asked.value_or(own)};
  return {1, 2, 3, 4, 5, 6, 7, 8, 9, 16};
}

/// Three nodes of unequal size whose ranks are not consecutive: 0 1 0 2 0 1 and so on.
std::vector<int> mixed_nodes(int nproc) {
  std::vector<int> nodes(nproc);
  for (int rank = 1; rank < nproc; rank += 2) nodes[rank] = 1 + rank / 2 % 2;
  return nodes;
}

/// Proves for ranks on one node, on a node each, on two nodes in halves, and mixed.
int prove_for(MachineTopology& topology, int nproc) {
  std::vector<int> ranks(nproc);
  std::iota(ranks.begin(), ranks.end(), 0);
  const std::vector<int> roots =
      nproc <= most_ranks_for_every_root ? ranks : std::vector{0, nproc / 2, nproc - 1};
  const std::set<std::vector<int>> placements = {
      std::vector<int>(nproc), ranks, detail::Placement::in_blocks(nproc, std::min(nproc, 2)).nodes,
      mixed_nodes(nproc)};
  int nproof = 0;
  for (const std::vector<int>& nodes : placements) nproof += prove_topology(topology, nodes, roots);
  return nproof;
}

}  // namespace

void check(const std::string& file, std::optional<int> nproc) {
  const Input input(file);
  for (const ParsedKeyVal::Duplicate& duplicate : input.keyval().duplicates()) {
    std::cout << duplicate.ignored.str() << ": " << duplicate.key
              << " is ignored, because the value at " << duplicate.first.str() << " comes first\n";
  }
  const std::vector<int> counts = rank_counts(input, nproc);
  if (!Plan(input.keyval()).fits(counts.back())) Plan::reject_root(input.keyval(), counts.back());
  input.foreign_keys();
  const Ref<MachineTopology> topology = input.options().topology;
  detail::by_priority(detail::components_of(input.options().components, *topology));
  std::cout << input.group_class().name() << " with " << topology->class_name() << '\n';
  for (const int count : counts) {
    const int nproof = prove_for(*topology, count);
    std::cout << "  " << count << (count == 1 ? " rank: " : " ranks: ") << nproof
              << " schedules proved"
              << (count > most_ranks_for_every_root ? ", for the first, middle and last root" : "")
              << '\n'
              << std::flush;
  }
}

}  // namespace sc::command
