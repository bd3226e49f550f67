#include <algorithm>
#include <map>
#include <random>

#include <util/group/group_checks.h>
#include <util/group/scripted_tree.h>
#include <util/group/walks.h>

namespace sc::test {
namespace {

/// An allgather drawn from a seed: in each step random ranks pass on random strided sets.
class RandomAllgatherGMI : public BlockMsgIter {
 public:
  RandomAllgatherGMI(int nproc, int me, unsigned seed) : BlockMsgIter(nproc, me) {
    nblock_ = nproc;
    std::mt19937 random(seed);
    const auto below = [&](int n) { return static_cast<int>(random() % n); };
    std::vector<unsigned> held(nproc);
    for (int rank = 0; rank < nproc; ++rank) held[rank] = 1U << rank;
    while (std::ranges::count(held, (1U << nproc) - 1) < nproc) {
      const std::vector<unsigned> before = held;
      std::map<std::pair<int, int>, BlockSet> transfers;
      for (int attempt = 0; attempt < 6 * nproc; ++attempt) {
        const int from = below(nproc);
        const int to = below(nproc);
        const unsigned useful = before[from] & ~held[to];
        BlockSet blocks{below(nproc), 0, 1 + below(3)};
        while (useful >> blocks[blocks.count] & 1) ++blocks.count;
        if (blocks.count == 0 || !transfers.try_emplace({from, to}, blocks).second) continue;
        for (int i = 0; i < blocks.count; ++i) held[to] |= 1U << blocks[i];
      }
      Transfers& mine = steps_.emplace_back();
      for (const auto& [pair, blocks] : transfers) {
        if (pair.first == me) mine.sends.push_back({pair.second, blocks});
        if (pair.second == me) mine.recvs.push_back({pair.first, blocks});
      }
    }
    n_ = static_cast<int>(steps_.size());
  }

 private:
  Transfers fwdtransfers() override { return steps_[i_]; }
  std::vector<Transfers> steps_;
};

class RandomTopology : public MachineTopology {
 public:
  explicit RandomTopology(unsigned seed) : seed_(seed) {}

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override {
    std::mt19937 random(seed_ + target);
    std::vector<int> order = all_ranks(*grp);
    std::swap(order[0], order[target]);
    std::shuffle(order.begin() + 1, order.end(), random);
    Script script;
    for (int i = 1; i < grp->n(); ++i) {
      const int parent = order[random() % i];
      if (parent == grp->me()) script.push_back(send_to(order[i]));
      if (order[i] == grp->me()) script.push_back(recv_from(parent));
    }
    return new ScriptedGMI(grp->n(), grp->me(), target, script);
  }

  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override {
    RandomAllgatherGMI allgather(grp->n(), grp->me(), seed_);
    switch (request.collective) {
      case Collective::allreduce: return allreduce_along(allgather);
      case Collective::allgather: return allgather_along(allgather);
      case Collective::reduce_scatter: return reduce_scatter_along(allgather);
      default: return MachineTopology::pattern(grp, request);
    }
  }

 private:
  unsigned seed_;
};

}  // namespace

Ref<MachineTopology> random_topology(unsigned seed) { return new RandomTopology(seed); }

}  // namespace sc::test
