// The example transport as a group: its collectives, its start, its end and its launcher.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>

#include <util/group/group_checks.h>

namespace sc::test {
namespace {

namespace asio = boost::asio;
using namespace std::chrono_literals;

class TcpGroupTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(TcpGroupTest);
  CPPUNIT_TEST(every_collective_in_one_group_after_another);
  CPPUNIT_TEST(a_rank_that_ends_first_delivers_its_queue);
  CPPUNIT_TEST(a_wildcard_outlasts_a_rank_that_has_left);
  CPPUNIT_TEST(linger_bounds_the_end);
  CPPUNIT_TEST(a_killed_rank);
  CPPUNIT_TEST(missing_ranks_are_named);
  CPPUNIT_TEST(stray_callers_are_not_ranks);
  CPPUNIT_TEST(bad_input);
  CPPUNIT_TEST(the_launcher_ends_a_job_with_a_failed_rank);
  CPPUNIT_TEST_SUITE_END();

  /// More short messages than the sockets hold.
  static constexpr int backlog = 10000;

  Ref<MessageGrp> join(int me, int n, const std::string& keywords = "") const {
    return group_from("<TCPMessageGrp>:(" + keywords + " rank = " + std::to_string(me) +
                      " n = " + std::to_string(n) + " folder = \"" + folder_.path.string() + "\")");
  }

  static void send_backlog(MessageGrp& grp) {
    for (int i = 0; i < backlog; ++i) grp.send(0, std::vector(900, i));
  }

  static auto start(const std::function<void()>& rank) {
    return std::async(std::launch::async, rank);
  }

  void every_collective_in_one_group_after_another() {
    for (const int n : {1, 2, 5}) {
      const auto rank = [&](int me) {
        for (const std::string topology : {"AutoTopology", "RingTopology"}) {
          const Ref<MessageGrp> grp = join(me, n, "topology<" + topology + ">:()");
          CPPUNIT_ASSERT(grp->me() == me && grp->nnode() == n);
          for (const Count size : {0, 1, 600})
            check_collectives(*grp, size, all_ranks(*grp), false);
          check_collectives(*grp, 70001, {n - 1}, false);
        }
      };
      std::vector<std::future<void>> ranks(n);
      for (int me = 0; me < n; ++me) ranks[me] = start([&, me] { rank(me); });
      for (auto& each : ranks) each.get();
      CPPUNIT_ASSERT(std::filesystem::is_empty(folder_.path));
    }
  }

  void a_rank_that_ends_first_delivers_its_queue() {
    std::promise<void> queued;
    auto sender = start([&] {
      const Ref<MessageGrp> grp = join(1, 2);
      send_backlog(*grp);
      queued.set_value();
    });
    const Ref<MessageGrp> grp = join(0, 2);
    CPPUNIT_ASSERT(queued.get_future().wait_for(30s) == std::future_status::ready);
    std::vector<int> data(900);
    for (int i = 0; i < backlog; ++i) {
      grp->recv(1, data);
      CPPUNIT_ASSERT(data == std::vector(900, i));
    }
    sender.get();
    fails<CommunicationError>([&] { grp->recv(1, data); }, {"rank 1"});
  }

  void a_wildcard_outlasts_a_rank_that_has_left() {
    auto leaver = start([&] { join(1, 3); });
    auto sender = start([&] {
      const Ref<MessageGrp> grp = join(2, 3);
      int go = 0;
      grp->recv(0, go);
      grp->send(0, go + 1);
    });
    const Ref<MessageGrp> grp = join(0, 3);
    leaver.get();
    CPPUNIT_ASSERT(!grp->probet(1, MessageGrp::AnyType));
    grp->send(2, 6);
    int value = 0;
    grp->recv(MessageGrp::AnySender, value);
    CPPUNIT_ASSERT_EQUAL(7, value);
    sender.get();
  }

