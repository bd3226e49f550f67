// Reductions whose order of operands depends on nothing but the ranks.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// Reduce, allreduce and reduce_scatter give the left fold ((r0 op r1) op r2)... for any rank
/// count, length, root and placement. The scans keep rank order. The rest is AutoTopology's.
class RankOrderTopology : public MachineTopology {
 public:
  /// With `chain`, reduce and allreduce pass the running result from each rank to the next. That
  /// takes p steps but has the width 1, so it holds elements of any size that a step does.
  explicit RankOrderTopology(bool chain = false);
  explicit RankOrderTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
  std::string description() const override;

 private:
  bool chain_;
};

}  // namespace sc
