// The built-in patterns, proved rather than run.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <set>
#include <tuple>

#include <util/group/autotopology.h>
#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/group_checks.h>
#include <util/group/hcube.h>
#include <util/group/proof.h>
#include <util/group/ring.h>
#include <util/group/schedule.h>
#include <util/group/topology_checks.h>
#include <util/group/walks.h>

namespace sc::test {
namespace {

void assert_proved(const std::vector<Pattern>& patterns, Collective collective, int root) {
  const int width = prove(patterns, collective, root);
  for (const Pattern& pattern : patterns) {
    CPPUNIT_ASSERT_EQUAL(patterns[0].width, pattern.width);
    CPPUNIT_ASSERT(pattern.width >= width);
  }
}

class TopologyTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(TopologyTest);
  CPPUNIT_TEST(hypercube_matches_the_sc_toolkit);
  CPPUNIT_TEST(backwards_swaps_the_roles);
  CPPUNIT_TEST(every_pattern_for_1_to_65_ranks);
  CPPUNIT_TEST(direct_patterns_in_waves);
  CPPUNIT_TEST(classes_are_registered);
  CPPUNIT_TEST(block_sets_against_plain_sets);
  CPPUNIT_TEST(receive_combine_and_send_are_one_pass);
  CPPUNIT_TEST(a_million_ranks_need_few_passes);
  CPPUNIT_TEST_SUITE_END();

  void hypercube_matches_the_sc_toolkit() {
    const std::filesystem::path path = SCMSG_REFERENCE_DIR "/hypercube.tsv";
    if (!exists(path)) {
      std::cout << "skipped: there is no " << path << '\n';
      return;
    }
    using Row = std::tuple<int, int, int, int, int, std::string, int>;
    std::set<Row> expected;
    std::ifstream table(path);
    std::string heading;
    std::getline(table, heading);
    for (Row row; std::apply([&](auto&... cell) { return bool((table >> ... >> cell)); }, row);) {
      expected.insert(row);
    }
    std::set<Row> found;
    for (int nproc = 1; nproc <= 12; ++nproc) {
      for (int root = 0; root < nproc; ++root) {
        for (int me = 0; me < nproc; ++me) {
          HypercubeGMI iter(nproc, me, root);
          int step = 0;
          for (iter.forwards(); !iter.done(); iter.next(), ++step) {
            if (iter.send()) found.emplace(nproc, root, iter.n(), step, me, "send", iter.sendto());
            if (iter.recv())
              found.emplace(nproc, root, iter.n(), step, me, "recv", iter.recvfrom());
          }
        }
      }
    }
    CPPUNIT_ASSERT(!expected.empty() && found == expected);
  }

  void backwards_swaps_the_roles() {
    HypercubeGMI iter(8, 1);
    std::vector<int> senders;
    std::vector<int> targets;
    for (iter.backwards(); !iter.done(); iter.next()) {
      if (iter.recv()) senders.push_back(iter.recvfrom());
      if (iter.send()) targets.push_back(iter.sendto());
    }
    CPPUNIT_ASSERT(senders == std::vector({5, 3}) && targets == std::vector({0}));
  }

  void every_pattern_for_1_to_65_ranks() {
    AutoTopology automatic;
    HypercubeTopology hypercube;
    RingTopology ring;
    for (int nproc = 1; nproc <= 65; ++nproc) {
      const std::vector<int> ranks = first_numbers(nproc);
      const std::vector<int> one_node(nproc);
      // At least one proof for each root of four collectives, and one for each of the other six.
      const int least = 4 * nproc + 6;
      CPPUNIT_ASSERT(prove_topology(automatic, one_node, ranks) >= least);
      CPPUNIT_ASSERT(prove_topology(automatic, ranks, ranks) >= least);
      CPPUNIT_ASSERT(prove_topology(hypercube, one_node, ranks) >= least);
      CPPUNIT_ASSERT(prove_topology(ring, one_node, ranks) >= least);
    }
  }

  void direct_patterns_in_waves() {
    for (const int nproc : {66, 129, 130}) {
      const auto check = [&](Collective collective, auto pattern_of) {
        std::vector<Pattern> patterns(nproc);
        for (int me = 0; me < nproc; ++me) patterns[me] = pattern_of(me);
        assert_proved(patterns, collective, 7);
      };
      check(Collective::alltoall, [&](int me) { return pairwise_alltoall(nproc, me); });
      check(Collective::allreduce, [&](int me) { return allreduce_along(AllPairsGMI(nproc, me)); });
      check(Collective::reduce, [&](int me) { return reduce_along(DirectGMI(nproc, me, 7)); });
      check(Collective::gather,
            [&](int me) { return gather_along(DirectScatterGMI(nproc, me, 7)); });
    }
  }

  void classes_are_registered() {
    CPPUNIT_ASSERT(class_desc<HypercubeGMI>()->derives_from(class_desc<GlobalMsgIter>()));
    CPPUNIT_ASSERT_EQUAL(std::string("RingGMI"), std::string(RingGMI(2, 0).class_name()));
    for (const char* name : {"AutoTopology", "HypercubeTopology", "RingTopology"}) {
      const Ref<DescribedClass> made = ClassDesc::name_to_class_desc(name)->create();
      CPPUNIT_ASSERT(!dynamic_cast<MachineTopology&>(*made).needs_proof());
    }
    struct Derived : HypercubeTopology {};
    CPPUNIT_ASSERT(Derived().needs_proof());
  }

  void block_sets_against_plain_sets() {
    std::vector<std::pair<BlockSet, unsigned>> sets;
    for (int first = 0; first < 7; ++first) {
      for (int count = 1; count <= 5; ++count) {
        for (int stride = 1; stride <= 6; ++stride) {
          unsigned members = 0;
          for (int i = 0; i < count; ++i) members |= 1U << (first + i * stride);
          sets.emplace_back(BlockSet{first, count, stride}, members);
        }
      }
    }
    for (const auto& [a, a_members] : sets) {
      for (const auto& [b, b_members] : sets) {
        CPPUNIT_ASSERT_EQUAL((a_members & b_members) != 0, a.overlaps(b));
        CPPUNIT_ASSERT_EQUAL((a_members & b_members) == b_members, a.contains(b));
        CPPUNIT_ASSERT_EQUAL(a_members == b_members, a == b);
      }
    }
  }

  void receive_combine_and_send_are_one_pass() {
    // Send the peer's half; fold ours and answer in the same sweep; take the peer's answer.
    const Schedule schedule = compile(allreduce_along(AllPairsGMI(2, 0)), /*in_place=*/true);
    CPPUNIT_ASSERT_EQUAL(std::size_t{3}, schedule.passes.size());
    const Pass& fused = schedule.passes[1];
    CPPUNIT_ASSERT(fused.nsource == 2 && fused.nsink == 2);
    CPPUNIT_ASSERT(schedule.ports[1].writable && schedule.ports[fused.first_port + 3].replies);
    // A tree's inner rank receives once and stages once for all its children.
    const Schedule tree = compile(broadcast_along(HypercubeGMI(16, 1)), /*in_place=*/true);
    CPPUNIT_ASSERT(tree.passes.size() == 1 && tree.passes[0].ntarget == 3);
  }

  void a_million_ranks_need_few_passes() {
    const Pattern pattern =
        allreduce_along(HypercubeAllgatherGMI(1000003, 77, CubeOwners::cube_only));
    CPPUNIT_ASSERT(compile(pattern, /*in_place=*/true).passes.size() <= 4 * 20 + 4);
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(TopologyTest);

}  // namespace
}  // namespace sc::test
