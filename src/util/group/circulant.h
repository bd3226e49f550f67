// Logarithmic patterns in which no rank count costs an extra round.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// An allgather on Träff's circulant graph, whose skips are p halved again and again, rounding up:
/// ceil(log2 p) steps, in which each rank receives p - 1 blocks. Backwards, a reduce-scatter.
/// A rank sends to, and receives from, at most two peers a step.
class CirculantGMI : public BlockMsgIter {
 public:
  CirculantGMI(int nproc, int me);
  std::string algorithm() const override { return "circulant"; }

 protected:
  Transfers fwdtransfers() override;
};

/// A scatter in which whoever holds a range of blocks passes on the half that lacks its own:
/// ceil(log2 p) steps for any root.
class BisectionScatterGMI : public BlockMsgIter {
 public:
  BisectionScatterGMI(int nproc, int me, int root);
  std::string algorithm() const override { return "bisection tree"; }

 protected:
  Transfers fwdtransfers() override;
};

/// HypercubeTopology's costs on a power of two, for any number of ranks.
class CirculantTopology : public MachineTopology {
 public:
  CirculantTopology();
  explicit CirculantTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
};

}  // namespace sc
