#include <util/group/autotopology.h>

#include <bit>
#include <optional>
#include <utility>

#include <util/group/circulant.h>
#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/hcube.h>
#include <util/group/hierarchical.h>
#include <util/group/message.h>
#include <util/group/ring.h>
#include <util/group/topology/costs.h>
#include <util/group/walks.h>

namespace sc {
namespace {

using namespace detail;

ClassDesc AutoTopology_cd(typeid(AutoTopology), "AutoTopology", 1, "public MachineTopology",
                          ClassDoc{
                              "Chooses each pattern by message size, rank count and placement.",
                              {}},
                          create<AutoTopology>, create<AutoTopology>);

/// Nothing where the collective has no direct form that beats the general choice.
std::optional<Pattern> within_node(int nproc, int me, const PatternRequest& request) {
  const bool few = nproc <= most_ranks_for_one_step;
  const bool fold_whole = few && all_vectors_are_short(request, nproc);
  const bool cut = few ? !fold_whole : request.nbyte > longest_short_vector;
  const char* why =
      fold_whole ? "at most 32 KiB from all peers" : "more than 32 KiB from all peers";
  const int root = request.root;
  switch (request.collective) {
    case Collective::allreduce:
      if (cut) return allreduce_along(AllPairsGMI(nproc, me)).because(why);
      if (fold_whole) return one_shot_allreduce(nproc, me).because(why);
      break;
    case Collective::reduce:
      if (cut && nproc > 2) {
        return reduce_along(AllPairsGMI(nproc, me), DirectScatterGMI(nproc, me, root)).because(why);
      }
      if (few)
        return reduce_along(DirectGMI(nproc, me, root)).because(cut ? "at most two ranks" : why);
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

bool has_two_levels(const MessageGrp& grp) { return grp.nnode() > 1 && grp.nnode() < grp.n(); }

}  // namespace

AutoTopology::AutoTopology() : MachineTopology(typeid(AutoTopology)) {}
AutoTopology::AutoTopology(const Ref<KeyVal>&) : AutoTopology() {}

Ref<GlobalMsgIter> AutoTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  if (has_two_levels(*grp)) return HierarchicalTopology().global_msg_iter(grp, target);
  return new BinomialGMI(grp->n(), grp->me(), target);
}

Pattern AutoTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  if (has_two_levels(*grp))
    return HierarchicalTopology().pattern(grp, request).because("several nodes");
  const int nproc = grp->n();
  if (grp->nnode() == 1 && nproc <= direct_wave + 1) {
    if (auto direct = within_node(nproc, grp->me(), request))
      return std::move(*direct).because("one node");
  }
  if (ring_pays(nproc, request)) {
    return RingTopology().pattern(grp, request).because("enough bytes for each step of a ring");
  }
  switch (request.collective) {
    case Collective::allreduce:
    case Collective::allgather:
    case Collective::reduce_scatter: break;
    case Collective::reduce:
      // The binomial tree spares a root other than 0 the hypercube's extra step.
      if (const auto [cut, why] = cutting_pays(request, nproc); !cut) {
        return MachineTopology::pattern(grp, request).because(why);
      }
      break;
    case Collective::gather:
    case Collective::scatter:
      // The root moves every part anyway, and a tree would send most of them several times.
      if (request.nbyte > longest_short_vector) {
        return MachineTopology::pattern(grp, request).because("more than 32 KiB a rank");
      }
      break;
    default: return MachineTopology::pattern(grp, request);
  }
  return std::has_single_bit(static_cast<unsigned>(nproc))
             ? HypercubeTopology().pattern(grp, request).because("the rank count is a power of two")
             : CirculantTopology()
                   .pattern(grp, request)
                   .because("the rank count is no power of two");
}

}  // namespace sc
