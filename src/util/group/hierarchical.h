// One topology within each node, and another between the nodes.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// Works for any placement. On one node it is `within`, and with one rank a node it is `between`.
/// Otherwise it joins their trees and their patterns, as doc/topologies.md lists. It walks their
/// allgather and scatter backwards too, so those must give each rank a block only once.
class HierarchicalTopology : public MachineTopology {
 public:
  /// A null topology is AutoTopology, but with a ring for long vectors within a node. With a
  /// `group_size`, that many consecutive ranks count as a node, such as a socket's or a rack's.
  explicit HierarchicalTopology(const Ref<MachineTopology>& within = {},
                                const Ref<MachineTopology>& between = {}, int group_size = 0);
  explicit HierarchicalTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
  std::vector<Ref<CollectiveComponent>> components() const override;
  bool fits_any_group() const override {
    return within_->fits_any_group() && between_->fits_any_group();
  }
  std::string description() const override;

 private:
  Ref<MachineTopology> within_;
  /// For the allgather within a node, where each rank has much to give.
  Ref<MachineTopology> within_for_long_;
  Ref<MachineTopology> between_;
  int group_size_;
};

}  // namespace sc
