#include <util/group/component/schedule_module.h>
#include <util/group/components.h>
#include <util/group/hcube.h>
#include <util/group/message.h>

namespace sc {
namespace {

ClassDesc SPACCComponent_cd(
    typeid(SPACCComponent), "SPACCComponent", 1, "public CollectiveComponent",
    ClassDoc{"Rabenseifner's allreduce and reduce, once its priority is above the schedules'.",
             CollectiveComponent::common_keywords(SPACCComponent::default_priority)},
    create<SPACCComponent>, create<SPACCComponent>);

/// Null for a call that it takes.
const char* why_passed(const Call& call, int nproc) {
  if (call.collective != Collective::allreduce && call.collective != Collective::reduce) {
    return "only for allreduce and reduce";
  }
  if (!call.commutes) return "the operation does not commute";
  if (call.count < nproc) return "fewer elements than ranks";
  if (call.element_size * nproc > detail::collective_lane.step_bytes) {
    return "a step cannot hold an element for each rank";
  }
  return nullptr;
}

Pattern pattern_of(Collective collective, int nproc, int me, int root) {
  return collective == Collective::allreduce ? rabenseifner_allreduce(nproc, me)
                                             : rabenseifner_reduce(nproc, me, root);
}

class SPACCModule final : public CollectiveModule {
 public:
  SPACCModule(detail::Executor& executor, int nproc, int me)
      : executor_(executor), nproc_(nproc), schedules_(me, [=](const PatternRequest& request) {
          return pattern_of(request.collective, nproc, me, request.root);
        }) {}

  bool start(const Call& call, std::uint64_t stamp) override {
    if (why_passed(call, nproc_) != nullptr) return false;
    executor_.start(schedules_.find(call, /*size_class=*/0), call, stamp);
    return true;
  }
  Progress advance() override { return executor_.advance(); }
  int awaited() const override { return executor_.lane().awaited(); }

 private:
  detail::Executor& executor_;
  int nproc_;
  detail::ScheduleCache schedules_;
};

}  // namespace

std::unique_ptr<CollectiveModule> SPACCComponent::open(MessageGrp& grp, ComponentHost& host) {
  return std::make_unique<SPACCModule>(
      dynamic_cast<detail::ScheduleModule&>(host.schedules()).executor(), grp.n(), grp.me());
}

Forecast SPACCComponent::forecast(const Call& call, const GroupOutline& group) const {
  if (const char* why = why_passed(call, group.nproc)) return {Forecast::passes, why};
  return {Forecast::runs_pattern, "at least an element a rank",
          [=](int rank) { return pattern_of(call.collective, group.nproc, rank, call.root); }};
}

}  // namespace sc
