#include <util/group/message.h>
#include <util/group/topology.h>

// The root sends to each other rank in turn.
class StarGMI : public sc::GlobalMsgIter {
 public:
  StarGMI(int nproc, int me, int root) : GlobalMsgIter(nproc, me, root) { n_ = nproc - 1; }

 protected:
  int fwdsend() override { return me_ == root_; }
  int fwdsendto() override { return (root_ + i_ + 1) % nproc_; }
  int fwdrecv() override { return me_ == fwdsendto(); }
  int fwdrecvfrom() override { return root_; }
};

class StarTopology : public sc::MachineTopology {
 public:
  explicit StarTopology(const sc::Ref<sc::KeyVal>& keyval) : MachineTopology(keyval) {}

  sc::Ref<sc::GlobalMsgIter> global_msg_iter(const sc::Ref<sc::MessageGrp>& grp,
                                             int target) override {
    return new StarGMI(grp->n(), grp->me(), target);
  }
};

static sc::ClassDesc StarTopology_cd(typeid(StarTopology), "StarTopology", 1,
                                     "public MachineTopology", nullptr, sc::create<StarTopology>);
