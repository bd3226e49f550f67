#include <util/group/component/explainer.h>

#include <utility>

#include <util/group/component/ranking.h>
#include <util/group/component/schedule_module.h>
#include <util/group/proof.h>

namespace sc::detail {

Explainer::Explainer(const ClassDesc& kind, const GroupOptions& options, Placement placement)
    : topology_(options.topology),
      placement_(std::make_shared<Placement>(std::move(placement))),
      outline_{&kind, placement_->nproc(), placement_->nnode},
      ranked_(by_priority(components_of(options.components, *topology_))) {}

std::vector<Offer> Explainer::offers(const Call& call) const {
  std::vector<Offer> made;
  for (const Ref<CollectiveComponent>& component : ranked_) {
    const std::string obstacle = component->group_obstacle(outline_);
    made.push_back({component, obstacle.empty() ? component->forecast(call, outline_)
                                                : Forecast{Forecast::passes, obstacle}});
    const Forecast::Kind kind = made.back().forecast.kind;
    if (kind != Forecast::passes && kind != Forecast::unknown) break;
  }
  return made;
}

std::vector<Pattern> Explainer::patterns(const Offer& taken, const Call& call) const {
  const Forecast& forecast = taken.forecast;
  if (forecast.kind == Forecast::runs_otherwise) return {};
  const bool is_scheduled = forecast.kind == Forecast::runs_schedules;
  const Planner planner = planner_for(call);
  const PatternRequest request = request_for(call, call.size_class());
  // `plan` would repeat this proof for each rank.
  if (is_scheduled && planner == Planner::topology && topology_->needs_proof()) {
    return proved_patterns(*topology_, placement_->nodes, request);
  }
  std::vector<Pattern> all(outline_.nproc);
  for (int rank = 0; rank < outline_.nproc; ++rank) {
    all[rank] = is_scheduled ? plan(planner, *topology_, placement_, rank, request)
                             : forecast.pattern(rank);
  }
  return all;
}

}  // namespace sc::detail
