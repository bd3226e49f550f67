// Messages from one rank to another.
#include <latch>
#include <numeric>

#include <util/group/group_checks.h>

namespace sc::test {
namespace {

std::vector<int> numbered(std::size_t n, int first) {
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), first);
  return values;
}

void on_both_channels(int n, const std::function<void(MessageGrp&)>& fn) {
  for (const char* channel : {"", "shared_memory = no"}) on_threads(n, channel, fn);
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
    grp.send(0, 1);
    fails<ProgrammingError>([&] { grp.recv(0, real); }, {"has 4 bytes", "needs 8"});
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
