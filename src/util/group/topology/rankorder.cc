#include <util/group/rankorder.h>

#include <algorithm>
#include <utility>

#include <util/group/autotopology.h>
#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/hcube.h>
#include <util/group/message.h>
#include <util/group/topology/compose.h>
#include <util/group/topology/costs.h>

namespace sc {
namespace {

using namespace detail;

ClassDesc RankOrderTopology_cd(
    typeid(RankOrderTopology), "RankOrderTopology", 1, "public MachineTopology",
    ClassDoc{"Reduces as a loop over the ranks would, whatever the length, root and placement.",
             {{"chain", "no", "Whether the running result passes from each rank to the next."}}},
    create<RankOrderTopology>, create<RankOrderTopology>);

constexpr BlockSet whole;
/// Up to this length a message costs more than its bytes, so cutting it gains nothing.
constexpr std::size_t longest_uncut_vector = 2 << 10;

/// Folds `blocks` of all ranks into `result`, in a step for each wave of ranks. Scratch holds the
/// running result, since the output may be an input that a later wave needs.
void append_left_fold(Pattern& pattern, int nproc, int me, BlockSet blocks, Place result) {
  for (int first = 0; first < nproc; first += direct_wave) {
    const int end = std::min(nproc, first + direct_wave);
    Step::Fold fold{blocks, {}, end == nproc ? result : Place::scratch()};
    if (first > 0) fold.operands.push_back(Place::scratch());
    for (int rank = first; rank < end; ++rank) {
      fold.operands.push_back(rank == me ? Place::input() : Place::peer(rank));
    }
    pattern.add_step().folds.push_back(std::move(fold));
  }
}

/// Leaves block `me` in `result`. Step `j` of wave `i` meets step `i` of wave `j`, so all is done
/// after twice as many rounds as there are waves.
Pattern fold_at_owners(int nproc, int me, Place result) {
  const bool uses_scratch = nproc > direct_wave || result == Place::scratch();
  Pattern pattern{nproc, uses_scratch ? nproc : std::max(1, nproc - 1), {}};
  append_left_fold(pattern, nproc, me, {me}, result);
  for (int owner = 0; owner < nproc; ++owner) {
    if (owner == me) continue;
    pattern.steps[owner / direct_wave].sends.push_back({owner, {owner}, Place::input()});
  }
  return std::move(pattern).named("all pairs in rank order");
}

Pattern fold_at_root(int nproc, int me, int root) {
  Pattern pattern{1, std::clamp(nproc - 1, 1, direct_wave), {}};
  if (me == root) {
    append_left_fold(pattern, nproc, me, whole, Place::output());
  } else {
    pattern.add_step().sends.push_back({root, whole, Place::input()});
  }
  return std::move(pattern).named("direct in rank order");
}

Pattern fold_along_chain(int nproc, int me, int root) {
  const int last = nproc - 1;
  Pattern pattern;
  const Place sum = me == last && me == root ? Place::output()
                    : me == 0                ? Place::input()
                                             : Place::scratch();
  if (me > 0) {
    pattern.add_step().folds.push_back({whole, {Place::peer(me - 1), Place::input()}, sum});
  } else if (me == last) {
    pattern.add_step().folds.push_back({whole, {Place::input()}, sum});
  }
  if (sum != Place::output())
    pattern.add_step().sends.push_back({me < last ? me + 1 : root, whole, sum});
  if (me == root && me != last) {
    pattern.add_step().folds.push_back({whole, {Place::peer(last)}, Place::output()});
  }
  return std::move(pattern).named("chain in rank order");
}

Pattern followed_by(Pattern pattern, GlobalMsgIter&& iter, Direction direction, Place work) {
  append_moves(pattern, iter, direction, work);
  pattern.name.append(", then ").append(iter.algorithm());
  return pattern;
}

Pattern reduce_by_owners(int nproc, int me, int root) {
  const Place work = me == root ? Place::output() : Place::scratch();
  Pattern pattern = fold_at_owners(nproc, me, work);
  pattern.width = nproc;
  return followed_by(std::move(pattern), DirectScatterGMI(nproc, me, root), Direction::backwards,
                     work);
}

Pattern reduction(int nproc, int me, const PatternRequest& request, bool chain) {
  const bool to_all = request.collective != Collective::reduce;
  const auto at_one_rank = [&](auto fold, int folder) {
    if (!to_all) return fold(nproc, me, request.root);
    return followed_by(fold(nproc, me, folder), BinomialGMI(nproc, me, folder), Direction::forwards,
                       Place::output());
  };
  if (chain) return at_one_rank(fold_along_chain, nproc - 1).because("chain = yes");
  if (all_vectors_are_short(request, nproc)) {
    const bool one_shot = to_all && nproc <= most_ranks_for_one_step;
    return (one_shot ? one_shot_allreduce(nproc, me) : at_one_rank(fold_at_root, 0))
        .because("at most 32 KiB from all peers");
  }
  if (request.nbyte <= longest_uncut_vector)
    return at_one_rank(fold_at_root, 0).because("at most 2 KiB");
  if (nproc > most_blocks_a_step) {
    return at_one_rank(fold_along_chain, nproc - 1).because("more than 4096 ranks");
  }
  if (!to_all && nproc == 2) return fold_at_root(nproc, me, request.root).because("two ranks");
  return (to_all ? followed_by(fold_at_owners(nproc, me, Place::output()), AllPairsGMI(nproc, me),
                               Direction::forwards, Place::output())
                 : reduce_by_owners(nproc, me, request.root))
      .because("more than 32 KiB from all peers");
}

}  // namespace

RankOrderTopology::RankOrderTopology(bool chain)
    : MachineTopology(typeid(RankOrderTopology)), chain_(chain) {}
RankOrderTopology::RankOrderTopology(const Ref<KeyVal>& keyval)
    : RankOrderTopology(keyval->get("chain", false)) {}

std::string RankOrderTopology::description() const {
  return MachineTopology::description() + (chain_ ? "(chain)" : "");
}

Ref<GlobalMsgIter> RankOrderTopology::global_msg_iter(const Ref<MessageGrp>& grp, int target) {
  return AutoTopology().global_msg_iter(grp, target);
}

Pattern RankOrderTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  switch (request.collective) {
    case Collective::barrier:
    case Collective::reduce:
    case Collective::allreduce: return reduction(grp->n(), grp->me(), request, chain_);
    case Collective::reduce_scatter: return fold_at_owners(grp->n(), grp->me(), Place::output());
    // Doubling groups a rank's operands alike on any placement.
    case Collective::scan:
    case Collective::exclusive_scan: return MachineTopology::pattern(grp, request);
    default: return AutoTopology().pattern(grp, request);
  }
}

}  // namespace sc
