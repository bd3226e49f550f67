// Compositions of topologies on all kinds of placement.
#include <random>
#include <set>

#include <util/group/autotopology.h>
#include <util/group/circulant.h>
#include <util/group/hierarchical.h>
#include <util/group/scripted_tree.h>
#include <util/group/topology/stand_in.h>
#include <util/group/topology_checks.h>

namespace sc::test {
namespace {

using Nodes = std::vector<int>;

Nodes in_blocks(int nproc, int a_node) {
  Nodes nodes = first_numbers(nproc);
  for (int& node : nodes) node /= a_node;
  return nodes;
}

Nodes round_robin(int nproc, int nnode) {
  Nodes nodes = first_numbers(nproc);
  for (int& node : nodes) node %= nnode;
  return nodes;
}

const std::vector<Nodes> awkward_placements = {{0},
                                               {0, 0, 0},
                                               {0, 1, 2},
                                               {0, 1, 1},
                                               {0, 0, 0, 0, 0, 1},
                                               in_blocks(6, 2),
                                               in_blocks(8, 4),
                                               in_blocks(11, 3),
                                               round_robin(7, 2),
                                               round_robin(10, 5),
                                               {0, 1, 2, 2, 0, 2, 2, 3, 1, 2}};

Ref<MachineTopology> composed(const std::string& within, const std::string& between) {
  return topology_from("<HierarchicalTopology>:(within" + within + " between" + between + ")");
}

/// How many times the data crosses between nodes, and how many ranks send any of it across.
std::pair<double, int> crossings(const Nodes& nodes, const PatternRequest& request) {
  AutoTopology topology;
  const std::vector<Pattern> patterns = proved_patterns(topology, nodes, request);
  double nblock = 0;
  std::set<int> senders;
  for_each_message(patterns, [&](int sender, int target, int count) {
    if (nodes[sender] == nodes[target]) return;
    nblock += count;
    senders.insert(sender);
  });
  return {nblock / patterns[0].nblock, static_cast<int>(senders.size())};
}

class HierarchicalTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(HierarchicalTest);
  CPPUNIT_TEST(every_placement_of_up_to_6_ranks);
  CPPUNIT_TEST(larger_and_random_placements);
  CPPUNIT_TEST(any_topology_at_either_level);
  CPPUNIT_TEST(random_patterns_at_both_levels);
  CPPUNIT_TEST(data_crosses_as_little_as_it_can);
  CPPUNIT_TEST(only_users_parts_need_proof);
  CPPUNIT_TEST(a_wrong_part_is_named);
  CPPUNIT_TEST(a_large_machine_needs_few_steps);
  CPPUNIT_TEST(every_collective_runs_right);
  CPPUNIT_TEST_SUITE_END();

  void every_placement_of_up_to_6_ranks() {
    AutoTopology topology;
    std::vector<Nodes> placements{{0}};
    for (std::size_t i = 0; i < placements.size(); ++i) {
      const Nodes nodes = placements[i];
      assert_all_proved(topology, nodes, first_numbers(static_cast<int>(nodes.size())));
      for (int node = 0; nodes.size() < 6 && node <= std::ranges::max(nodes) + 1; ++node) {
        placements.emplace_back(nodes).push_back(node);
      }
    }
    CPPUNIT_ASSERT_EQUAL(std::size_t{1 + 2 + 5 + 15 + 52 + 203}, placements.size());
  }

  void larger_and_random_placements() {
    HierarchicalTopology topology;
    std::vector<Nodes> placements = {in_blocks(48, 16), in_blocks(37, 12), round_robin(45, 7),
                                     in_blocks(70, 67)};
    std::mt19937 random(1);
    for (int i = 0; i < 12; ++i) {
      for (int& node : placements.emplace_back(8 + 2 * i))
        node = static_cast<int>(random() % (2 + i));
    }
    for (const Nodes& nodes : placements) {
      const int nproc = static_cast<int>(nodes.size());
      assert_all_proved(topology, nodes, {0, nproc / 2, nproc - 1});
    }
  }

  void any_topology_at_either_level() {
    const std::vector<std::string> parts = {"<HypercubeTopology>:()",
                                            "<RingTopology>:()",
                                            "<CirculantTopology>:()",
                                            "<RankOrderTopology>:()",
                                            "<TernaryTopology>:()",
                                            "<RelayTopology>:()",
                                            "<HierarchicalTopology>:(group_size = 2)"};
    for (std::size_t i = 0; i < parts.size(); ++i) {
      for (const std::size_t j : {i, (i + 3) % parts.size()}) {
        const Ref<MachineTopology> topology = composed(parts[i], parts[j]);
        for (const Nodes& nodes : awkward_placements) {
          assert_all_proved(*topology, nodes, first_numbers(static_cast<int>(nodes.size())));
        }
      }
    }
    const std::string path = "<GraphTopology>:(n = 3 links = [[0 2] [2 1]])";
    assert_all_proved(*composed(path, path), round_robin(9, 3), first_numbers(9));
    HierarchicalTopology racks({}, new CirculantTopology, 5);
    assert_all_proved(racks, in_blocks(17, 3), first_numbers(17));
  }

