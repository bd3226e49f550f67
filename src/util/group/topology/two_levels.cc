#include <util/group/topology/two_levels.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/topology/costs.h>
#include <util/group/walks.h>

namespace sc::detail {
namespace {

using Shares = std::vector<std::vector<int>>;

std::string name_of(const std::string& within, const std::string& between) {
  return within + " within nodes, " + between + " between";
}

std::size_t size_class_of(std::size_t nbyte) {
  return std::bit_floor(std::clamp<std::size_t>(nbyte, 1, std::size_t{1} << largest_size_class));
}

/// The largest `width_of(subgroup)` among the nodes.
template <class WidthOf>
int widest(const Hierarchy& ranks, WidthOf width_of) {
  int width = 1;
  for (const Subgroup& node : ranks.kinds_of_node()) width = std::max(width, width_of(node));
  return width;
}

/// Spreads one block from `root`. `ask(topology, subgroup, index, root)` gives each level's steps.
template <class Ask>
Ref<ListedGMI> spread_by_leaders(const TwoLevels& levels, int root, Ask ask) {
  const Hierarchy& ranks = levels.ranks;
  const int me = ranks.me();
  const int my_node = ranks.node_of(me);
  const Subgroup leaders = ranks.leaders(root);
  const Subgroup node = ranks.node(my_node);
  const Pattern outer = ask(levels.between, leaders, my_node, ranks.node_of(root));
  const Pattern inner =
      ask(levels.within, node, ranks.index_of(me), ranks.index_of(leaders.ranks[my_node]));

  Ref<ListedGMI> iter = new ListedGMI(ranks.nproc(), me, root, 1);
  const Shares first_block{{0}};
  if (leaders.ranks[my_node] == me) iter->add_messages(outer, leaders.ranks, first_block);
  iter->add_messages(inner, node.ranks, first_block);
  iter->widen(outer.width);
  iter->widen(
      widest(ranks, [&](const Subgroup& any) { return ask(levels.within, any, 0, 0).width; }));
  iter->set_algorithm(name_of(inner.name, outer.name));
  return iter;
}

/// A block for each rank, grouped by lane.
class LaneBlocks {
 public:
  LaneBlocks(const Hierarchy& ranks, Ownership ownership) : ranks_(ranks), lanes_(ranks.nlane()) {
    for (int node = 0; node < ranks.nnode(); ++node) {
      for (const int rank : ranks.members(node))
        lanes_[ranks.index_of(rank)].push_back({node, rank});
    }
    if (ownership == Ownership::by_rank) return;
    int next = 0;
    for (std::vector<Owned>& lane : lanes_) {
      for (Owned& owned : lane) owned.block = next++;
    }
  }

  /// For each rank of a node of `size` ranks, the blocks of all the lanes that it serves.
  Shares within_node(int size) const {
    Shares shares(size);
    for (int lane = 0; lane < ranks_.nlane(); ++lane) {
      for (const Owned& owned : lanes_[lane]) shares[lane % size].push_back(owned.block);
    }
    for (std::vector<int>& share : shares) std::ranges::sort(share);
    return shares;
  }

  /// Runs `part`, a pattern between nodes, in each lane that this rank serves. All ranks take the
  /// lanes in rising order, so none waits for ever.
  void add_to(ListedGMI& iter, const Pattern& part) const {
    const int size = static_cast<int>(ranks_.members(ranks_.node_of(ranks_.me())).size());
    for (int lane = ranks_.index_of(ranks_.me()); lane < ranks_.nlane(); lane += size) {
      Shares shares(ranks_.nnode());
      for (const Owned& owned : lanes_[lane]) shares[owned.node] = {owned.block};
      iter.add_messages(part, ranks_.lane(lane).ranks, shares);
    }
  }

