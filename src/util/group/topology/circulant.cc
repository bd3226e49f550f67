#include <util/group/circulant.h>

#include <algorithm>

#include <util/group/exchanges.h>
#include <util/group/hcube.h>
#include <util/group/message.h>
#include <util/group/topology/bisection.h>
#include <util/group/topology/costs.h>
#include <util/group/walks.h>

namespace sc {
namespace {

using namespace detail;

ClassDesc CirculantGMI_cd(typeid(CirculantGMI), "CirculantGMI", 1, "public BlockMsgIter",
                          ClassDoc{"An allgather in ceil(log2 n) steps on a circulant graph.", {}});
ClassDesc BisectionScatterGMI_cd(typeid(BisectionScatterGMI), "BisectionScatterGMI", 1,
                                 "public BlockMsgIter",
                                 ClassDoc{"A scatter that halves ranges of ranks.", {}});
ClassDesc CirculantTopology_cd(
    typeid(CirculantTopology), "CirculantTopology", 1, "public MachineTopology",
    ClassDoc{"Ranks talk to those at halving distances: ceil(log2 n) steps for any n.", {}},
    create<CirculantTopology>, create<CirculantTopology>);

/// One round of the allgather. Each rank holds the `skip` blocks from its own on, round the ring,
/// and the first `length` of them, its *arc*, are due to the rank `skip` behind.
///
/// An arc that passes the last block is two BlockSets, a head and a tail, but a step has one
/// message for a peer. So the ranks with such arcs pair up, a long head with a short one. The first
/// holds both heads and sends them, and the second both tails. Each then sends `length` blocks,
/// give or take one, and the round stays one step.
class Round {
 public:
  Round(int nproc, int nhalving) : nproc_(nproc) {
    const int held_after = ((nproc - 1) >> nhalving) + 1;
    length_ = held_after / 2;
    skip_ = held_after - length_;
  }

  int target_of(int arc) const { return arc >= skip_ ? arc - skip_ : arc - skip_ + nproc_; }
  int arc_for(int rank) const {
    return rank < nproc_ - skip_ ? rank + skip_ : rank - nproc_ + skip_;
  }
  /// The rank itself if it has none. The heads of a pair add up to an odd length, so they differ.
  int partner_of(int rank) const {
    const int partners_head = (length_ | 1) - (nproc_ - rank);
    return partners_head > 0 ? nproc_ - partners_head : rank;
  }
  /// What `sender` sends of its own arc or its partner's; it may be nothing.
  BlockSet part(int sender, int arc) const {
    const int head = std::min(length_, nproc_ - arc);
    return sender <= partner_of(sender) ? BlockSet{arc, head} : BlockSet{0, length_ - head};
  }

 private:
  int nproc_;
  int length_;
  int skip_;
};

}  // namespace

CirculantGMI::CirculantGMI(int nproc, int me) : BlockMsgIter(nproc, me) {
  n_ = ceil_log2(nproc);
  nblock_ = nproc;
  width_ = nproc / 2 | 1;
}

GlobalMsgIter::Transfers CirculantGMI::fwdtransfers() {
  const Round round(nproc_, n_ - 1 - i_);
  Transfers transfers;
  const auto send = [&](int arc) {
    const BlockSet blocks = round.part(me_, arc);
    if (blocks.count > 0) transfers.sends.push_back({round.target_of(arc), blocks});
  };
  send(me_);
  if (round.partner_of(me_) != me_) send(round.partner_of(me_));

  const int arc = round.arc_for(me_);
  const auto receive = [&](int sender) {
    const BlockSet blocks = round.part(sender, arc);
    if (blocks.count > 0) transfers.recvs.push_back({sender, blocks});
  };
  receive(arc);
  if (round.partner_of(arc) != arc) receive(round.partner_of(arc));
  return transfers;
}

BisectionScatterGMI::BisectionScatterGMI(int nproc, int me, int root)
    : BlockMsgIter(nproc, me, root) {
  n_ = ceil_log2(nproc);
  nblock_ = width_ = nproc;
}

GlobalMsgIter::Transfers BisectionScatterGMI::fwdtransfers() {
  const RankRange range = range_after(i_, nproc_, me_);
  const int holder = range.contains(root_) ? root_ : range.begin;
  const RankRange given = range.half_without(holder);
  const BlockSet blocks{given.begin, given.size()};
  Transfers transfers;
  if (given.size() == 0) return transfers;
  if (me_ == holder) transfers.sends.push_back({given.begin, blocks});
  if (me_ == given.begin) transfers.recvs.push_back({holder, blocks});
  return transfers;
}

CirculantTopology::CirculantTopology() : MachineTopology(typeid(CirculantTopology)) {}
CirculantTopology::CirculantTopology(const Ref<KeyVal>&) : CirculantTopology() {}

Ref<GlobalMsgIter> CirculantTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  return new BinomialGMI(grp->n(), grp->me(), target);
}

Pattern CirculantTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  CirculantGMI allgather(grp->n(), grp->me());
  BisectionScatterGMI scatter(grp->n(), grp->me(), request.root);
  const auto [cut, why] = cutting_pays(request, grp->n());
  switch (request.collective) {
    case Collective::allreduce:
      return (cut ? allreduce_along(allgather) : bisection_allreduce(grp->n(), grp->me()))
          .because(why);
    case Collective::reduce:
      return (cut ? reduce_along(allgather, scatter) : MachineTopology::pattern(grp, request))
          .because(why);
    case Collective::allgather: return allgather_along(allgather);
    case Collective::reduce_scatter: return reduce_scatter_along(allgather);
    case Collective::gather: return gather_along(scatter);
    case Collective::scatter: return scatter_along(scatter);
    default: return MachineTopology::pattern(grp, request);
  }
}

}  // namespace sc
