#include <util/group/hierarchical.h>

#include <algorithm>
#include <bit>
#include <string>

#include <util/group/autotopology.h>
#include <util/group/message.h>
#include <util/group/ring.h>
#include <util/group/topology/costs.h>
#include <util/group/topology/two_levels.h>
#include <util/group/walks.h>

namespace sc {
namespace {

using namespace detail;

ClassDesc HierarchicalTopology_cd(
    typeid(HierarchicalTopology), "HierarchicalTopology", 1, "public MachineTopology",
    ClassDoc{
        "Joins one topology within each node to another between the nodes.",
        {{"within", "<AutoTopology>:()", "The MachineTopology among the ranks of a node."},
         {"between", "<AutoTopology>:()", "The MachineTopology among the nodes."},
         {"group_size", "0", "Consecutive ranks that count as a node; 0 for the real nodes."}}},
    create<HierarchicalTopology>, create<HierarchicalTopology>);

template <class Default>
Ref<MachineTopology> or_else(const Ref<MachineTopology>& given) {
  return given.null() ? Ref<MachineTopology>(new Default) : given;
}

/// A reduce or an allreduce: a long vector is cut into a block for each rank, and a short one goes
/// through the leaders.
Pattern reduction(const TwoLevels& levels, const PatternRequest& request) {
  const int nproc = levels.ranks.nproc();
  const std::size_t a_block = std::max<std::size_t>(1, std::bit_floor(request.nbyte / nproc));
  if (request.collective == Collective::reduce) {
    const auto [cut, why] = cutting_pays(request, nproc);
    return (cut ? reduce_along(*levels.allgather(Ownership::by_lane, a_block),
                               *levels.scatter(Ownership::by_lane, request.root, 1))
                : reduce_along(*levels.tree(request.root)))
        .because(why);
  }
  if (request.nbyte <= longest_short_vector)
    return levels.allreduce(request.nbyte).because("at most 32 KiB");
  const Ref<ListedGMI> allgather = levels.allgather(Ownership::by_lane, a_block);
  return allgather->width() <= most_blocks_a_step
             ? allreduce_along(*allgather).because("more than 32 KiB")
             : levels.allreduce(longest_short_vector).because("more than 4096 blocks a step");
}

}  // namespace

HierarchicalTopology::HierarchicalTopology(const Ref<MachineTopology>& within,
                                           const Ref<MachineTopology>& between, int group_size)
    : MachineTopology(typeid(HierarchicalTopology)),
      within_(or_else<AutoTopology>(within)),
      // All pairs would fill a step with the whole node's blocks, and leave each lane a sliver.
      within_for_long_(or_else<RingTopology>(within)),
      between_(or_else<AutoTopology>(between)),
      group_size_(group_size) {
  if (group_size < 0) {
    throw ProgrammingError("HierarchicalTopology: the group size " + std::to_string(group_size) +
                           " is negative");
  }
  if (within_->needs_proof() || between_->needs_proof()) proved_type_ = nullptr;
}

HierarchicalTopology::HierarchicalTopology(const Ref<KeyVal>& keyval)
    : HierarchicalTopology(keyval->object<MachineTopology>("within"),
                           keyval->object<MachineTopology>("between"),
                           keyval->get_bounded("group_size", 0, 0, INT32_MAX)) {}

std::vector<Ref<CollectiveComponent>> HierarchicalTopology::components() const {
  std::vector<Ref<CollectiveComponent>> all = within_->components();
  for (const Ref<CollectiveComponent>& component : between_->components()) {
    if (std::find(all.begin(), all.end(), component) == all.end()) all.push_back(component);
  }
  return all;
}

std::string HierarchicalTopology::description() const {
  return MachineTopology::description() + "(within " +
         (within_ == within_for_long_ ? within_->description() : "default") + ", between " +
         between_->description() + ", group_size " + std::to_string(group_size_) + ")";
}

Ref<GlobalMsgIter> HierarchicalTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  const Hierarchy ranks(*grp, group_size_);
  if (ranks.nnode() == 1) return within_->global_msg_iter(grp, target);
  if (ranks.nlane() == 1) return between_->global_msg_iter(grp, target);
  return TwoLevels{ranks, *within_, *within_for_long_, *between_}.tree(target);
}

Pattern HierarchicalTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  const Hierarchy ranks(*grp, group_size_);
  if (ranks.nnode() == 1) return within_->pattern(grp, request);
  if (ranks.nlane() == 1) return between_->pattern(grp, request);
  const TwoLevels levels{ranks, *within_, *within_for_long_, *between_};
  const auto [collective, root, nbyte] = request;
  switch (collective) {
    case Collective::broadcast: return levels.broadcast(root, nbyte);
    case Collective::barrier:
    case Collective::reduce:
    case Collective::allreduce: return reduction(levels, request);
    case Collective::allgather:
      return allgather_along(*levels.allgather(Ownership::by_rank, nbyte));
    case Collective::reduce_scatter:
      return reduce_scatter_along(*levels.allgather(Ownership::by_rank, nbyte));
    case Collective::gather: return gather_along(*levels.scatter(Ownership::by_rank, root, nbyte));
    case Collective::scatter:
      return scatter_along(*levels.scatter(Ownership::by_rank, root, nbyte));
    case Collective::scan:
    case Collective::exclusive_scan:
      return ranks.nodes_are_ranges()
                 ? scan_by_nodes(ranks, collective == Collective::exclusive_scan)
                 : MachineTopology::pattern(grp, request).because("nodes are no ranges of ranks");
    case Collective::alltoall: break;  // Pairwise, each block crosses only once.
  }
  return MachineTopology::pattern(grp, request);
}

}  // namespace sc
