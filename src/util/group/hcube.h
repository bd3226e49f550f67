// The hypercube: ranks talk to those whose number differs from theirs in one bit.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// The SC Toolkit's tree. It grows from rank 0, so another root first hands its data to rank 0:
/// ceil(log2 p) steps, and one more for such a root.
class HypercubeGMI : public GlobalMsgIter {
 public:
  HypercubeGMI(int nproc, int me, int root = 0);
  std::string algorithm() const override { return "hypercube tree"; }

 protected:
  int fwdsend() override;
  int fwdsendto() override;
  int fwdrecv() override;
  int fwdrecvfrom() override;
};

/// The same tree grown from the root itself, by numbering the ranks from there: ceil(log2 p) steps.
class BinomialGMI : public BlockMsgIter {
 public:
  BinomialGMI(int nproc, int me, int root = 0);
  std::string algorithm() const override { return "binomial tree"; }

 protected:
  Transfers fwdtransfers() override;
};

/// Who owns blocks in the two iterators below. They work in the largest whole cube, and reach
/// each rank beyond it through that rank's partner inside.
enum class CubeOwners { every_rank, cube_only };

/// An allgather by recursive doubling; backwards, a reduce-scatter by recursive halving.
class HypercubeAllgatherGMI : public BlockMsgIter {
 public:
  HypercubeAllgatherGMI(int nproc, int me, CubeOwners owners = CubeOwners::every_rank);
  std::string algorithm() const override { return "hypercube"; }

 protected:
  Transfers fwdtransfers() override;
};

/// A scatter that passes on half of what a rank holds in each step.
class HypercubeScatterGMI : public BlockMsgIter {
 public:
  HypercubeScatterGMI(int nproc, int me, int root, CubeOwners owners = CubeOwners::every_rank);
  std::string algorithm() const override { return "hypercube halving tree"; }

 protected:
  Transfers fwdtransfers() override;
};

/// Rabenseifner's method for any number of ranks: a reduce-scatter by recursive halving, and then
/// an allgather or a gather. Operands are not in rank order. The width is up to `nproc` blocks.
Pattern rabenseifner_allreduce(int nproc, int me);
Pattern rabenseifner_reduce(int nproc, int me, int root);

/// Broadcasts along HypercubeGMI. Reduces short vectors by recursive doubling or along the tree,
/// and long ones by Rabenseifner's method.
class HypercubeTopology : public MachineTopology {
 public:
  HypercubeTopology();
  explicit HypercubeTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
};

}  // namespace sc
