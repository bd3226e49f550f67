// The example transport's framing and matching, on the two ends of a loopback connection.
#include <chrono>
#include <memory>

#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>

#include <support/checks.h>
#include <tcp/connection.h>
#include <util/group/errors.h>

namespace tcp {
namespace {

namespace asio = boost::asio;
using checks::fails;
using sc::CommunicationError;
using Bytes = std::vector<std::byte>;

Bytes bytes(std::size_t n, int value) { return Bytes(n, static_cast<std::byte>(value)); }

class TcpConnectionTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(TcpConnectionTest);
  CPPUNIT_TEST(receives_match_by_tag_in_the_order_started);
  CPPUNIT_TEST(short_sends_need_no_help);
  CPPUNIT_TEST(both_sides_send_more_than_the_sockets_hold);
  CPPUNIT_TEST(a_forgotten_receive_leaves_its_message_to_the_next);
  CPPUNIT_TEST(what_was_sent_before_a_close_is_delivered);
  CPPUNIT_TEST(only_a_farewell_means_that_the_peer_has_left);
  CPPUNIT_TEST(a_message_longer_than_its_receive);
  CPPUNIT_TEST(impossible_and_cut_frames);
  CPPUNIT_TEST_SUITE_END();

 public:
  void setUp() override { a_ = std::make_unique<Connection>(connect_to_b(), "b"); }

 private:
  /// Makes `b_` anew, and returns its other end.
  Socket connect_to_b() {
    asio::ip::tcp::acceptor acceptor(io_, {asio::ip::address_v4::loopback(), 0});
    Socket socket(io_);
    socket.connect(acceptor.local_endpoint());
    b_ = std::make_unique<Connection>(acceptor.accept(), "a");
    return socket;
  }

  void until(const std::function<bool()>& done) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (!done()) {
      CPPUNIT_ASSERT_MESSAGE("no progress", std::chrono::steady_clock::now() < deadline);
      if (a_) a_->advance();
      b_->advance();
    }
  }

  Bytes finish(Connection& end, int tag, std::uint64_t id, std::size_t room) {
    Bytes data(room);
    until([&] { return end.take(tag, id, data); });
    end.forget(tag, id);
    return data;
  }

  Bytes receive(Connection& end, int tag, std::size_t room) {
    end.expect(tag, ++last_id_);
    return finish(end, tag, last_id_, room);
  }

  void receives_match_by_tag_in_the_order_started() {
    b_->expect(5, 1);
    b_->expect(5, 2);
    for (const int value : {1, 2, 3}) a_->send(5, bytes(2, value));
    a_->send(0, {});
    a_->send(sc::Transport::highest_tag, bytes(1, 4));
    CPPUNIT_ASSERT(
        (receive(*b_, sc::Transport::highest_tag, 2) == Bytes{std::byte{4}, std::byte{0}}));
    CPPUNIT_ASSERT(finish(*b_, 5, 2, 2) == bytes(2, 2));
    CPPUNIT_ASSERT(receive(*b_, 5, 2) == bytes(2, 3));
    CPPUNIT_ASSERT(finish(*b_, 5, 1, 2) == bytes(2, 1));
    CPPUNIT_ASSERT(receive(*b_, 0, 0).empty());
  }

  void short_sends_need_no_help() {
    constexpr int count = 10000;
    for (int i = 0; i < count; ++i) CPPUNIT_ASSERT(a_->sent(a_->send(0, bytes(4096, i))));
    CPPUNIT_ASSERT(!a_->sent(a_->send(1, bytes(4097, 0))) && a_->has_undelivered());
    for (int i = 0; i < count; ++i) CPPUNIT_ASSERT(receive(*b_, 0, 4096) == bytes(4096, i));
    until([&] { return !a_->has_undelivered(); });
  }

  void both_sides_send_more_than_the_sockets_hold() {
    constexpr int count = 24;
    std::uint64_t a_mark = 0;
    std::uint64_t b_mark = 0;
    for (int i = 0; i < count; ++i) {
      a_mark = a_->send(0, bytes(1 << 20, i));
      b_mark = b_->send(0, bytes(1 << 20, -i));
    }
    until([&] { return a_->sent(a_mark) && b_->sent(b_mark); });
    for (int i = 0; i < count; ++i) {
      CPPUNIT_ASSERT(receive(*b_, 0, 1 << 20) == bytes(1 << 20, i));
      CPPUNIT_ASSERT(receive(*a_, 0, 1 << 20) == bytes(1 << 20, -i));
    }
  }

  void a_forgotten_receive_leaves_its_message_to_the_next() {
    for (const int id : {1, 2, 3}) b_->expect(0, id);
    b_->forget(0, 1);
    a_->send(0, bytes(8, 7));
    a_->send(1, {});
    receive(*b_, 1, 0);
    b_->forget(0, 2);
    CPPUNIT_ASSERT(finish(*b_, 0, 3, 8) == bytes(8, 7));
  }

  void what_was_sent_before_a_close_is_delivered() {
    for (int i = 0; i < 200; ++i) a_->send(1, bytes(8, i));
    until([&] { return !a_->has_undelivered(); });
    a_.reset();
    fails<CommunicationError>([&] { receive(*b_, 0, 8); }, {"receive from a", "closed"});
    fails<CommunicationError>([&] { until([&] { return !b_->sent(b_->send(0, {})); }); },
                              {"cannot send to a"});
    for (int i = 0; i < 200; ++i) CPPUNIT_ASSERT(receive(*b_, 1, 8) == bytes(8, i));
    fails<CommunicationError>([&] { receive(*b_, 1, 8); }, {"closed"});
  }

  void only_a_farewell_means_that_the_peer_has_left() {
    for (const bool is_clean : {false, true}) {
      setUp();
      a_->send(1, bytes(8, 1));
      if (is_clean) a_->say_farewell();
      until([&] { return !a_->has_undelivered(); });
      a_.reset();
      const auto has_left = [](const std::function<void()>& transfer) {
        try {
          transfer();
        } catch (const CommunicationError& error) {
          return dynamic_cast<const sc::PeerHasLeft*>(&error) != nullptr;
        }
        CppUnit::Asserter::fail("no exception");
      };
      const auto send = [&] { until([&] { return !b_->sent(b_->send(0, {})); }); };
      CPPUNIT_ASSERT_EQUAL(is_clean, has_left(send));
      CPPUNIT_ASSERT(receive(*b_, 1, 8) == bytes(8, 1));
      CPPUNIT_ASSERT_EQUAL(is_clean, has_left([&] { receive(*b_, 1, 8); }));
    }
  }

  void a_message_longer_than_its_receive() {
    a_->send(0, bytes(9, 1));
    fails<CommunicationError>([&] { receive(*b_, 0, 8); }, {"a sent 9 bytes to a receive of 8"});
  }

  void impossible_and_cut_frames() {
    const auto refused = [&](Connection::Header header, const std::string& why) {
      Socket raw = connect_to_b();
      asio::write(raw, asio::buffer(&header, sizeof header));
      raw.close();
      fails<CommunicationError>([&] { receive(*b_, 0, 8); }, {why});
    };
    refused({0, (1 << 20) + 1}, "length 1048577");
    refused({32765, 0}, "tag 32765");
    refused({0, 8}, "closed");
  }

  asio::io_context io_;
  std::unique_ptr<Connection> a_;
  std::unique_ptr<Connection> b_;
  std::uint64_t last_id_ = 100;
};
CPPUNIT_TEST_SUITE_REGISTRATION(TcpConnectionTest);

}  // namespace
}  // namespace tcp
