// Says who would serve a call, and how, without starting a group.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <util/group/message.h>
#include <util/group/runtime/placement.h>

namespace sc::detail {

/// A component that a call is offered to, and what it does with it.
struct Offer {
  Ref<CollectiveComponent> component;
  Forecast forecast;

  bool operator==(const Offer& other) const {
    return component == other.component && forecast.kind == other.forecast.kind &&
           forecast.why == other.forecast.why;
  }
};

class Explainer {
 public:
  /// Throws what `by_priority` does.
  Explainer(const ClassDesc& kind, const GroupOptions& options, Placement placement);

  const Placement& placement() const { return *placement_; }
  /// In the order in which they are made. The last component serves the call.
  std::vector<Offer> offers(const Call& call) const;
  /// Each rank's, for elements of the library's own types. None if `taken` has no pattern.
  std::vector<Pattern> patterns(const Offer& taken, const Call& call) const;

 private:
  Ref<MachineTopology> topology_;
  std::shared_ptr<const Placement> placement_;
  GroupOutline outline_;
  std::vector<Ref<CollectiveComponent>> ranked_;
};

}  // namespace sc::detail
