// Machines described by their links.
#include <random>
#include <set>

#include <util/group/graph.h>
#include <util/group/schedule.h>
#include <util/group/topology/stand_in.h>
#include <util/group/topology_checks.h>

namespace sc::test {
namespace {

struct Graph {
  int nproc;
  std::vector<GraphTopology::Link> links = {};
};

Graph star(int nproc, int hub) {
  Graph graph{nproc};
  for (int rank = 0; rank < nproc; ++rank) {
    if (rank != hub) graph.links.emplace_back(hub, rank);
  }
  return graph;
}

/// With one row it is a ring.
Graph torus(int nrow, int ncolumn) {
  Graph graph{nrow * ncolumn};
  for (int rank = 0; rank < graph.nproc; ++rank) {
    graph.links.emplace_back(rank, rank - rank % ncolumn + (rank + 1) % ncolumn);
    if (nrow > 1) graph.links.emplace_back(rank, (rank + ncolumn) % graph.nproc);
  }
  return graph;
}

/// A random tree, and up to `nextra` links more.
Graph random_graph(int nproc, int nextra) {
  std::mt19937 random(nproc);
  Graph graph{nproc};
  std::vector<int> order = first_numbers(nproc);
  std::shuffle(order.begin(), order.end(), random);
  for (int i = 1; i < nproc + nextra; ++i) {
    const int later = i % nproc;
    if (later > 0) graph.links.emplace_back(order[later], order[random() % later]);
  }
  return graph;
}

void assert_proved_on_its_links(const Graph& graph, const std::vector<int>& roots) {
  GraphTopology topology(graph.nproc, graph.links);
  const std::vector<int> nodes(graph.nproc);
  const std::set<GraphTopology::Link> links(graph.links.begin(), graph.links.end());
  const auto check = [&](const PatternRequest& request) {
    for_each_message(proved_patterns(topology, nodes, request), [&](int sender, int target, int) {
      CPPUNIT_ASSERT(links.contains({sender, target}) || links.contains({target, sender}));
    });
  };
  for (const std::size_t nbyte : {8, 1 << 30}) {
    for (const Collective collective :
         {Collective::allreduce, Collective::allgather, Collective::reduce_scatter}) {
      check({collective, 0, nbyte});
    }
    for (const int root : roots) {
      check({Collective::broadcast, root, nbyte});
      check({Collective::reduce, root, nbyte});
    }
  }
}

class GraphTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(GraphTest);
  CPPUNIT_TEST(only_listed_links_are_used);
  CPPUNIT_TEST(ranks_with_more_links_than_a_step_has);
  CPPUNIT_TEST(paths_are_shortest);
  CPPUNIT_TEST(wrong_graphs_are_refused);
  CPPUNIT_TEST(thousands_of_ranks);
  CPPUNIT_TEST(every_collective_runs_right);
  CPPUNIT_TEST_SUITE_END();

  void only_listed_links_are_used() {
    for (int nproc = 1; nproc <= 24; ++nproc) {
      for (const int nextra : {0, 3, 4 * nproc}) {
        assert_proved_on_its_links(random_graph(nproc, nextra), first_numbers(nproc));
      }
    }
    for (const Graph& graph : {torus(1, 9), torus(4, 5), star(7, 3)}) {
      assert_proved_on_its_links(graph, first_numbers(graph.nproc));
      GraphTopology topology(graph.nproc, graph.links);
      assert_all_proved(topology, first_numbers(graph.nproc), first_numbers(graph.nproc));
    }
  }

  void ranks_with_more_links_than_a_step_has() {
    assert_proved_on_its_links(star(140, 70), {0, 70});
    assert_proved_on_its_links(random_graph(150, 20000), {149});
  }

  void paths_are_shortest() {
    const auto rounds = [](const Graph& graph, Collective collective) {
      GraphTopology topology(graph.nproc, graph.links);
      return rounds_of(proved_patterns(topology, std::vector<int>(graph.nproc), {collective}));
    };
    CPPUNIT_ASSERT_EQUAL(2 + 3, rounds(torus(5, 6), Collective::broadcast));
    CPPUNIT_ASSERT_EQUAL(6, rounds(torus(1, 13), Collective::allgather));
    CPPUNIT_ASSERT_EQUAL(2, rounds(star(9, 4), Collective::allreduce));
  }

  void wrong_graphs_are_refused() {
    const auto refused = [](const std::string& keywords, std::initializer_list<std::string> words) {
      fails([&] { topology_from("<GraphTopology>:(" + keywords + ")"); }, words);
    };
    refused("n = 3\nlinks = [[0 1]\n[1 3]]", {"test.in:3", "links:1", "names rank 3", "0 to 2"});
    refused("n = 2 links = [[-1 1]]", {"names rank -1"});
    refused("n = 2 links = [[0 1] [1 1]]", {"links:1", "joins rank 1 to itself"});
    refused("n = 4 links = [[0 1] [2 3] [1 0]]", {"not connected", "rank 0 to rank 2"});
    refused("n = 2000000000 links = [[0 1]]", {"not connected", "1999999999 links"});
    refused("n = 2", {"not connected"});
    refused("n = 3 links = [[0 1 2]]", {"links:0", "a pair of ranks"});
    refused("n = 2 links = [0 1]", {"links:0", "a pair of ranks"});
    refused("n = 2 links = ring", {"a list of pairs"});
    refused("n = 2 links = [[0 one]]", {"links:0:1", "one"});
    refused("n = 0", {"at least one rank"});
    refused("links = [[0 1]]", {"n"});
    fails([] { GraphTopology(2, {{0, 2}}); }, {"GraphTopology", "names rank 2"});
    fails([] { GraphTopology(3, {{0, 1}}); }, {"GraphTopology", "not connected"});
    fails(
        [] {
          on_threads(3, "topology<GraphTopology>:(n = 2 links = [[0 1]])",
                     [](MessageGrp& grp) { grp.sync(); });
        },
        {"n = 2", "3 ranks"});
  }

  void thousands_of_ranks() {
    const auto placement = std::make_shared<detail::Placement>(detail::Placement::one_node(3000));
    for (const Graph& graph :
         {torus(1, 3000), torus(50, 60), random_graph(3000, 9000), star(3000, 7)}) {
      GraphTopology topology(graph.nproc, graph.links);
      for (const Collective collective : {Collective::allgather, Collective::reduce_scatter}) {
        const Schedule schedule = compile(
            detail::pattern_of_rank(topology, placement, 7, {collective}), /*in_place=*/false);
        CPPUNIT_ASSERT(std::ssize(schedule.passes) <= 10L * graph.nproc &&
                       schedule.width <= graph.nproc + 64);
      }
    }
  }

  void every_collective_runs_right() {
    for (const Graph& graph :
         {Graph{1}, star(5, 2), torus(1, 5), torus(2, 3), random_graph(9, 4)}) {
      assert_runs_right(new GraphTopology(graph.nproc, graph.links), std::vector<int>(graph.nproc));
    }
    const Ref<MachineTopology> square =
        topology_from("<GraphTopology>:(n = 4 links = [[0 1] [1 3] [3 2] [2 0]])");
    CPPUNIT_ASSERT(!square->needs_proof());
    CPPUNIT_ASSERT_EQUAL(GraphTopology(4, torus(2, 2).links).description(), square->description());
    CPPUNIT_ASSERT(GraphTopology(4, torus(1, 4).links).description() != square->description());
    assert_runs_right(square, {0, 0, 1, 1});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(GraphTest);

}  // namespace
}  // namespace sc::test
