// The default topology.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// Chooses each pattern by message size, rank count and placement: direct patterns within one
/// node, where a message can be staged once for many readers, the hypercube, the circulant or
/// the ring between nodes, and HierarchicalTopology to join the two. doc/topologies.md lists the
/// choices.
class AutoTopology : public MachineTopology {
 public:
  AutoTopology();
  explicit AutoTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
};

}  // namespace sc