  void random_patterns_at_both_levels() {
    for (unsigned seed = 0; seed < awkward_placements.size(); ++seed) {
      HierarchicalTopology topology(random_topology(seed), random_topology(seed + 100));
      const Nodes& nodes = awkward_placements[seed];
      assert_all_proved(topology, nodes, {static_cast<int>(nodes.size()) - 1});
    }
  }

  void data_crosses_as_little_as_it_can() {
    for (const Nodes& nodes :
         {in_blocks(12, 4), round_robin(12, 3), in_blocks(11, 4), in_blocks(9, 4)}) {
      const int nproc = static_cast<int>(nodes.size());
      // Each of the two other nodes must get the data once, and give its own once.
      for (const std::size_t nbyte : {8, 64 << 10, 64 << 20}) {
        CPPUNIT_ASSERT_EQUAL(2.0, crossings(nodes, {Collective::broadcast, 5, nbyte}).first);
        CPPUNIT_ASSERT_EQUAL(2.0, crossings(nodes, {Collective::allgather, 0, nbyte}).first);
        CPPUNIT_ASSERT_EQUAL(2.0, crossings(nodes, {Collective::reduce_scatter, 0, nbyte}).first);
        if (nbyte == 8) continue;
        CPPUNIT_ASSERT(std::pair(4.0, nproc) ==
                       crossings(nodes, {Collective::allreduce, 0, nbyte}));
        CPPUNIT_ASSERT_EQUAL((nproc - 4.0) / nproc,
                             crossings(nodes, {Collective::gather, 5, nbyte}).first);
      }
      CPPUNIT_ASSERT_EQUAL(2.0, crossings(nodes, {Collective::reduce, 5, 8}).first);
      CPPUNIT_ASSERT_EQUAL(3, crossings(nodes, {Collective::allreduce, 0, 8}).second);
    }
    CPPUNIT_ASSERT_EQUAL(3.0, crossings(in_blocks(12, 4), {Collective::scan, 0, 8}).first);
  }

  void only_users_parts_need_proof() {
    const std::string ring = "<RingTopology>:()";
    const std::string users = "<RelayTopology>:()";
    CPPUNIT_ASSERT(!topology_from("<HierarchicalTopology>:()")->needs_proof());
    CPPUNIT_ASSERT(!composed(ring, ring)->needs_proof());
    CPPUNIT_ASSERT(composed(users, ring)->needs_proof() && composed(ring, users)->needs_proof());
    CPPUNIT_ASSERT(composed(ring, "<HierarchicalTopology>:(within" + users + ")")->needs_proof());
    CPPUNIT_ASSERT(composed(users, ring)->description() != composed(ring, users)->description());
    fails([] { topology_from("<HierarchicalTopology>:(group_size = -1)"); }, {"group_size"});
    fails([] { topology_from("<HierarchicalTopology>:(within = ring)"); }, {"within"});
  }

  void a_wrong_part_is_named() {
    struct Astray : MachineTopology {
      Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override {
        return new ScriptedGMI(grp->n(), grp->me(), target, {send_to(grp->n())});
      }
    };
    HierarchicalTopology topology({}, new Astray);
    fails<TopologyError>(
        [&] { proved_patterns(topology, in_blocks(6, 2), {Collective::broadcast}); },
        {"HierarchicalTopology is wrong", "Astray on 3 ranks", "sends to rank 3"});
  }

  void a_large_machine_needs_few_steps() {
    AutoTopology topology;
    for (const Nodes& nodes : {in_blocks(64 * 1000, 64), round_robin(64 * 1000, 1000)}) {
      const auto placement =
          std::make_shared<detail::Placement>(detail::Placement::from_keys(nodes));
      for (const std::size_t nbyte : {8, 1 << 30}) {
        for (const Collective collective :
             {Collective::allreduce, Collective::allgather, Collective::scatter}) {
          const Pattern pattern =
              detail::pattern_of_rank(topology, placement, 0, {collective, 0, nbyte});
          CPPUNIT_ASSERT(std::ssize(pattern.steps) <= 2L * (63 + 2 * 10));
        }
      }
    }
  }

  void every_collective_runs_right() {
    for (const Nodes& nodes : awkward_placements) assert_runs_right(new AutoTopology, nodes);
    assert_runs_right(composed("<CirculantTopology>:()", "<HypercubeTopology>:()"),
                      in_blocks(8, 3));
    assert_runs_right(composed("<TernaryTopology>:()", "<RelayTopology>:()"), round_robin(7, 3));
    on_threads(7,
               "topology<HierarchicalTopology>:(group_size = 4 "
               "within<HierarchicalTopology>:(group_size = 2))",
               [](MessageGrp& grp) {
                 for (const Count n : {2, 70001}) check_collectives(grp, n, {0, 5}, false);
               });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(HierarchicalTest);

}  // namespace
}  // namespace sc::test
