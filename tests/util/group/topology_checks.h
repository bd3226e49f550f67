// What the tests of topologies share.
#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include <util/group/group_checks.h>
#include <util/group/proof.h>
#include <util/group/schedule/rounds.h>

namespace sc::test {

using detail::rounds_of;

/// 0 to `n - 1`: all roots, or a node for each rank.
inline std::vector<int> first_numbers(int n) {
  std::vector<int> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// The topology that the text of an unnamed object describes.
inline Ref<MachineTopology> topology_from(const std::string& text) {
  const Ref<ParsedKeyVal> keyval = new ParsedKeyVal;
  keyval->parse_string(text, "test.in");
  return keyval->object<MachineTopology>();
}

/// Proves every collective and size class, for each of `roots`.
inline void assert_all_proved(MachineTopology& topology, const std::vector<int>& nodes,
                              const std::vector<int>& roots,
                              OperandOrder order = OperandOrder::any) {
  // Four collectives have a root, and six have none.
  CPPUNIT_ASSERT(prove_topology(topology, nodes, roots, order) >= 4 * std::ssize(roots) + 6);
}

/// Calls `visit(sender, target, nblock)` for every message.
template <class Visit>
void for_each_message(const std::vector<Pattern>& patterns, Visit visit) {
  for (int rank = 0; rank < std::ssize(patterns); ++rank) {
    for (const Step& step : patterns[rank].steps) {
      for (const Step::Send& send : step.sends) visit(rank, send.target, send.blocks.count);
    }
  }
}

/// Runs every collective on short and long vectors, with rank `r` on `nodes[r]`.
inline void assert_runs_right(const Ref<MachineTopology>& topology, const std::vector<int>& nodes) {
  GroupOptions options;
  options.topology = topology;
  options.timeout = 120;
  on_unbuffered_transport(nodes, options, [](MessageGrp& grp) {
    check_collectives(grp, 0, {0}, false);
    check_collectives(grp, 3, all_ranks(grp), false);
    check_collectives(grp, 4099, {grp.n() / 2}, true);
    check_collectives(grp, 40001, {grp.n() - 1}, false);
  });
}

}  // namespace sc::test
