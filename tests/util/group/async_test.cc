// Non-blocking calls: what keeps them going, who owns what, and how they fail.
#include <latch>
#include <thread>

#include <util/group/both_channels.h>

namespace sc::test {
namespace {

constexpr Count long_length = 300000;

class AsyncTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(AsyncTest);
  CPPUNIT_TEST(run_in_the_order_issued);
  CPPUNIT_TEST(every_wait_advances_all_calls);
  CPPUNIT_TEST(a_wait_advances_an_unrelated_group);
  CPPUNIT_TEST(arguments_need_not_outlive_the_start);
  CPPUNIT_TEST(a_refusal_takes_its_place_in_the_queue);
  CPPUNIT_TEST(dropping_a_handle);
  CPPUNIT_TEST(a_handle_outlives_its_group);
  CPPUNIT_TEST(polling_finds_a_disagreement);
  CPPUNIT_TEST_SUITE_END();

  /// Each call reads what the one before wrote.
  void run_in_the_order_issued() {
    on_both_channels(3, [](MessageGrp& grp) {
      std::vector<long> values(long_length, grp.me());
      std::vector<MessageHandle> handles;
      handles.push_back(grp.async().sum(values));
      handles.push_back(grp.async().scan(values.data(), long_length, std::plus<>()));
      handles.push_back(grp.async().bcast(values, 1));
      grp.sum(values);
      for (const MessageHandle& handle : handles) CPPUNIT_ASSERT(handle.test());
      CPPUNIT_ASSERT(values == std::vector(long_length, 18L));
    });
  }

  /// Rank 1 finishes each call before it lets rank 0 out of a wait for something else.
  void every_wait_advances_all_calls() {
    using Blocker = std::function<void(MessageGrp&, MessageGrp&)>;
    const Blocker blockers[] = {
        [](MessageGrp& grp, MessageGrp&) {
          grp.me() ? grp.raw_send(0, nullptr, 0) : grp.raw_recv(1, nullptr, 0);
        },
        [](MessageGrp&, MessageGrp& other) { other.sync(); },
        [](MessageGrp&, MessageGrp& other) { other.clone(); },
        [](MessageGrp&, MessageGrp& other) {
          for (const MessageHandle handle = other.async().sync(); !handle.test();)
            std::this_thread::yield();
        },
        [](MessageGrp&, MessageGrp& other) {
          if (other.me() == 1) return other.sendt(0, 0, 1);
          while (!other.probet(1, 0)) std::this_thread::yield();
        }};
    for (const Blocker& blocker : blockers) {
      on_both_channels(2, [&](MessageGrp& grp) {
        const Ref<MessageGrp> other = grp.clone();
        std::vector<int> summed(long_length, 1);
        std::vector<int> sent(long_length, grp.me());
        const MessageHandle sum = grp.async().sum(summed);
        MessageHandle message;
        grp.me() == 0 ? grp.nb_recvt(1, 0, sent.data(), long_length, message)
                      : grp.nb_sendt(0, 0, sent.data(), long_length, message);
        if (grp.me() == 0) blocker(grp, *other);
        sum.wait();
        message.wait();
        if (grp.me() == 1) blocker(grp, *other);
        CPPUNIT_ASSERT(summed.back() == 2 && sent.back() == 1);
      });
    }
  }

  void a_wait_advances_an_unrelated_group() {
    std::latch made(2);
    std::latch used(2);
    Ref<MessageGrp> others[2];
    std::jthread owner([&] {
      on_threads(2, "", [&](MessageGrp& grp) {
        others[grp.me()] = &grp;
        made.count_down();
        used.wait();
      });
    });
    made.wait();
    on_threads(2, "", [&](MessageGrp& grp) {
      const std::shared_ptr<void> at_exit(nullptr, [&](void*) { used.count_down(); });
      std::vector<int> values(long_length, 1);
      const MessageHandle sum = others[grp.me()]->async().sum(values);
      if (grp.me() == 0) grp.sync();
      sum.wait();
      if (grp.me() == 1) grp.sync();
      CPPUNIT_ASSERT_EQUAL(2, values.back());
    });
  }

