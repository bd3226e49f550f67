// The ring: ranks talk to their two neighbours.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// A broadcast that goes once round the ring from the root: p - 1 steps, which long messages
/// overlap piece by piece.
class RingGMI : public GlobalMsgIter {
 public:
  RingGMI(int nproc, int me, int root = 0);
  std::string algorithm() const override { return "chain"; }

 protected:
  int fwdsend() override;
  int fwdsendto() override;
  int fwdrecv() override;
  int fwdrecvfrom() override;
};

/// An allgather in which every rank passes on the block it got last: p - 1 steps of one block.
class RingAllgatherGMI : public BlockMsgIter {
 public:
  RingAllgatherGMI(int nproc, int me);
  std::string algorithm() const override { return "ring"; }

 protected:
  Transfers fwdtransfers() override;
};

/// The least traffic for each rank, at the price of 2 (p - 1) steps for an allreduce.
class RingTopology : public MachineTopology {
 public:
  RingTopology();
  explicit RingTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
};

}  // namespace sc
