// clone, split and subset: who ends up where, how long it all lives, and threads.
#include <future>
#include <iostream>
#include <latch>
#include <random>
#include <sstream>

#include <util/group/both_channels.h>

namespace sc::test {
namespace {

/// The members' ranks in the first group, as the group itself finds them.
std::vector<int> census(MessageGrp& grp, int first_rank) {
  std::vector<int> ranks(grp.n());
  grp.allgather(&first_rank, 1, ranks.data());
  CPPUNIT_ASSERT(ranks == grp.process_group().processes());
  return ranks;
}

class DerivedTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(DerivedTest);
  CPPUNIT_TEST(random_splits_live_and_die_in_any_order);
  CPPUNIT_TEST(subsets);
  CPPUNIT_TEST(bad_subsets_are_refused_on_all);
  CPPUNIT_TEST(nodes_and_topologies);
  CPPUNIT_TEST(who_outlives_whom);
  CPPUNIT_TEST(a_message_that_was_never_received_goes_with_its_group);
  CPPUNIT_TEST(a_failure_reaches_the_derived_groups);
  CPPUNIT_TEST(too_many_at_once);
  CPPUNIT_TEST(threads_use_clones_at_once);
  CPPUNIT_TEST(two_threads_in_one_group);
  CPPUNIT_TEST(debug_counts_them_all);
  CPPUNIT_TEST_SUITE_END();

  /// Each rank drops its old groups at times of its own, so addresses and memory are reused
  /// unevenly.
  void random_splits_live_and_die_in_any_order() {
    const auto rank = [](MessageGrp& grp) {
      std::mt19937 common(3);
      std::mt19937 own(grp.me());
      std::vector<Ref<MessageGrp>> old(3);
      for (int round = 0; round < 150; ++round) {
        std::vector<std::array<int, 3>> wishes;
        for (const int other : all_ranks(grp)) {
          wishes.push_back(
              {static_cast<int>(common() % 7 / 2 % 3) - 1, static_cast<int>(common() % 3), other});
        }
        const auto [colour, order, me] = wishes[grp.me()];
        const Ref<MessageGrp> part = grp.split(colour, order);
        CPPUNIT_ASSERT(part.null() == (colour < 0));
        old[own() % 3] = own() % 2 ? part : nullptr;
        if (part.null()) continue;
        std::ranges::sort(wishes);
        std::vector<int> expected;
        for (const auto& wish : wishes) {
          if (wish[0] == colour) expected.push_back(wish[2]);
        }
        CPPUNIT_ASSERT(census(*part, me) == expected);
        std::vector<int> values(round % 10 ? 20 : 90000, round);
        part->sum(values);
        CPPUNIT_ASSERT(values == std::vector(values.size(), round * part->n()));
        std::ranges::reverse(expected);
        CPPUNIT_ASSERT(census(*part->split(0, -part->me()), me) == expected);
      }
    };
    on_both_channels(4, rank);
    on_unbuffered_transport({0, 1, 0, 1, 0}, {}, rank);
  }

  void subsets() {
    on_threads(5, "", [](MessageGrp& grp) {
      const int me = grp.me();
      const Ref<MessageGrp> odd = grp.subset({3, 1});
      CPPUNIT_ASSERT(me % 2 ? census(*odd, me) == std::vector({1, 3}) : odd.null());
      CPPUNIT_ASSERT(grp.subset(std::set<int>()).null() && grp.subset(ProcessGroup()).null());
      const ProcessGroup upper = grp.process_group().include({4, 2, 3});
      const ProcessGroup own = me > 1 ? upper : grp.process_group().difference(upper);
      const Ref<MessageGrp> half = grp.subset(own);
      CPPUNIT_ASSERT(census(*half, me) == own.processes() && half->me() == own.me());
      const Ref<MessageGrp> ends = half->subset(own.include({own.size() - 1, 0}));
      CPPUNIT_ASSERT(me == 2
                         ? ends.null()
                         : census(*ends, me) == (me > 1 ? std::vector{3, 4} : std::vector{1, 0}));
    });
  }

  void bad_subsets_are_refused_on_all() {
    on_threads(3, "", [](MessageGrp& grp) {
      using Error = ProgrammingError;
      fails<Error>([&] { grp.subset({0, grp.me() == 1 ? 3 : 1}); }, {"subset on rank 1"});
      fails<Error>([&] { grp.subset({0, grp.me() == 0 ? 1 : 2}); },
                   {"rank 0 names 2 members", "only 1"});
      fails<Error>([&] { grp.subset(ProcessGroup::world(3)); }, {"not in this group"});
      const Ref<MessageGrp> alone = grp.split(grp.me());
      fails<Error>([&] { alone->subset(grp.process_group()); }, {"not in this group"});
      CPPUNIT_ASSERT_EQUAL(3, grp.clone()->n());
    });
  }

  void nodes_and_topologies() {
    on_unbuffered_transport({7, 3, 7, 3, 5}, {}, [](MessageGrp& grp) {
      const Ref<MessageGrp> node = grp.split_by_node();
      const std::vector<int> members[] = {{0, 2}, {1, 3}, {4}};
      CPPUNIT_ASSERT(census(*node, grp.me()) == members[grp.node(grp.me())]);
      CPPUNIT_ASSERT(node->nnode() == 1 && node->shares_memory_with(0) == (node->n() > 1));
      const Ref<MessageGrp> reversed = grp.split(0, -grp.me());
      CPPUNIT_ASSERT(reversed->nnode() == 3 && reversed->node(1) == 1 && reversed->node(4) == 2);
    });
    on_threads(3, "topology<GraphTopology>: (n = 3 links = [[0 1] [1 2]])", [](MessageGrp& grp) {
      CPPUNIT_ASSERT(grp.clone()->topology() == grp.topology());
      const Ref<MessageGrp> part = grp.split(grp.me() % 2);
      CPPUNIT_ASSERT_EQUAL(std::string("AutoTopology"),
                           std::string(part->topology()->class_name()));
      CPPUNIT_ASSERT_EQUAL(2 - grp.me() % 2, static_cast<int>(census(*part, grp.me()).size()));
    });
  }

