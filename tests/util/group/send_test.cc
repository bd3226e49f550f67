// Messages from one rank to another.
#include <array>
#include <chrono>
#include <climits>
#include <latch>
#include <numeric>
#include <random>
#include <thread>

#include <util/group/both_channels.h>

namespace sc::test {
namespace {

std::vector<int> numbered(std::size_t n, int first) {
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), first);
  return values;
}

class SendTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(SendTest);
  CPPUNIT_TEST(every_length_there_and_back);
  CPPUNIT_TEST(from_an_allocated_buffer);
  CPPUNIT_TEST(all_send_before_any_receives);
  CPPUNIT_TEST(messages_outlast_collectives);
  CPPUNIT_TEST(shorter_and_longer_than_the_buffer);
  CPPUNIT_TEST(a_short_message_waits_for_nobody);
  CPPUNIT_TEST(single_values_widen_as_in_the_sc_toolkit);
  CPPUNIT_TEST(to_oneself);
  CPPUNIT_TEST(matching_agrees_with_a_model);
  CPPUNIT_TEST(a_wildcard_outlives_ranks_that_have_finished);
  CPPUNIT_TEST(a_wildcard_or_a_poll_does_not_outlive_a_failure);
  CPPUNIT_TEST(an_unwanted_message_holds_up_no_other);
  CPPUNIT_TEST(a_rank_that_is_busy_elsewhere_holds_up_no_other);
  CPPUNIT_TEST(a_short_send_does_not_wait_behind_a_longer_one);
  CPPUNIT_TEST(a_short_receive_leaves_its_message_to_the_next);
  CPPUNIT_TEST(bad_types_and_ranks);
  CPPUNIT_TEST_SUITE_END();

  void every_length_there_and_back() {
    const auto exchange = [](MessageGrp& grp) {
      for (const std::size_t n : {0, 1, 2, 3, 14, 15, 998, 999, 16384, 16385, 300001}) {
        for (const int sender : {0, 1}) {
          std::vector<int> data = grp.me() == sender ? numbered(n, sender) : std::vector<int>(n);
          grp.me() == sender ? grp.send(1 - sender, data) : grp.recv(sender, data);
          CPPUNIT_ASSERT(data == numbered(n, sender));
        }
      }
    };
    on_both_channels(2, exchange);
    on_unbuffered_transport({0, 1}, {}, exchange);
  }

  void from_an_allocated_buffer() {
    on_threads(2, "", [](MessageGrp& grp) {
      SharedBuffer<int> data = grp.allocate<int>(100000);
      for (int turn = 0; turn < 20; ++turn) {
        std::iota(data.begin(), data.end(), grp.me() == 0 ? turn : -1);
        grp.me() == 0 ? grp.send(1, data) : grp.recv(0, data);
        CPPUNIT_ASSERT(std::ranges::equal(data, numbered(data.size(), turn)));
      }
    });
  }

  void all_send_before_any_receives() {
    on_both_channels(3, [](MessageGrp& grp) {
      constexpr int nmessage = 1000;
      for (int i = 0; i < nmessage; ++i) {
        for (const int rank : all_ranks(grp)) grp.send(rank, numbered(i % 900, i + grp.me()));
      }
      for (const int rank : all_ranks(grp)) {
        for (int i = 0; i < nmessage; ++i) {
          std::vector<int> data(i % 900);
          grp.recv(rank, data);
          CPPUNIT_ASSERT(data == numbered(i % 900, i + rank));
        }
      }
    });
  }

  void messages_outlast_collectives() {
    on_both_channels(2, [](MessageGrp& grp) {
      for (int i = 0; i < 200 && grp.me() == 0; ++i) grp.send(1, i + 0.5);
      double total = 1;
      grp.sum(total);
      CPPUNIT_ASSERT_EQUAL(2.0, total);
      for (int i = 0; i < 200 && grp.me() == 1; ++i) {
        grp.recv(0, total);
        CPPUNIT_ASSERT_EQUAL(i + 0.5, total);
      }
    });
  }

  void shorter_and_longer_than_the_buffer() {
    on_both_channels(2, [](MessageGrp& grp) {
      for (const std::size_t n : {3, 50000}) {
        if (grp.me() == 0) {
          grp.send(1, numbered(n, 1));
          continue;
        }
        std::vector<int> data(n + 1, -1);
        fails<ProgrammingError>([&] { grp.recv(0, data.data(), 2); },
                                {"rank 0 has " + std::to_string(4 * n) + " bytes", "only 8"});
        CPPUNIT_ASSERT_EQUAL(-1, data[0]);
        grp.recv(0, data);
        CPPUNIT_ASSERT(data[n - 1] == static_cast<int>(n) && data[n] == -1);
      }
    });
  }

  void a_short_message_waits_for_nobody() {
    std::latch sent(1);
    on_threads(2, "", [&](MessageGrp& grp) {
      SharedBuffer<int> data = grp.allocate<int>(16384);
      data[16383] = grp.me() + 5;
      grp.me() == 0 ? (grp.send(1, data), sent.count_down()) : (sent.wait(), grp.recv(0, data));
      CPPUNIT_ASSERT_EQUAL(5, data[16383]);
    });
  }

  void single_values_widen_as_in_the_sc_toolkit() {
    ProcMessageGrp grp;
    enum { seven = 7 };
    double real = 9;
    int whole = -1;
    grp.send(0, 1.5F);
    grp.recv(0, real);
    CPPUNIT_ASSERT_EQUAL(1.5, real);
    grp.send(0, short{3});
    grp.send(0, true);
    grp.send(0, seven);
    for (const int expected : {3, 1, 7}) {
      grp.recv(0, whole);
      CPPUNIT_ASSERT_EQUAL(expected, whole);
    }
    MessageHandle handle;
    grp.nb_sendt(0, 0, 'a', handle);
    grp.recvt(0, 0, whole);
    CPPUNIT_ASSERT_EQUAL(97, whole);
    grp.send(0, 1);
    fails<ProgrammingError>([&] { grp.recv(0, real); }, {"has 4 bytes", "needs 8"});
  }

  /// Rank 0 draws receives that some message of rank 1's list meets, and must get the earliest.
  void matching_agrees_with_a_model() {
    struct Sent {
      int type;
      std::size_t n;
      int number;
    };
    on_both_channels(2, [](MessageGrp& grp) {
      std::mt19937 random(5);
      std::vector<Sent> sent;
      std::vector<std::vector<int>> buffers;
      std::vector<MessageHandle> handles(300);
      for (int i = 0; i < 300; ++i) {
        const std::size_t lengths[] = {0, 1, 700, 16384, 16385, 70000};
        sent.push_back({static_cast<int>(random() % 4) * (INT_MAX / 3), lengths[random() % 6], i});
        buffers.push_back(grp.me() == 1 ? numbered(sent[i].n, i) : std::vector<int>(70000));
        if (grp.me() == 1)
          grp.nb_sendt(0, sent[i].type, buffers[i].data(), Count(sent[i].n), handles[i]);
      }
      std::vector<Sent> expected;
      for (int i = 0; i < 300 && grp.me() == 0; ++i) {
        const int type = random() % 3 ? sent[random() % sent.size()].type : MessageGrp::AnyType;
        const auto first = type < 0 ? sent.begin() : std::ranges::find(sent, type, &Sent::type);
        expected.push_back(*first);
        sent.erase(first);
        grp.nb_recvt(random() % 2 ? 1 : MessageGrp::AnySender, type, buffers[i].data(), 70000,
                     handles[i]);
        if (random() % 8 == 0) handles[random() % (i + 1)].wait();
      }
      for (int i = 299; i >= 0; --i) {
        MessageInfo info;
        grp.wait(handles[i], &info);
        if (grp.me() == 1) continue;
        buffers[i].resize(info.nbyte() / sizeof(int));
        CPPUNIT_ASSERT(info.sender() == 1 && info.type() == expected[i].type &&
                       buffers[i] == numbered(expected[i].n, expected[i].number));
      }
    });
  }

  void a_wildcard_outlives_ranks_that_have_finished() {
    on_both_channels(3, [](MessageGrp& grp) {
      if (grp.me() == 2) std::this_thread::sleep_for(std::chrono::milliseconds(100));
      if (grp.me() > 0) return grp.sendt(0, 7, grp.me());
      int first = 0;
      int second = 0;
      grp.recvt(MessageGrp::AnySender, 7, first);
      grp.recvt(MessageGrp::AnySender, 7, second);
      CPPUNIT_ASSERT_EQUAL(3, first + second);
      CPPUNIT_ASSERT(!grp.probet(1, 7));
      fails<CommunicationError>([&] { grp.recvt(MessageGrp::AnySender, 7, first); }, {"has left"});
    });
  }

  void a_wildcard_or_a_poll_does_not_outlive_a_failure() {
    const std::function<void(MessageGrp&)> ways[] = {
        [](MessageGrp& grp) { grp.raw_recv(MessageGrp::AnySender, nullptr, 0); },
        [](MessageGrp& grp) {
          while (!grp.probet(MessageGrp::AnySender, 1)) std::this_thread::yield();
        },
        [](MessageGrp& grp) {
          MessageHandle handle;
          grp.raw_nb_recvt(2, 1, nullptr, 0, handle);
          while (!handle.test()) std::this_thread::yield();
        }};
    for (const char* channel : {"", "shared_memory = no"}) {
      for (const auto& way : ways) {
        std::latch noticed(1);
        std::string message;
        const auto rank = [&](MessageGrp& grp) {
          grp.sync();
          if (grp.me() == 2) throw std::domain_error("no convergence");
          if (grp.me() == 1) return noticed.wait();
          try {
            way(grp);
          } catch (const CommunicationError& error) {
            message = error.what();
          }
          noticed.count_down();
        };
        fails<std::domain_error>([&] { on_threads(3, channel, rank); }, {"no convergence"});
        CPPUNIT_ASSERT_MESSAGE(message, message.find("rank 2, which has failed") != message.npos);
      }
    }
  }

  /// Rank 1 wants nothing until rank 2 has had far more than any buffer holds.
  void an_unwanted_message_holds_up_no_other() {
    const auto rank = [](MessageGrp& grp) {
      std::vector<int> early = numbered(5000, 1);
      std::vector<int> data = numbered(10000, 2);
      MessageHandle handle;
      if (grp.me() == 0) grp.nb_sendt(1, 0, early.data(), 5000, handle);
      for (int i = 0; i < 100 && grp.me() != 1; ++i)
        grp.me() == 0 ? grp.send(2, data) : grp.recv(0, data);
      grp.sync();
      if (grp.me() == 1) grp.recvt(0, 0, data);
      handle.wait();
      CPPUNIT_ASSERT_EQUAL(grp.me() == 1 ? 5000 : 5001, data[4999]);
    };
    on_both_channels(3, rank);
    on_unbuffered_transport({0, 1, 2}, {}, rank);
  }

  /// Rank 1 is outside the library, and its messages take up the front of rank 0's staging ring.
  void a_rank_that_is_busy_elsewhere_holds_up_no_other() {
    std::latch served(1);
    on_threads(3, "", [&](MessageGrp& grp) {
      if (grp.me() == 1) served.wait();
      const auto pass = [&](int target, std::size_t n, int first) {
        std::vector<int> data = grp.me() == 0 ? numbered(n, first) : std::vector<int>(n);
        if (grp.me() == 0) grp.send(target, data);
        if (grp.me() != target) return;
        grp.recv(0, data);
        CPPUNIT_ASSERT(data == numbered(n, first));
      };
      for (int i = 0; i < 3; ++i) pass(1, 256, i);
      for (int i = 0; i < 40; ++i) pass(2, std::array{8191, 15, 1, 16384, 40001}[i % 5], i);
      if (grp.me() == 2) served.count_down();
    });
  }

  void a_short_send_does_not_wait_behind_a_longer_one() {
    on_both_channels(2, [](MessageGrp& grp) {
      std::vector<int> data = numbered(2000, grp.me());
      std::vector<MessageHandle> handles(20);
      if (grp.me() == 0) {
        for (MessageHandle& handle : handles) grp.nb_sendt(1, 0, data.data(), 2000, handle);
        grp.sendt(1, 1, 7.5F);
      }
      grp.sync();
      for (const MessageHandle& handle : handles)
        grp.me() == 0 ? handle.wait() : grp.recvt(0, 0, data);
      double last = 7.5;
      if (grp.me() == 1) grp.recvt(0, 1, last);
      CPPUNIT_ASSERT(last == 7.5 && data == numbered(2000, 0));
    });
  }

  void a_short_receive_leaves_its_message_to_the_next() {
    on_both_channels(2, [](MessageGrp& grp) {
      for (const Count n : {3, 50000}) {
        std::vector<int> data = grp.me() == 0 ? numbered(n, 1) : std::vector<int>(n);
        MessageHandle too_short;
        MessageHandle long_enough;
        if (grp.me() == 1) {
          grp.nb_recvt(0, 4, data.data(), 2, too_short);
          grp.nb_recvt(0, 4, data.data(), n, long_enough);
        }
        grp.sync();
        if (grp.me() == 0) grp.sendt(1, 4, data);
        if (grp.me() == 1) fails<ProgrammingError>([&] { too_short.wait(); }, {"buffer only 8"});
        long_enough.wait();
        CPPUNIT_ASSERT(data == numbered(n, 1));
      }
    });
  }

  void bad_types_and_ranks() {
    ProcMessageGrp grp;
    int value = 0;
    MessageHandle handle;
    fails<ProgrammingError>([&] { grp.sendt(0, -1, value); }, {"type is negative (-1)"});
    fails<ProgrammingError>([&] { grp.sendt(-1, 0, value); }, {"target -1"});
    fails<ProgrammingError>([&] { grp.recvt(0, -2, value); }, {"type is negative (-2)"});
    fails<ProgrammingError>([&] { grp.probet(1, 0); }, {"probet", "sender 1"});
    grp.nb_recvt(MessageGrp::AnySender, MessageGrp::AnyType, value, handle);
    grp.send(0, 5);
    fails<ProgrammingError>([&] { handle.wait(); }, {"would wait for ever"});
    grp.sendt(0, 3, 6);
    CPPUNIT_ASSERT(handle.test() && value == 6);
  }

  void to_oneself() {
    ProcMessageGrp grp;
    grp.send(0, 7);
    grp.send(0, numbered(100000, 0));
    int value = 0;
    std::vector<int> data(100000);
    grp.recv(0, value);
    grp.recv(0, data);
    CPPUNIT_ASSERT(value == 7 && data == numbered(100000, 0));
    fails<ProgrammingError>([&] { grp.recv(0, value); }, {"has sent nothing to itself"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(SendTest);

}  // namespace
}  // namespace sc::test
