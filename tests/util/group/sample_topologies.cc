// Topologies as a user of the SC Toolkit writes them: a tree, and nothing else.
#include <util/group/message.h>
#include <util/group/topology.h>

namespace {

using namespace sc;

/// Each rank has three children, and every rank takes the same number of steps.
class TernaryGMI : public GlobalMsgIter {
 public:
  TernaryGMI(int nproc, int me, int root) : GlobalMsgIter(nproc, me, root) { n_ = nproc - 1; }

 protected:
  // In step i_, the rank at position i_ + 1 from the root hears from its parent.
  int fwdsendto() override { return (root_ + i_ + 1) % nproc_; }
  int fwdrecvfrom() override { return (root_ + i_ / 3) % nproc_; }
  int fwdsend() override { return me_ == fwdrecvfrom(); }
  int fwdrecv() override { return me_ == fwdsendto(); }
};

/// A chain downwards in which every rank counts its own two steps, so steps do not line up.
class RelayGMI : public GlobalMsgIter {
 public:
  RelayGMI(int nproc, int me, int root) : GlobalMsgIter(nproc, me, root) { n_ = 2; }

 protected:
  int fwdsendto() override { return (me_ + nproc_ - 1) % nproc_; }
  int fwdrecvfrom() override { return (me_ + 1) % nproc_; }
  int fwdsend() override { return i_ == 1 && fwdsendto() != root_; }
  int fwdrecv() override { return i_ == 0 && me_ != root_; }
};

template <class Iter>
class TreeTopology : public MachineTopology {
 public:
  explicit TreeTopology(const Ref<KeyVal>& keyval) : MachineTopology(keyval) {}
  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override {
    return new Iter(grp->n(), grp->me(), target);
  }
};

ClassDesc Ternary_cd(typeid(TreeTopology<TernaryGMI>), "TernaryTopology", 1,
                     "public MachineTopology", nullptr, create<TreeTopology<TernaryGMI>>, nullptr);
ClassDesc Relay_cd(typeid(TreeTopology<RelayGMI>), "RelayTopology", 1, "public MachineTopology",
                   nullptr, create<TreeTopology<RelayGMI>>, nullptr);

}  // namespace