  void who_outlives_whom() {
    Ref<MessageGrp> first = new ProcMessageGrp;
    Ref<MessageGrp> last = first->clone()->clone();
    first = nullptr;
    last->sync();
    {
      ProcMessageGrp on_stack;
      on_stack.clone()->sync();
      last = on_stack.clone();
    }
    fails<CommunicationError>([&] { last->sync(); }, {"has left"});
    auto unmanaged = std::make_unique<ProcMessageGrp>();
    unmanaged->unmanage();
    last = unmanaged->clone();
    unmanaged.reset();
    fails<CommunicationError>([&] { last->sync(); }, {"has left"});
  }

  void a_message_that_was_never_received_goes_with_its_group() {
    on_both_channels(2, [](MessageGrp& grp) {
      for (int round = 0; round < 6; ++round) {
        const Ref<MessageGrp> clone = grp.clone();
        int value = -1;
        for (int i = 0; i < 2 && grp.me() == 0; ++i) clone->sendt(1, 0, round);
        if (grp.me() == 1) clone->recvt(0, 0, value);
        CPPUNIT_ASSERT_EQUAL(grp.me() == 1 ? round : -1, value);
        grp.sync();
        for (int i = 0; i < 4095 && round == 0; ++i) grp.clone();
      }
    });
  }

  void a_failure_reaches_the_derived_groups() {
    Ref<MessageGrp> kept[2];
    std::string heard;
    const auto rank = [&](MessageGrp& grp) {
      kept[grp.me()] = grp.clone();
      if (grp.me() == 1) throw std::domain_error("no convergence");
      try {
        kept[0]->sync();
      } catch (const CommunicationError& error) {
        heard = error.what();
      }
    };
    fails<std::domain_error>([&] { on_threads(2, "", rank); }, {"no convergence"});
    CPPUNIT_ASSERT_MESSAGE(heard, heard.find("on rank 1, no convergence") != heard.npos);
  }

  void too_many_at_once() {
    ProcMessageGrp grp;
    std::vector<Ref<MessageGrp>> clones;
    const auto fill = [&] {
      while (true) clones.push_back(grp.clone());
    };
    fails<LimitExceeded<int>>(fill, {"rank 0", "derived groups"});
    CPPUNIT_ASSERT_EQUAL(std::size_t{8190}, clones.size());
    clones.pop_back();
    grp.clone()->sync();
  }

  void threads_use_clones_at_once() {
    const auto rank = [](MessageGrp& grp) {
      std::vector<std::future<void>> threads;
      for (int thread = 1; thread <= 3; ++thread) {
        threads.push_back(std::async(std::launch::async, [thread, own = grp.clone()] {
          for (int round = 0; round < 40; ++round) {
            std::vector<int> values(round % 8 ? 3 : 80000, thread);
            const MessageHandle sum = own->async().sum(values);
            int value = thread;
            own->clone()->sum(value);
            sum.wait();
            CPPUNIT_ASSERT(value == 2 * thread && values.back() == 2 * thread);
          }
        }));
      }
      for (auto& thread : threads) thread.get();
    };
    on_both_channels(2, rank);
    on_unbuffered_transport({0, 1}, {}, rank);
  }

  /// The operation holds rank 0's first thread inside the call.
  void two_threads_in_one_group() {
    on_threads(2, "", [](MessageGrp& grp) {
      int value = 1;
      grp.reduce(value, [&](int a, int b) {
        std::async(std::launch::async, [&] {
          fails<ProgrammingError>([&] { grp.sync(); }, {"another was under way", "clone"});
        }).get();
        return a + b;
      });
      grp.sum(value);
      CPPUNIT_ASSERT_EQUAL(4, value);
    });
  }

  void debug_counts_them_all() {
    std::ostringstream printed;
    std::streambuf* const usual = std::cerr.rdbuf(printed.rdbuf());
    const std::shared_ptr<void> restore(nullptr, [&](void*) { std::cerr.rdbuf(usual); });
    const auto rank = [](MessageGrp& grp) {
      std::vector<double> values(10);
      grp.sum(values);
      grp.async().sum(values.data(), 4).wait();
      grp.clone()->sum(values[0]);
      grp.allgatherv(values.data() + 5, values.data(), {1, 3});
    };
    on_threads(2, "debug = 0", rank);
    CPPUNIT_ASSERT(printed.str().empty());
    for (const char* on : {"debug = yes", "debug = 2"}) {
      printed.str("");
      on_threads(2, on, rank);
      std::istringstream text(printed.str());
      std::string words;
      for (std::string word; text >> word;) words += word + " ";
      for (const char* expected : {"rank 0 of 2", "scmsg: sum 3 120 ", "scmsg: allgatherv 1 32 "}) {
        CPPUNIT_ASSERT_MESSAGE(words, words.find(expected) != words.npos);
      }
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(DerivedTest);

}  // namespace
}  // namespace sc::test
