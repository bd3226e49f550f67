#include <util/group/ring.h>

#include <util/group/exchanges.h>
#include <util/group/message.h>
#include <util/group/topology/costs.h>
#include <util/group/walks.h>

namespace sc {
namespace {

ClassDesc RingGMI_cd(typeid(RingGMI), "RingGMI", 1, "public GlobalMsgIter",
                     ClassDoc{"A broadcast round the ring.", {}});
ClassDesc RingAllgatherGMI_cd(typeid(RingAllgatherGMI), "RingAllgatherGMI", 1,
                              "public BlockMsgIter", ClassDoc{"An allgather round the ring.", {}});
ClassDesc RingTopology_cd(
    typeid(RingTopology), "RingTopology", 1, "public MachineTopology",
    ClassDoc{"Ranks talk to their two neighbours: the least traffic, the most steps.", {}},
    create<RingTopology>, create<RingTopology>);

int behind(int nproc, int rank, int distance) { return (rank - distance + nproc) % nproc; }

}  // namespace

RingGMI::RingGMI(int nproc, int me, int root) : GlobalMsgIter(nproc, me, root) { n_ = nproc - 1; }

int RingGMI::fwdsend() { return behind(nproc_, me_, root_) == i_; }
int RingGMI::fwdsendto() { return (me_ + 1) % nproc_; }
int RingGMI::fwdrecv() { return behind(nproc_, me_, root_) == i_ + 1; }
int RingGMI::fwdrecvfrom() { return behind(nproc_, me_, 1); }

RingAllgatherGMI::RingAllgatherGMI(int nproc, int me) : BlockMsgIter(nproc, me) {
  n_ = nproc - 1;
  nblock_ = nproc;
}

GlobalMsgIter::Transfers RingAllgatherGMI::fwdtransfers() {
  return {{{(me_ + 1) % nproc_, {behind(nproc_, me_, i_)}}},
          {{behind(nproc_, me_, 1), {behind(nproc_, me_, i_ + 1)}}}};
}

RingTopology::RingTopology() : MachineTopology(typeid(RingTopology)) {}
RingTopology::RingTopology(const Ref<KeyVal>&) : RingTopology() {}

Ref<GlobalMsgIter> RingTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  return new RingGMI(grp->n(), grp->me(), target);
}

Pattern RingTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  const int nproc = grp->n();
  const int me = grp->me();
  switch (request.collective) {
    case Collective::allreduce:
      return nproc == 2 && request.nbyte <= detail::longest_short_vector
                 ? one_shot_allreduce(nproc, me).because("two ranks, at most 32 KiB")
                 : allreduce_along(RingAllgatherGMI(nproc, me));
    case Collective::allgather: return allgather_along(RingAllgatherGMI(nproc, me));
    case Collective::reduce_scatter: return reduce_scatter_along(RingAllgatherGMI(nproc, me));
    default: return MachineTopology::pattern(grp, request);
  }
}

}  // namespace sc