  void arguments_need_not_outlive_the_start() {
    std::latch started(1);
    on_threads(2, "", [&](MessageGrp& grp) {
      if (grp.me() == 1) started.wait();
      int value = 1;
      int digits = grp.me() + 1;
      const int part[] = {grp.me() + 5, 9};
      std::vector<int> whole(3);
      std::vector<int> counts{1, 2};
      MessageHandle handles[4];
      handles[0] = grp.async().reduce(
          value, [bias = std::vector{10}](int a, int b) { return a + b + bias[0]; });
      handles[1] =
          grp.async().reduce(digits, non_commutative([](int a, int b) { return 10 * a + b; }));
      handles[2] = grp.async().allgatherv(part, whole.data(), counts);
      handles[3] = grp.async().reduce(value, GrpProductReduce<int>());
      counts = {-1, -1};
      if (grp.me() == 0) started.count_down();
      for (const MessageHandle& handle : handles) grp.wait(handle);
      CPPUNIT_ASSERT(value == 144 && digits == 12 && whole == std::vector({5, 6, 9}));
    });
  }

  /// Rank 0's first call is still queued at the mistake, and rank 1's is over.
  void a_refusal_takes_its_place_in_the_queue() {
    std::latch refused(1);
    on_threads(2, "", [&](MessageGrp& grp) {
      if (grp.me() == 1) refused.wait();
      int values[] = {1, 2};
      const MessageHandle handles[] = {grp.async().sum(values[0]), grp.async().sum(values[1])};
      if (grp.me() == 1) handles[1].wait();
      fails<ProgrammingError>([&] { grp.async().sum(values, -1).wait(); }, {"negative"});
      if (grp.me() == 0) refused.count_down();
      grp.sum(values, 2);
      CPPUNIT_ASSERT(values[0] == 4 && values[1] == 8);
    });
  }

  void dropping_a_handle() {
    on_both_channels(2, [](MessageGrp& grp) {
      int unwanted = 0;
      int wanted = 0;
      MessageHandle handle;
      grp.nb_recvt(MessageGrp::AnySender, 1, unwanted, handle);
      handle = {};
      grp.sync();
      grp.nb_sendt(1 - grp.me(), 1, 7, handle);
      grp.recvt(1 - grp.me(), 1, wanted);
      handle.wait();
      CPPUNIT_ASSERT(unwanted == 0 && wanted == 7);
    });
    std::latch dropped(1);
    on_threads(2, "", [&](MessageGrp& grp) {
      SharedBuffer<int> values = grp.allocate<int>(long_length);
      if (grp.me() == 0) {
        static_cast<void>(grp.async().bcast(values));
        std::ranges::fill(values, 666);
        dropped.count_down();
      }
      dropped.wait();
      fails<CommunicationError>([&] { grp.bcast(values); }, {"handle", "was dropped"});
      CPPUNIT_ASSERT(grp.me() == 0 || std::ranges::count(values, 666) == 0);
    });
  }

  void a_handle_outlives_its_group() {
    on_both_channels(2, [](MessageGrp& grp) {
      std::vector<int> values(long_length, 1);
      const MessageHandle sum = grp.clone()->async().sum(values);
      sum.wait();
      CPPUNIT_ASSERT_EQUAL(2, values.back());
    });
    int value = 0;
    MessageHandle pending;
    MessageHandle complete;
    {
      ProcMessageGrp grp;
      grp.nb_recvt(0, 1, value, pending);
      complete = grp.async().sync();
    }
    complete.wait();
    fails<CommunicationError>([&] { pending.wait(); }, {"has left"});
  }

  void polling_finds_a_disagreement() {
    on_threads(2, "", [](MessageGrp& grp) {
      int value = 0;
      const MessageHandle handle = grp.async().bcast(value, 1 - grp.me());
      const auto poll = [&] {
        while (!handle.test()) std::this_thread::yield();
      };
      fails<CommunicationError>(poll, {"calls disagree", "from rank 0", "from rank 1"});
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(AsyncTest);

}  // namespace
}  // namespace sc::test
