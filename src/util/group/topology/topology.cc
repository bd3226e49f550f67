#include <util/group/topology.h>

#include <utility>

#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/message.h>
#include <util/group/topology/compose.h>
#include <util/group/walks.h>

namespace sc {
namespace {

ClassDesc GlobalMsgIter_cd(typeid(GlobalMsgIter), "GlobalMsgIter", 1, "public DescribedClass",
                           ClassDoc{"One rank's steps in spreading data over a group.", {}});
ClassDesc BlockMsgIter_cd(typeid(BlockMsgIter), "BlockMsgIter", 1, "public GlobalMsgIter",
                          ClassDoc{"Steps that move sets of blocks.", {}});
ClassDesc MachineTopology_cd(typeid(MachineTopology), "MachineTopology", 1, "public DescribedClass",
                             ClassDoc{"Says who sends which blocks to whom.", {}});

/// An allgather that knows only trees: each rank's block in turn goes down that rank's tree.
Ref<GlobalMsgIter> allgather_by_trees(MachineTopology& topology, const Ref<MessageGrp>& grp) {
  Ref<detail::ListedGMI> allgather = new detail::ListedGMI(grp->n(), grp->me(), 0, grp->n());
  allgather->set_algorithm("each rank's tree in turn");
  for (int owner = 0; owner < grp->n(); ++owner) {
    for (const Step& step : broadcast_along(*tree_of(topology, grp, owner)).steps) {
      std::vector<detail::ListedGMI::Message> sends;
      std::vector<detail::ListedGMI::Message> recvs;
      sends.reserve(step.sends.size());
      recvs.reserve(step.folds.size());
      for (const auto& send : step.sends) sends.push_back({send.target, {{owner}}});
      for (const auto& fold : step.folds) recvs.push_back({fold.operands[0].rank(), {{owner}}});
      allgather->add_step(sends, recvs);
    }
  }
  return allgather;
}

}  // namespace

GlobalMsgIter::Transfers GlobalMsgIter::fwdtransfers() {
  Transfers transfers;
  const BlockSet all{0, nblock_};
  if (fwdsend()) transfers.sends.push_back({fwdsendto(), all});
  if (fwdrecv()) transfers.recvs.push_back({fwdrecvfrom(), all});
  return transfers;
}

GlobalMsgIter::Transfers GlobalMsgIter::transfers() {
  Transfers transfers = fwdtransfers();
  if (!fwd_) std::swap(transfers.sends, transfers.recvs);
  return transfers;
}

int BlockMsgIter::fwdsend() { return !fwdtransfers().sends.empty(); }
int BlockMsgIter::fwdsendto() { return fwdsend() ? fwdtransfers().sends[0].peer : -1; }
int BlockMsgIter::fwdrecv() { return !fwdtransfers().recvs.empty(); }
int BlockMsgIter::fwdrecvfrom() { return fwdrecv() ? fwdtransfers().recvs[0].peer : -1; }

MachineTopology::MachineTopology(const Ref<KeyVal>&) {}

Pattern MachineTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  const int nproc = grp->n();
  const int me = grp->me();
  const int root = request.root;
  switch (request.collective) {
    case Collective::broadcast: return broadcast_along(*tree_of(*this, grp, root));
    case Collective::reduce: return reduce_along(*tree_of(*this, grp, root));
    case Collective::barrier:
    case Collective::allreduce: return allreduce_along(*tree_of(*this, grp, 0));
    case Collective::allgather: return allgather_along(*allgather_by_trees(*this, grp));
    case Collective::reduce_scatter: return reduce_scatter_along(*allgather_by_trees(*this, grp));
    case Collective::gather: return gather_along(DirectScatterGMI(nproc, me, root));
    case Collective::scatter: return scatter_along(DirectScatterGMI(nproc, me, root));
    case Collective::scan: return doubling_scan(nproc, me);
    case Collective::exclusive_scan: return doubling_exclusive_scan(nproc, me);
    case Collective::alltoall: break;
  }
  return pairwise_alltoall(nproc, me);
}

}  // namespace sc
