// Bad arguments, calls that disagree, and ranks that go missing.
#include <algorithm>
#include <atomic>
#include <latch>
#include <stdexcept>

#include <util/group/group_checks.h>
#include <util/group/hcube.h>

namespace sc::test {
namespace {

/// Rank 1 makes `odd_call` where the others make `call`; then all go on to a barrier.
void assert_disagreement(const std::function<void(MessageGrp&, double*)>& call,
                         const std::function<void(MessageGrp&, double*)>& odd_call,
                         std::initializer_list<std::string> words) {
  for (const int n : {2, 3}) {
    std::atomic<int> nfinished = 0;
    const auto rank = [&](MessageGrp& grp) {
      std::vector<double> data(100000, 1.0);
      (grp.me() == 1 ? odd_call : call)(grp, data.data());
      grp.sync();
      ++nfinished;
    };
    fails<CommunicationError>([&] { on_threads(n, "", rank); }, words);
    CPPUNIT_ASSERT_EQUAL(0, nfinished.load());
  }
}

class FaultTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(FaultTest);
  CPPUNIT_TEST(bad_arguments_leave_the_group_usable);
  CPPUNIT_TEST(calls_that_disagree);
  CPPUNIT_TEST(no_wrong_data_over_the_transport);
  CPPUNIT_TEST(a_bad_argument_on_one_rank);
  CPPUNIT_TEST(a_rank_throws_or_returns);
  CPPUNIT_TEST(timeout_names_the_missing_rank);
  CPPUNIT_TEST(a_late_rank_never_reads_a_failed_ranks_buffer);
  CPPUNIT_TEST(ranks_set_up_differently);
  CPPUNIT_TEST_SUITE_END();

  void bad_arguments_leave_the_group_usable() {
    on_threads(2, "", [](MessageGrp& grp) {
      double x[4] = {1, 1, 1, 1};
      double* const null = nullptr;
      using Error = ProgrammingError;
      fails<Error>([&] { grp.sum(x, -3); }, {"sum", "negative", "-3"});
      fails<Error>([&] { grp.sum(x, Count{1} << 61); }, {"more than any memory"});
      fails<Error>([&] { grp.bcast(x, 1, 2); }, {"bcast", "root 2 is out of range", "0 to 1"});
      fails<Error>([&] { grp.max(x, 1, nullptr, -2); }, {"max", "root -2"});
      fails<Error>([&] { grp.sum(null, 1); }, {"null"});
      fails<Error>([&] { grp.alltoall(x, 1, x + 1); }, {"overlap"});
      fails<Error>([&] { grp.send(2, x, 1); }, {"send", "target 2"});
      fails<Error>([&] { grp.recv(0, x, -1); }, {"recv", "negative"});
      fails<Error>([&] { grp.allocate<double>(-1); }, {"allocate", "negative"});
      GrpArithmeticXOrReduce<double> meaningless;
      fails<Error>([&] { grp.reduce(x, 1, meaningless); }, {"does not apply"});
      fails<MemAllocFailed>([&] { grp.allocate<char>(grp.me() * (Count{1} << 50)); },
                            {"rank 1", "1125899906842624 bytes"});
      grp.sum(null, 0);
      grp.sum(x, 4);
      CPPUNIT_ASSERT_EQUAL(2.0, x[3]);
    });
  }

  void calls_that_disagree() {
    const auto sum = [](Count n) { return [n](MessageGrp& grp, double* x) { grp.sum(x, n); }; };
    const auto bcast = [](int root) {
      return [root](MessageGrp& grp, double* x) { grp.bcast(x, 1, root); };
    };
    assert_disagreement(sum(100), sum(101),
                        {"sum of 100 double", "rank 1 called sum of 101 double"});
    assert_disagreement(sum(1), sum(0), {"sum of 1 double", "sum of 0 double"});
    assert_disagreement(sum(1), sum(100000), {"sum of 1 double", "sum of 100000 double"});
    assert_disagreement(sum(5), [](MessageGrp& grp, double* x) { grp.max(x, 5); }, {"max of 5"});
    assert_disagreement(sum(1), [](MessageGrp& grp, double*) { grp.sync(); },
                        {"rank 1 called sync"});
    assert_disagreement(sum(1),
                        [](MessageGrp& grp, double* x) { grp.sum(reinterpret_cast<long*>(x), 1); },
                        {"int64"});
    // Both send, or both wait.
    assert_disagreement(bcast(0), bcast(1), {"from rank 0", "from rank 1"});
    assert_disagreement(bcast(1), bcast(0), {"from rank 0", "from rank 1"});
  }

