#include <util/group/graph.h>

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include <util/group/direct.h>
#include <util/group/message.h>
#include <util/group/topology/compose.h>
#include <util/group/topology/costs.h>
#include <util/group/topology/link_graph.h>
#include <util/group/walks.h>

namespace sc {
namespace {

using namespace detail;
using std::to_string;

ClassDesc GraphTopology_cd(
    typeid(GraphTopology), "GraphTopology", 1, "public MachineTopology",
    ClassDoc{"Ranks talk over the links that the input lists, along shortest paths.",
             {{"n", "", "The number of ranks; it must be given."},
              {"links", "[]", "Pairs of ranks, such as [ [0 1] [1 2] ]; each goes both ways."}}},
    nullptr, create<GraphTopology>);

/// An allreduce uses all links, rather than a tree's, once each rank's block is this long.
constexpr std::size_t least_bytes_a_block = 8 << 10;

int most_peers_a_step(const LinkGraph& graph) {
  return std::clamp(graph.most_neighbours(), 1, direct_wave);
}

/// In which wave `rank` serves its neighbour.
int wave_of(const LinkGraph& graph, int rank, int neighbour) {
  const std::vector<int>& all = graph.neighbours(rank);
  return static_cast<int>(std::ranges::lower_bound(all, neighbour) - all.begin()) / direct_wave;
}

Ref<ListedGMI> shortest_path_tree(const LinkGraph& graph, int me, int root) {
  const std::vector<int> parent = graph.paths_from(root).parent;
  Ref<ListedGMI> tree = new ListedGMI(graph.nproc(), me, root, 1);
  tree->set_algorithm("tree of shortest paths");
  tree->widen(most_peers_a_step(graph));
  if (me != root) tree->add_step({}, {{parent[me], {BlockSet{}}}});
  std::vector<ListedGMI::Message> wave;
  for (const int neighbour : graph.neighbours(me)) {
    if (parent[neighbour] == me) wave.push_back({neighbour, {BlockSet{}}});
    if (wave.size() == direct_wave) tree->add_step(std::exchange(wave, {}), {});
  }
  tree->add_step(wave, {});
  return tree;
}

/// In round `d`, a rank gets each block whose owner is `d` links away from its first hop to that
/// owner. So it needs only the paths from itself and from its neighbours.
Ref<ListedGMI> shortest_path_allgather(const LinkGraph& graph, int me) {
  // The blocks that a link carries in a round, if they are spread evenly. All ranks must declare
  // one width without knowing each other's paths, so no message is longer.
  const int longest =
      (graph.nproc() - 1) / most_peers_a_step(graph) / std::max(1, graph.span()) + 1;
  struct Messages {
    std::vector<ListedGMI::Message> sends;
    std::vector<ListedGMI::Message> recvs;
  };
  // By round and by the waves of both ends: an order on which all ranks agree.
  std::map<std::tuple<int, int, int>, Messages> steps;
  const auto add_link = [&](int from, int to, const LinkGraph::Paths& paths_of_target) {
    std::map<int, std::vector<int>> rounds;
    for (int owner = 0; owner < graph.nproc(); ++owner) {
      if (paths_of_target.first_hop[owner] == from)
        rounds[paths_of_target.length[owner]].push_back(owner);
    }
    for (const auto& [round, blocks] : rounds) {
      Messages& step = steps[{round, wave_of(graph, from, to), wave_of(graph, to, from)}];
      (from == me ? step.sends : step.recvs)
          .push_back({from == me ? to : from, sets_of(blocks, longest)});
    }
  };
  const LinkGraph::Paths own_paths = graph.paths_from(me);
  for (const int neighbour : graph.neighbours(me)) {
    add_link(neighbour, me, own_paths);
    add_link(me, neighbour, graph.paths_from(neighbour));
  }

  Ref<ListedGMI> allgather = new ListedGMI(graph.nproc(), me, 0, graph.nproc());
  allgather->set_algorithm("shortest paths");
  allgather->widen(longest * most_peers_a_step(graph));
  for (const auto& [when, step] : steps) allgather->add_step(step.sends, step.recvs);
  return allgather;
}

std::vector<GraphTopology::Link> read_links(KeyVal& keyval, int nproc) {
  const std::vector<std::string> keys = keyval.children("links");
  if (keyval.is_dangling("links") || (keys.empty() && !keyval.stringvalue("links").empty())) {
    keyval.reject("links", "write a list of pairs of ranks: links = [ [0 1] [1 2] ]");
  }
  std::vector<GraphTopology::Link> links;
  for (const std::string& child : keys) {
    const std::string key = "links:" + child;
    if (keyval.children(key) != std::vector<std::string>{"0", "1"}) {
      keyval.reject(key, "a link is a pair of ranks, such as [0 1]");
    }
    links.push_back({keyval.get<int>(key + ":0"), keyval.get<int>(key + ":1")});
    if (const auto fault = LinkGraph::fault_in(links.back(), nproc)) keyval.reject(key, *fault);
  }
  if (const auto fault = LinkGraph::fault_in(links, nproc)) keyval.reject("links", *fault);
  return links;
}

}  // namespace

GraphTopology::GraphTopology(int nproc, const std::vector<Link>& links)
    : MachineTopology(typeid(GraphTopology)) {
  const auto refuse = [](const std::optional<std::string>& fault) {
    if (fault) throw InputError("GraphTopology: " + *fault);
  };
  if (nproc < 1) refuse("a graph needs at least one rank");
  for (const Link& link : links) refuse(LinkGraph::fault_in(link, nproc));
  refuse(LinkGraph::fault_in(links, nproc));
  graph_ = std::make_shared<LinkGraph>(nproc, links);
}

GraphTopology::GraphTopology(const Ref<KeyVal>& keyval) : MachineTopology(typeid(GraphTopology)) {
  const int nproc = keyval->get<int>("n");
  if (nproc < 1) keyval->reject("n", "a graph needs at least one rank");
  graph_ = std::make_shared<LinkGraph>(nproc, read_links(*keyval, nproc));
}

std::string GraphTopology::description() const {
  return MachineTopology::description() + "(n " + to_string(graph_->nproc()) + ", hash of links " +
         to_string(graph_->hash()) + ")";
}

const LinkGraph& GraphTopology::graph_for(const MessageGrp& grp) const {
  if (grp.n() != graph_->nproc()) {
    throw InputError("GraphTopology has n = " + to_string(graph_->nproc()) + ", but is used for " +
                     to_string(grp.n()) + " ranks");
  }
  return *graph_;
}

Ref<GlobalMsgIter> GraphTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  return shortest_path_tree(graph_for(*grp), grp->me(), target);
}

Pattern GraphTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  const LinkGraph& graph = graph_for(*grp);
  const int me = grp->me();
  switch (request.collective) {
    case Collective::allreduce:
      if (cutting_pays(request, graph.nproc()).yes && !graph.is_tree() &&
          request.nbyte / graph.nproc() >= least_bytes_a_block) {
        return allreduce_along(*shortest_path_allgather(graph, me))
            .because("at least 8 KiB a rank, on a graph with cycles");
      }
      return allreduce_along(*shortest_path_tree(graph, me, graph.centre()));
    case Collective::allgather: return allgather_along(*shortest_path_allgather(graph, me));
    case Collective::reduce_scatter:
      return reduce_scatter_along(*shortest_path_allgather(graph, me));
    default: return MachineTopology::pattern(grp, request);
  }
}

}  // namespace sc
