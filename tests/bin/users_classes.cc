// A plugin: a user's group, and classes that are wrong on purpose, to see that the command notices.
#include <util/group/hcube.h>
#include <util/group/message.h>

namespace {

using namespace sc;

class SoloGrp : public ProcMessageGrp {
 public:
  using ProcMessageGrp::ProcMessageGrp;
};

/// Takes every sum, and does nothing.
class IdleSums : public CollectiveComponent {
 public:
  explicit IdleSums(const Ref<KeyVal>&) {}
  int priority() const override { return 99; }
  std::unique_ptr<CollectiveModule> open(MessageGrp&, ComponentHost&) override {
    struct Module : CollectiveModule {
      bool start(const Call& call, std::uint64_t) override {
        return call.operation == Operation::sum;
      }
      Progress advance() override { return Progress::done; }
    };
    return std::make_unique<Module>();
  }
};

/// Its tree stops after two steps, which is too few from five ranks on.
class StuntedTopology : public MachineTopology {
 public:
  using MachineTopology::MachineTopology;
  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override {
    struct Stunted : BinomialGMI {
      Stunted(int nproc, int me, int root) : BinomialGMI(nproc, me, root) { n_ = 2; }
    };
    return new Stunted(grp->n(), grp->me(), target);
  }
};

/// Its ranks agree on the root only where every node is a range of ranks.
class NaiveTopology : public MachineTopology {
 public:
  using MachineTopology::MachineTopology;
  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override {
    const int me = grp->me();
    const bool is_in_order = me == 0 || grp->node(me - 1) <= grp->node(me);
    return new BinomialGMI(grp->n(), me, is_in_order ? target : me);
  }
};

ClassDesc Naive_cd(typeid(NaiveTopology), "NaiveTopology", 1, "public MachineTopology", nullptr,
                   create<NaiveTopology>);
ClassDesc SoloGrp_cd(typeid(SoloGrp), "SoloGrp", 1, "public ProcMessageGrp", nullptr,
                     create<SoloGrp>);
ClassDesc IdleSums_cd(typeid(IdleSums), "IdleSums", 1, "public CollectiveComponent", nullptr,
                      create<IdleSums>);
ClassDesc Stunted_cd(typeid(StuntedTopology), "StuntedTopology", 1, "public MachineTopology",
                     nullptr, create<StuntedTopology>);

}  // namespace