  void no_wrong_data_over_the_transport() {
    on_threads(2, "shared_memory = no", [](MessageGrp& grp) {
      std::vector<double> data(1001, 1.0);
      fails<CommunicationError>([&] { grp.sum(data.data(), 1000 + grp.me()); }, {"rank"});
      CPPUNIT_ASSERT(data == std::vector(1001, 1.0));
      fails<CommunicationError>([&] { grp.sync(); }, {"the message group has failed"});
    });
  }

  void a_bad_argument_on_one_rank() {
    const auto retry = [](MessageGrp& grp, double* x) {
      fails<ProgrammingError>([&] { grp.sum(x, -1); }, {"negative"});
      grp.sum(x, 1);
    };
    assert_disagreement([](MessageGrp& grp, double* x) { grp.sum(x, 1); }, retry, {"bad argument"});
  }

  void a_rank_throws_or_returns() {
    for (const char* channel : {"topology<RingTopology>:()", "shared_memory = no"}) {
      const auto throws = [](MessageGrp& grp) {
        if (grp.me() == 2) throw std::domain_error("no convergence");
        grp.sync();
      };
      fails<std::domain_error>([&] { on_threads(5, channel, throws); }, {"no convergence"});
      const auto returns = [](MessageGrp& grp) {
        if (grp.me() != 2) grp.sync();
      };
      fails<CommunicationError>([&] { on_threads(5, channel, returns); },
                                {"rank 2, which has left"});
    }
    const auto hears_cause = [](MessageGrp& grp) {
      if (grp.me() == 2) throw std::domain_error("no convergence");
      fails<CommunicationError>([&] { grp.sync(); }, {"on rank 2, no convergence"});
    };
    std::atomic<int> nheard = 0;
    const auto counted = [&](MessageGrp& grp) { hears_cause(grp), ++nheard; };
    fails<std::domain_error>([&] { on_threads(9, "topology<RingTopology>:()", counted); },
                             {"no convergence"});
    CPPUNIT_ASSERT_EQUAL(8, nheard.load());
  }

  void timeout_names_the_missing_rank() {
    for (const char* channel : {"", "shared_memory = no"}) {
      std::latch timed_out(1);
      on_threads(2, std::string("timeout = 1 ") + channel, [&](MessageGrp& grp) {
        if (grp.me() == 1) return timed_out.wait();
        const std::shared_ptr<void> at_exit(nullptr, [&](void*) { timed_out.count_down(); });
        double x = 0;
        fails<Timeout>([&] { grp.sum(x); },
                       {"sum of 1 double", "rank 0 of 2", "for rank 1", "\"timeout\""});
      });
    }
  }

  void a_late_rank_never_reads_a_failed_ranks_buffer() {
    for (const char* channel : {"", "shared_memory = no"}) {
      std::latch overwritten(1);
      on_threads(2, std::string("timeout = 1 ") + channel, [&](MessageGrp& grp) {
        SharedBuffer<double> data = grp.allocate<double>(8192);
        if (grp.me() == 0) {
          const std::shared_ptr<void> at_exit(nullptr, [&](void*) { overwritten.count_down(); });
          fails<Timeout>([&] { grp.bcast(data); }, {"rank 1"});
          return static_cast<void>(std::ranges::fill(data, 666));
        }
        overwritten.wait();
        fails<CommunicationError>([&] { grp.bcast(data); }, {"rank 0"});
        CPPUNIT_ASSERT(std::ranges::count(data, 666) == 0);
      });
    }
  }

  void ranks_set_up_differently() {
    /// Its priority differs each time that it is asked.
    struct Fickle : CollectiveComponent {
      int priority() const override { return ++nasked; }
      std::unique_ptr<CollectiveModule> open(MessageGrp&, ComponentHost&) override {
        return nullptr;
      }
      mutable std::atomic<int> nasked = 0;
    };
    GroupOptions options;
    options.components.emplace_back(new Fickle);
    fails<InputError>([&] { on_unbuffered_transport({0, 0}, options, [](MessageGrp&) {}); },
                      {"ranks 0 and 1", "differently", "topology<AutoTopology>"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(FaultTest);

}  // namespace
}  // namespace sc::test
