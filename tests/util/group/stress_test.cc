// Random calls on random groups, blocking and not, with delays. Every result is checked.
// SCMSG_STRESS_CALLS sets their number.
#include <cstdlib>
#include <deque>
#include <random>
#include <thread>

#include <util/group/both_channels.h>

namespace sc::test {
namespace {

using Value = std::uint64_t;

/// One call, with data that no other has, and the answer that this rank works out alone.
class Trial {
 public:
  /// All members give the same `seed`.
  Trial(const Ref<MessageGrp>& grp, Value seed) : grp_(grp), salt_(seed) {
    const auto random = [&] { return (seed = seed * 6364136223846793005 + 1) >> 32; };
    const int me = grp->me();
    const int nproc = grp->n();
    const int root = static_cast<int>(random() % nproc);
    const int most_bits = random() % 64 == 0 ? 17 : 9;
    const auto n = static_cast<Count>(random() % (Value{2} << random() % most_bits));
    const auto sum_of = [&](int nrank, Count i) {
      Value sum = 0;
      for (int rank = 0; rank < nrank; ++rank) sum += value(rank, i);
      return sum;
    };
    const auto from = [&](int rank, Count first) {
      return [=, this](Count i) { return value(rank, first + i); };
    };
    const auto sums = [&](int nrank, Count first) {
      return [=](Count i) { return sum_of(nrank, first + i); };
    };
    for (Count i = 0; i < n * nproc; ++i) in_.push_back(value(me, i));
    out_.assign(in_.begin(), in_.end());
    expected_ = out_;
    std::vector<Count> counts(nproc);
    std::ranges::generate(counts, [&] { return static_cast<Count>(random() % (n + 1)); });

    Value* const in = in_.data();
    Value* const out = out_.data();
    // Each rank chooses by itself whether to block.
    const bool blocks = (random() >> me) % 2 == 0;
    const auto make = [&](auto call) {
      if (blocks) return call(*grp);
      AsyncCollectives async = grp->async();
      handles_[0] = call(async);
    };
    switch (random() % 10) {
      case 0: expect(n, sums(nproc, 0)), make([&](auto& g) { return g.sum(out, n); }); break;
      case 1: expect(n, from(root, 0)), make([&](auto& g) { return g.bcast(out, n, root); }); break;
      case 2:
        expect(me == root ? n : 0, sums(nproc, 0));
        make([&](auto& g) { return g.sum(out, n, nullptr, root); });
        break;
      case 3:
        expect(n, sums(std::max(me, 1), 0));
        make([&](auto& g) { return g.exclusive_scan(out, n, std::plus<>()); });
        break;
      case 4:
        expect(n, sums(nproc, me * n)), make([&](auto& g) { return g.sum_scatter(in, n, out); });
        break;
      case 5:
        for (int rank = 0; rank < nproc; ++rank) expect(n, from(rank, me * n));
        make([&](auto& g) { return g.alltoall(in, n, out); });
        break;
      case 6:
        for (int rank = 0; rank < nproc; ++rank) expect(counts[rank], from(rank, 0));
        make([&](auto& g) { return g.allgatherv(in, out, counts); });
        break;
      case 7:
        for (int rank = 0; rank < nproc && me == root; ++rank) expect(counts[rank], from(rank, 0));
        make([&](auto& g) { return g.gatherv(in, counts[me], out, counts, root); });
        break;
      case 8: make([](auto& g) { return g.sync(); }); break;
      default: {
        const int sender = (me + nproc - root) % nproc;
        const int type = static_cast<int>(salt_ >> 33);
        expect(n, from(sender, 0));
        grp->nb_recvt(blocks ? sender : MessageGrp::AnySender, type, out, n, handles_[0]);
        grp->nb_sendt((me + root) % nproc, type, in, n, handles_[1]);
      }
    }
  }

  void finish() const {
    for (const MessageHandle& handle : handles_) handle.wait();
    CPPUNIT_ASSERT(out_ == expected_);
  }

 private:
  Value value(int rank, Count i) const {
    return (salt_ + i) * (2 * Value(rank) + 1) ^ Value(rank) << 50;
  }
  /// The next `n` elements of the output.
  void expect(Count n, const auto& answer) {
    for (Count i = 0; i < n; ++i) expected_[nexpected_++] = answer(i);
  }

  Ref<MessageGrp> grp_;
  Value salt_;
  std::vector<Value> in_;
  std::vector<Value> out_;
  std::vector<Value> expected_;
  std::size_t nexpected_ = 0;
  MessageHandle handles_[2];
};

void stress(MessageGrp& grp, long ncall) {
  std::mt19937_64 common(grp.n());
  std::mt19937_64 own(100 + grp.me());
  std::vector<Ref<MessageGrp>> groups(4, &grp);
  std::deque<Trial> under_way;
  for (long call = 0; call < ncall; ++call) {
    const std::size_t which = common() % groups.size();
    if (const Value draw = common(); which > 0 && draw % 64 == 0) {
      const Value mine = draw >> (8 + 4 * grp.me());
      groups[which] = grp.split(static_cast<int>(mine % 2), static_cast<int>(mine / 2 % 8));
    }
    if (own() % 1024 == 0) std::this_thread::sleep_for(std::chrono::microseconds(own() % 300));
    under_way.emplace_back(groups[which], common());
    for (const std::size_t most = own() % 6; under_way.size() > most; under_way.pop_front()) {
      under_way.front().finish();
    }
  }
  for (const Trial& trial : under_way) trial.finish();
}

class StressTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(StressTest);
  CPPUNIT_TEST(random_calls);
  CPPUNIT_TEST_SUITE_END();

  /// The calls are shared among four settings.
  void random_calls() {
    const char* const wanted = std::getenv("SCMSG_STRESS_CALLS");
    const long ncall = (wanted != nullptr ? std::stol(wanted) : 8000) / 4;
    for (const int nproc : {2, 5})
      on_both_channels(nproc, [&](MessageGrp& grp) { stress(grp, ncall); });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(StressTest);

}  // namespace
}  // namespace sc::test
