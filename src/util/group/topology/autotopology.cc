#include <util/group/autotopology.h>

#include <bit>
#include <optional>
#include <utility>

#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/hcube.h>
#include <util/group/message.h>
#include <util/group/ring.h>
#include <util/group/walks.h>

namespace sc {
namespace {

ClassDesc AutoTopology_cd(typeid(AutoTopology), "AutoTopology", 1, "public MachineTopology",
                          ClassDoc{
                              "Chooses each pattern by message size, rank count and placement.",
                              {}},
                          create<AutoTopology>, create<AutoTopology>);

/// A rank folds whole vectors from all its peers while they total no more than this.
constexpr std::size_t most_bytes_folded_whole = 32 << 10;
/// Beyond this many ranks, log2 p flags cost less than p - 1.
constexpr int most_ranks_for_one_step = 8;
/// A ring's extra steps pay once each of them carries this much.
constexpr std::size_t least_bytes_a_ring_step = 64 << 10;

/// Nothing where the collective has no direct form that beats the general choice.
std::optional<Pattern> within_node(int nproc, int me, const PatternRequest& request) {
  const bool few = nproc <= most_ranks_for_one_step;
  const bool is_short = request.nbyte <= most_bytes_folded_whole;
  const bool fold_whole = few && is_short && request.nbyte * (nproc - 1) <= most_bytes_folded_whole;
  const bool cut = few ? !fold_whole : !is_short;
  const int root = request.root;
  switch (request.collective) {
    case Collective::allreduce:
      if (cut) return allreduce_along(AllPairsGMI(nproc, me));
      if (fold_whole) return one_shot_allreduce(nproc, me);
      break;
    case Collective::reduce:
      if (cut && nproc > 2) {
        return reduce_along(AllPairsGMI(nproc, me), DirectScatterGMI(nproc, me, root));
      }
      if (few) return reduce_along(DirectGMI(nproc, me, root));
      break;
    case Collective::broadcast: {
      Pattern pattern = broadcast_along(DirectGMI(nproc, me, root));
      pattern.width = 1;  // Forwards, one staged copy serves every reader.
      return pattern;
    }
    case Collective::allgather: return allgather_along(AllPairsGMI(nproc, me));
    case Collective::reduce_scatter: return reduce_scatter_along(AllPairsGMI(nproc, me));
    case Collective::gather: return gather_along(DirectScatterGMI(nproc, me, root));
    case Collective::scatter: return scatter_along(DirectScatterGMI(nproc, me, root));
    default: break;
  }
  return std::nullopt;
}

/// Whether the ring moves less through the busiest rank than the hypercube, by enough to pay.
bool ring_pays(int nproc, const PatternRequest& request) {
  const std::size_t a_step = request.nbyte / (traits(request.collective).per_rank ? 1 : nproc);
  switch (request.collective) {
    case Collective::allreduce:
      return a_step >= least_bytes_a_ring_step && !std::has_single_bit(unsigned(nproc));
    case Collective::allgather:
    case Collective::reduce_scatter: return a_step >= least_bytes_a_ring_step;
    // The chain's pipeline takes p - 1 pieces to fill.
    case Collective::broadcast: return a_step >= 4 * least_bytes_a_ring_step;
    default: return false;
  }
}

}  // namespace

AutoTopology::AutoTopology() : MachineTopology(typeid(AutoTopology)) {}
AutoTopology::AutoTopology(const Ref<KeyVal>&) : AutoTopology() {}

Ref<GlobalMsgIter> AutoTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  return new BinomialGMI(grp->n(), grp->me(), target);
}

Pattern AutoTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  if (grp->nnode() == 1 && grp->n() <= direct_wave + 1) {
    if (auto direct = within_node(grp->n(), grp->me(), request)) return std::move(*direct);
  }
  if (ring_pays(grp->n(), request)) return RingTopology().pattern(grp, request);
  // The binomial tree spares a root other than 0 the hypercube's extra step.
  const bool by_tree =
      request.collective == Collective::broadcast ||
      (request.collective == Collective::reduce && request.nbyte <= most_bytes_folded_whole);
  return by_tree ? MachineTopology::pattern(grp, request)
                 : HypercubeTopology().pattern(grp, request);
}

}  // namespace sc