 private:
  struct Owned {
    int node;
    int block;
  };
  const Hierarchy& ranks_;
  std::vector<std::vector<Owned>> lanes_;
};

}  // namespace

Ref<ListedGMI> TwoLevels::tree(int root) const {
  return spread_by_leaders(
      *this, root, [](MachineTopology& topology, const Subgroup& subgroup, int index, int from) {
        return subgroup.tree(topology, index, from);
      });
}

Pattern TwoLevels::broadcast(int root, std::size_t nbyte) const {
  return broadcast_along(*spread_by_leaders(
      *this, root, [&](MachineTopology& topology, const Subgroup& subgroup, int index, int from) {
        return subgroup.pattern(topology, index, {Collective::broadcast, from, nbyte});
      }));
}

Pattern TwoLevels::allreduce(std::size_t nbyte) const {
  const int my_node = ranks.node_of(ranks.me());
  const int index = ranks.index_of(ranks.me());
  const Subgroup node = ranks.node(my_node);
  const Subgroup leaders = ranks.lane(0);
  const PatternRequest up{Collective::reduce, 0, nbyte};
  const PatternRequest down{Collective::broadcast, 0, nbyte};
  const Pattern inner = node.pattern(within, index, up);
  const Pattern outer = leaders.pattern(between, my_node, {Collective::allreduce, 0, nbyte});

  Pattern pattern = Pattern().named(name_of(inner.name, outer.name));
  const Place output = Place::output();
  append_part(pattern, inner, node.ranks, Place::input(), output);
  if (index == 0) append_part(pattern, outer, leaders.ranks, output, output);
  append_part(pattern, node.pattern(within, index, down), node.ranks, output, output);
  pattern.width = widest(ranks, [&](const Subgroup& any) {
    return std::max(
        {outer.width, any.pattern(within, 0, up).width, any.pattern(within, 0, down).width});
  });
  return pattern;
}

Ref<ListedGMI> TwoLevels::allgather(Ownership ownership, std::size_t nbyte) const {
  const int me = ranks.me();
  const LaneBlocks blocks(ranks, ownership);
  const PatternRequest request{Collective::allgather, 0, size_class_of(nbyte * ranks.nnode())};
  const bool is_long =
      request.nbyte >= least_bytes_a_ring_step || ranks.nproc() > most_blocks_a_step;
  MachineTopology& local = is_long ? within_for_long : within;
  const int width = widest(ranks, [&](const Subgroup& any) {
    // The first rank's share is the largest, and a rank alone moves nothing.
    const auto share = static_cast<int>(blocks.within_node(any.size())[0].size());
    return any.size() == 1 ? 1 : any.pattern(local, 0, request).width * share;
  });
  // Blocks move a slice at a time, so the topology between nodes chooses for a slice's length.
  const std::size_t slice = size_class_of(std::min(nbyte, bytes_a_step / width));
  const Subgroup node = ranks.node(ranks.node_of(me));
  const Pattern outer =
      ranks.lane(0).pattern(between, ranks.node_of(me), {Collective::allgather, 0, slice});
  const Pattern inner = node.pattern(local, ranks.index_of(me), request);

  Ref<ListedGMI> iter = new ListedGMI(ranks.nproc(), me, 0, ranks.nproc());
  blocks.add_to(*iter, outer);
  iter->add_messages(inner, node.ranks, blocks.within_node(node.size()));
  iter->widen(std::max(width, outer.width));
  iter->set_algorithm(name_of(inner.name, outer.name));
  return iter;
}

Ref<ListedGMI> TwoLevels::scatter(Ownership ownership, int root, std::size_t nbyte) const {
  const int me = ranks.me();
  const int home = ranks.node_of(root);
  const bool at_home = ranks.node_of(me) == home;
  const LaneBlocks blocks(ranks, ownership);
  const Subgroup node = ranks.node(home);
  const Pattern inner = node.pattern(
      within, ranks.index_of(at_home ? me : root),
      {Collective::scatter, ranks.index_of(root), size_class_of(nbyte * ranks.nnode())});
  const Pattern outer =
      ranks.lane(0).pattern(between, ranks.node_of(me), {Collective::scatter, home, nbyte});

  Ref<ListedGMI> iter = new ListedGMI(ranks.nproc(), me, root, ranks.nproc());
  if (at_home) iter->add_messages(inner, node.ranks, blocks.within_node(node.size()));
  blocks.add_to(*iter, outer);
  iter->widen(ranks.nproc());
  iter->set_algorithm(name_of(inner.name, outer.name));
  return iter;
}

// Each node scans by itself; the last ranks scan the nodes' totals; each node takes in the total of
// the nodes before it. An exclusive scan first shifts by a rank, and then leaves rank 0 out.
Pattern scan_by_nodes(const Hierarchy& ranks, bool exclusive) {
  const int me = ranks.me();
  const int first = exclusive ? 1 : 0;
  Pattern pattern = Pattern().named(name_of("recursive doubling", "recursive doubling"));
  if (exclusive) pattern.steps = {doubling_exclusive_scan(ranks.nproc(), me).steps[0]};
  if (me < first) return pattern;

  std::vector<int> node = ranks.members(ranks.node_of(me));
  if (node[0] < first) node.erase(node.begin());
  std::vector<int> lasts;
  for (int number = ranks.node_of(first); number < ranks.nnode(); ++number) {
    lasts.push_back(ranks.members(number).back());
  }
  const int size = static_cast<int>(node.size());
  const int nnode = static_cast<int>(lasts.size());
  const int position = ranks.node_of(me) - ranks.node_of(first);
  const Place sum = Place::output();
  const Place before = Place::scratch();
  append_part(pattern, doubling_scan(size, me - node[0]), node, exclusive ? sum : Place::input(),
              sum);
  if (me == node.back())
    append_part(pattern, doubling_exclusive_scan(nnode, position), lasts, sum, before);
  if (position > 0) {
    append_part(pattern, broadcast_along(DirectGMI(size, me - node[0], size - 1)), node, before,
                before);
    pattern.add_step().folds.push_back({{}, {before, sum}, sum});
  }
  return pattern;
}

}  // namespace sc::detail
