#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

#include <bin/commands.h>
#include <bin/input.h>
#include <bin/plan.h>
#include <util/group/messthread.h>
#include <util/group/proof.h>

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

/// Proves for ranks on one node, and for ranks on a node each.
int prove_for(MachineTopology& topology, int nproc) {
  std::vector<int> ranks(nproc);
  std::iota(ranks.begin(), ranks.end(), 0);
  const std::vector<int> roots =
      nproc <= most_ranks_for_every_root ? ranks : std::vector{0, nproc / 2, nproc - 1};
  return prove_topology(topology, std::vector<int>(nproc), roots) +
         prove_topology(topology, ranks, roots);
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