  void linger_bounds_the_end() {
    auto sender = start([&] { send_backlog(*join(1, 2, "linger = 0.1")); });
    const Ref<MessageGrp> grp = join(0, 2);
    CPPUNIT_ASSERT(sender.wait_for(30s) == std::future_status::ready);
    sender.get();
    std::vector<int> data(900);
    const auto receive_all = [&] {
      for (int i = 0; i < backlog; ++i) grp->recv(1, data);
    };
    fails<CommunicationError>(receive_all, {"rank 1"});
  }

  void a_killed_rank() {
    const pid_t child = fork();
    CPPUNIT_ASSERT(child >= 0);
    if (child == 0) {
      [&]() noexcept {
        const Ref<MessageGrp> grp = join(1, 2);
        int go = 0;
        grp->recv(0, go);
        std::raise(SIGKILL);
      }();
    }
    const Ref<MessageGrp> grp = join(0, 2);
    grp->send(1, 1);
    std::vector<double> data(1 << 22);
    fails<CommunicationError>([&] { grp->sum(data); }, {"cannot", "rank 1"});
    int status = 0;
    CPPUNIT_ASSERT(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGKILL);
  }

  void missing_ranks_are_named() {
    fails<CommunicationError>([&] { join(1, 3, "connect_timeout = 0.05"); },
                              {"rank 1 of 3", "from rank 0, rank 2", "connect_timeout"});
  }

  void stray_callers_are_not_ranks() {
    const auto rank = [&](int me) {
      int total = me + 1;
      join(me, 2)->sum(total);
      CPPUNIT_ASSERT_EQUAL(3, total);
    };
    auto first = start([&] { rank(0); });
    std::string address;
    std::uint16_t port = 0;
    while (!(std::ifstream(folder_.path / "0-invites-1") >> address >> port)) {
      CPPUNIT_ASSERT(first.wait_for(1ms) == std::future_status::timeout);
    }
    CPPUNIT_ASSERT_EQUAL(std::string("127.0.0.1"), address);
    asio::io_context io;
    std::vector<asio::ip::tcp::socket> strays;
    // Silent, stopping short of a token, and with a wrong one.
    for (const std::size_t nbyte : {0, 3, 16}) {
      strays.emplace_back(io).connect({asio::ip::address_v4::loopback(), port});
      asio::write(strays.back(), asio::buffer(std::string(nbyte, 'x')));
    }
    char reply = 0;
    boost::system::error_code error;
    strays.back().read_some(asio::buffer(&reply, 1), error);
    CPPUNIT_ASSERT(error == asio::error::eof);
    rank(1);
    first.get();
  }

  void bad_input() {
    fails([] { group_from("<TCPMessageGrp>:()"); }, {"TCPRUN_RANK", "tcprun"});
    fails([&] { join(2, 2); }, {"no rank 2 among 2"});
    fails([&] { join(0, 1, "address = nowhere"); }, {"address", "IP"});
    fails([&] { join(0, 1, "connect_timeout = 0"); }, {"connect_timeout", "positive"});
    const std::string absent = folder_.path / "absent";
    fails<CommunicationError>([&] { join(0, 2, "folder = \"" + absent + "\""); },
                              {"cannot write", absent});
  }

  void the_launcher_ends_a_job_with_a_failed_rank() {
    const auto status = [&](const std::string& arguments) {
      const std::string command =
          "TMPDIR='" + folder_.path.string() + "' '" TCPRUN "' " + arguments;
      return WEXITSTATUS(std::system(command.c_str()));
    };
    CPPUNIT_ASSERT_EQUAL(0, status("3 sh -c 'test $TCPRUN_RANK -lt $TCPRUN_N'"));
    CPPUNIT_ASSERT_EQUAL(7, status("3 sh -c 'test $TCPRUN_RANK = 1 && exit 7; exec sleep 900'"));
    CPPUNIT_ASSERT_EQUAL(2, status("0 true"));
    CPPUNIT_ASSERT(std::filesystem::is_empty(folder_.path));
  }

  checks::Folder folder_;
};
CPPUNIT_TEST_SUITE_REGISTRATION(TcpGroupTest);

}  // namespace
}  // namespace sc::test
