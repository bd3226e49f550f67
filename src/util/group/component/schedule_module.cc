#include <util/group/component/schedule_module.h>

#include <utility>

#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/hcube.h>
#include <util/group/proof.h>
#include <util/group/rankorder.h>
#include <util/group/topology/stand_in.h>
#include <util/group/walks.h>

namespace sc::detail {
namespace {

Pattern direct_pattern(int nproc, int me, const PatternRequest& request) {
  if (request.collective == Collective::alltoall) return pairwise_alltoall(nproc, me);
  DirectScatterGMI scatter(nproc, me, request.root);
  return request.collective == Collective::gather ? gather_along(scatter) : scatter_along(scatter);
}

/// Each block in turn passes through all ranks in their order, and then goes to its owner. What is
/// put in scratch is sent on in the same pass, and never stored, so the width is 1.
Pattern chained_reduce_scatter(int nproc, int me) {
  Pattern pattern{nproc, 1, {}};
  const int last = nproc - 1;
  for (int owner = 0; owner < nproc; ++owner) {
    const bool keeps = me == last && owner == last;
    const Place result = keeps ? Place::output() : me > 0 ? Place::scratch() : Place::input();
    if (me > 0)
      pattern.add_step().folds.push_back({{owner}, {Place::peer(me - 1), Place::input()}, result});
    if (!keeps) pattern.add_step().sends.push_back({me < last ? me + 1 : owner, {owner}, result});
    if (me == owner && !keeps)
      pattern.add_step().folds.push_back({{owner}, {Place::peer(last)}, Place::output()});
  }
  return std::move(pattern).named("a chain for each block");
}

}  // namespace

Planner planner_for(const Call& call) {
  if (!call.commutes) return Planner::rank_order;
  const bool is_pairwise =
      traits(call.collective).rooted || call.collective == Collective::alltoall;
  return call.uneven != nullptr && is_pairwise ? Planner::direct : Planner::topology;
}

Pattern plan(Planner planner, MachineTopology& topology,
             const std::shared_ptr<const Placement>& placement, int me,
             const PatternRequest& request) {
  const auto of = [&](MachineTopology&& builtin) {
    return pattern_of_rank(builtin, placement, me, request);
  };
  if (planner >= Planner::narrow && request.collective == Collective::reduce_scatter) {
    return chained_reduce_scatter(placement->nproc(), me);
  }
  switch (planner) {
    case Planner::rank_order: return of(RankOrderTopology());
    case Planner::direct: return direct_pattern(placement->nproc(), me, request);
    case Planner::narrow: return of(HypercubeTopology());
    case Planner::narrow_rank_order: return of(RankOrderTopology(/*chain=*/true));
    case Planner::topology: break;
  }
  if (!topology.needs_proof()) return pattern_of_rank(topology, placement, me, request);
  return std::move(proved_patterns(topology, placement->nodes, request)[me]);
}

ScheduleCache ScheduleModule::cache_for(Planner planner) const {
  return {me_, [this, planner](const PatternRequest& request) {
            return plan(planner, *topology_, placement_, me_, request);
          }};
}

inline ScheduleCache& ScheduleModule::cache(Planner planner) {
  if (planner == Planner::topology) return usual_;
  std::unique_ptr<ScheduleCache>& other = others_[static_cast<int>(planner)];
  if (!other) other = std::make_unique<ScheduleCache>(cache_for(planner));
  return *other;
}

const Schedule& ScheduleModule::find_unusual(const Call& call) {
  const Schedule& schedule = cache(planner_for(call)).find(call, call.size_class());
  if (call.element_size * schedule.width <= collective_lane.step_bytes ||
      !traits(call.collective).combines) {
    return schedule;
  }
  return cache(call.commutes ? Planner::narrow : Planner::narrow_rank_order).find(call, 0);
}

}  // namespace sc::detail
