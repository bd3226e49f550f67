#include <util/group/hcube.h>

#include <algorithm>
#include <bit>

#include <util/group/exchanges.h>
#include <util/group/message.h>
#include <util/group/topology/costs.h>
#include <util/group/walks.h>

namespace sc {
namespace {

ClassDesc HypercubeGMI_cd(typeid(HypercubeGMI), "HypercubeGMI", 1, "public GlobalMsgIter",
                          ClassDoc{"The hypercube's broadcast tree, grown from rank 0.", {}});
ClassDesc BinomialGMI_cd(typeid(BinomialGMI), "BinomialGMI", 1, "public BlockMsgIter",
                         ClassDoc{"A binomial broadcast tree, grown from the root.", {}});
ClassDesc HypercubeAllgatherGMI_cd(typeid(HypercubeAllgatherGMI), "HypercubeAllgatherGMI", 1,
                                   "public BlockMsgIter",
                                   ClassDoc{"An allgather by recursive doubling.", {}});
ClassDesc HypercubeScatterGMI_cd(typeid(HypercubeScatterGMI), "HypercubeScatterGMI", 1,
                                 "public BlockMsgIter",
                                 ClassDoc{"A scatter by recursive halving.", {}});
ClassDesc HypercubeTopology_cd(
    typeid(HypercubeTopology), "HypercubeTopology", 1, "public MachineTopology",
    ClassDoc{"Ranks talk to those whose number differs in one bit: log2(n) steps.", {}},
    create<HypercubeTopology>, create<HypercubeTopology>);

using detail::ceil_log2;

int cube_size(int nproc) {
  return std::max(1, static_cast<int>(std::bit_floor(static_cast<unsigned>(nproc))));
}

/// In step `step` of the tree from rank 0, whom `rank` sends to, or -1.
int tree_child(int nproc, int rank, int step) {
  return rank < (1 << step) && rank < nproc - (1 << step) ? rank + (1 << step) : -1;
}
/// In step `step` of the tree from rank 0, whom `rank` receives from, or -1.
int tree_parent(int rank, int step) { return rank >> step == 1 ? rank - (1 << step) : -1; }

/// The blocks that equal `rank` modulo `modulus`.
BlockSet congruent_blocks(int nblock, int rank, int modulus) {
  const int first = rank % modulus;
  return {first, (nblock - first + modulus - 1) / modulus, modulus};
}

/// All blocks but `rank`'s are two sets: `side` 0 is those below it and 1 those above.
BlockSet blocks_beside(int nblock, int rank, int side) {
  return side == 0 ? BlockSet{0, std::min(rank, nblock)} : BlockSet{rank + 1, nblock - rank - 1};
}

/// Adds `me`'s end, if it has one, of a transfer of `blocks`, if there are any.
void add_transfer(GlobalMsgIter::Transfers& transfers, int me, int from, int to, BlockSet blocks) {
  if (blocks.count <= 0) return;
  if (me == from) transfers.sends.push_back({to, blocks});
  if (me == to) transfers.recvs.push_back({from, blocks});
}

}  // namespace

HypercubeGMI::HypercubeGMI(int nproc, int me, int root) : GlobalMsgIter(nproc, me, root) {
  n_ = ceil_log2(nproc) + (root != 0);
}

int HypercubeGMI::fwdsendto() {
  const int step = i_ - (root_ != 0);
  if (step < 0) return me_ == root_ ? 0 : -1;
  const int child = tree_child(nproc_, me_, step);
  return child == root_ ? -1 : child;
}

int HypercubeGMI::fwdrecvfrom() {
  const int step = i_ - (root_ != 0);
  if (step < 0) return me_ == 0 ? root_ : -1;
  return me_ == root_ ? -1 : tree_parent(me_, step);
}

int HypercubeGMI::fwdsend() { return fwdsendto() >= 0; }
int HypercubeGMI::fwdrecv() { return fwdrecvfrom() >= 0; }

BinomialGMI::BinomialGMI(int nproc, int me, int root) : BlockMsgIter(nproc, me, root) {
  n_ = ceil_log2(nproc);
}

GlobalMsgIter::Transfers BinomialGMI::fwdtransfers() {
  const int rank = (me_ - root_ + nproc_) % nproc_;
  Transfers transfers;
  if (const int child = tree_child(nproc_, rank, i_); child >= 0) {
    transfers.sends.push_back({(child + root_) % nproc_, {}});
  }
  if (const int parent = tree_parent(rank, i_); parent >= 0) {
    transfers.recvs.push_back({(parent + root_) % nproc_, {}});
  }
  return transfers;
}

// Steps: outer ranks hand in their block; the cube doubles; outer ranks get the two sets they lack.
HypercubeAllgatherGMI::HypercubeAllgatherGMI(int nproc, int me, CubeOwners owners)
    : BlockMsgIter(nproc, me) {
  const int cube = cube_size(nproc);
  n_ = ceil_log2(cube) + 3;
  nblock_ = owners == CubeOwners::every_rank ? nproc : cube;
  width_ = nproc == cube ? std::max(1, cube / 2) : nblock_;
}

GlobalMsgIter::Transfers HypercubeAllgatherGMI::fwdtransfers() {
  const int cube = cube_size(nproc_);
  const int ndimension = ceil_log2(cube);
  const int inner = me_ % cube;
  const int outer = inner + cube;
  Transfers transfers;
  if (i_ == 0) {
    if (outer < nblock_) add_transfer(transfers, me_, outer, inner, {outer});
  } else if (i_ > ndimension) {
    const BlockSet lacking = blocks_beside(nblock_, outer, i_ - ndimension - 1);
    if (outer < nproc_) add_transfer(transfers, me_, inner, outer, lacking);
  } else if (me_ < cube) {
    const int distance = cube >> i_;
    const int partner = me_ ^ distance;
    transfers.sends.push_back({partner, congruent_blocks(nblock_, me_, 2 * distance)});
    transfers.recvs.push_back({partner, congruent_blocks(nblock_, partner, 2 * distance)});
  }
  return transfers;
}

// Steps: an outer root hands in the two sets it does not own; the cube halves; outer ranks get
// theirs.
HypercubeScatterGMI::HypercubeScatterGMI(int nproc, int me, int root, CubeOwners owners)
    : BlockMsgIter(nproc, me, root) {
  const int cube = cube_size(nproc);
  n_ = ceil_log2(cube) + 3;
  nblock_ = owners == CubeOwners::every_rank ? nproc : cube;
  width_ = nblock_;
}

GlobalMsgIter::Transfers HypercubeScatterGMI::fwdtransfers() {
  const int cube = cube_size(nproc_);
  const int inner_root = root_ % cube;
  Transfers transfers;
  if (i_ < 2) {
    const BlockSet others = blocks_beside(nblock_, root_, i_);
    if (root_ >= cube) add_transfer(transfers, me_, root_, inner_root, others);
  } else if (i_ == n_ - 1) {
    const int outer = me_ % cube + cube;
    if (outer < nblock_ && outer != root_)
      add_transfer(transfers, me_, outer - cube, outer, {outer});
  } else if (const int distance = 1 << (i_ - 2); me_ < cube && (me_ ^ inner_root) < 2 * distance) {
    const int child = (me_ ^ inner_root) < distance ? me_ ^ distance : me_;
    add_transfer(transfers, me_, child ^ distance, child,
                 congruent_blocks(nblock_, child, 2 * distance));
  }
  return transfers;
}

Pattern rabenseifner_allreduce(int nproc, int me) {
  return allreduce_along(HypercubeAllgatherGMI(nproc, me, CubeOwners::cube_only))
      .named("Rabenseifner");
}

Pattern rabenseifner_reduce(int nproc, int me, int root) {
  return reduce_along(HypercubeAllgatherGMI(nproc, me, CubeOwners::cube_only),
                      HypercubeScatterGMI(nproc, me, root, CubeOwners::cube_only))
      .named("Rabenseifner");
}

HypercubeTopology::HypercubeTopology() : MachineTopology(typeid(HypercubeTopology)) {}
HypercubeTopology::HypercubeTopology(const Ref<KeyVal>&) : HypercubeTopology() {}

Ref<GlobalMsgIter> HypercubeTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  return new HypercubeGMI(grp->n(), grp->me(), target);
}

Pattern HypercubeTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  const int nproc = grp->n();
  const int me = grp->me();
  const int root = request.root;
  const auto [halve, why] = detail::cutting_pays(request, nproc);
  switch (request.collective) {
    case Collective::allreduce:
      return (halve ? rabenseifner_allreduce(nproc, me) : doubling_allreduce(nproc, me))
          .because(why);
    case Collective::reduce:
      return (halve ? rabenseifner_reduce(nproc, me, root) : MachineTopology::pattern(grp, request))
          .because(why);
    case Collective::allgather:
      return allgather_along(HypercubeAllgatherGMI(nproc, me)).named("recursive doubling");
    case Collective::reduce_scatter:
      return reduce_scatter_along(HypercubeAllgatherGMI(nproc, me)).named("recursive halving");
    case Collective::gather: return gather_along(HypercubeScatterGMI(nproc, me, root));
    case Collective::scatter: return scatter_along(HypercubeScatterGMI(nproc, me, root));
    default: break;
  }
  return MachineTopology::pattern(grp, request);
}

}  // namespace sc
