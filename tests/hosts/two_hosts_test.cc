// Four MPI ranks under scripts/two-hosts. $HOST_OF_RANK has a digit for each: its host's number.
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <util/group/group_checks.h>
#include <util/group/messmpi.h>

namespace sc::test {
namespace {

constexpr long payload = 8 << 20;

char host_of(int rank) {
  const char* hosts = std::getenv("HOST_OF_RANK");
  return std::string(hosts != nullptr ? hosts : "").at(rank);
}

/// The kernel's count of the bytes that this host has sent through an interface.
long bytes_sent(const std::string& interface) {
  std::ifstream table("/proc/self/net/dev");
  for (std::string line; std::getline(table, line);) {
    std::istringstream fields(line);
    std::string name;
    if (!(fields >> name) || name != interface + ":") continue;
    long count = 0;
    for (int column = 0; column < 9; ++column) fields >> count;  // Eight are about receiving.
    return count;
  }
  CppUnit::Asserter::fail("no interface " + interface);
}

/// Asserts how many payloads `action` sends over the link and over loopback, on both hosts
/// together. Headers and barriers may add a tenth of one.
void check_traffic(const std::string& what, int on_link, int on_loopback,
                   const std::function<void()>& action) {
  const auto counters = [] {
    MPI_Barrier(MPI_COMM_WORLD);
    std::array counts{bytes_sent("wire"), bytes_sent("lo")};
    MPI_Allreduce(MPI_IN_PLACE, counts.data(), 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    return counts;
  };
  const std::array before = counters();
  action();
  const std::array after = counters();
  // Both ranks of a host have counted its bytes.
  const auto payloads = [&](int i) {
    return static_cast<double>(after[i] - before[i]) / 2 / payload;
  };
  CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(what + ", on the link", on_link, payloads(0), 0.1);
  CPPUNIT_ASSERT_DOUBLES_EQUAL_MESSAGE(what + ", on loopback", on_loopback, payloads(1), 0.1);
}

void on_each_topology(const std::function<void(MessageGrp&)>& fn) {
  for (const std::string keywords :
       {"", "topology<HierarchicalTopology>:()",
        "topology<HierarchicalTopology>:(within<RingTopology>:() between<HypercubeTopology>:())"}) {
    run(group_from("<MPIMessageGrp>:(" + keywords + ")"), fn);
  }
}

class TwoHostsTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(TwoHostsTest);
  CPPUNIT_TEST(the_nodes_are_the_hosts);
  CPPUNIT_TEST(only_messages_between_hosts_use_the_network);
  CPPUNIT_TEST(without_shared_memory_a_host_uses_loopback);
  CPPUNIT_TEST(collectives_cross_the_link_no_more_than_they_must);
  CPPUNIT_TEST(every_collective);
  CPPUNIT_TEST(conformance);
  CPPUNIT_TEST_SUITE_END();

  void the_nodes_are_the_hosts() {
    on_each_topology([](MessageGrp& grp) {
      CPPUNIT_ASSERT(grp.n() == 4 && grp.nnode() == 2);
      char name[64] = {};
      gethostname(name, sizeof name - 1);
      CPPUNIT_ASSERT_EQUAL(std::string("host") + host_of(grp.me()), std::string(name));
      for (const int rank : all_ranks(grp)) {
        CPPUNIT_ASSERT_EQUAL(host_of(rank) - '1', grp.node(rank));
        CPPUNIT_ASSERT_EQUAL(host_of(rank) == host_of(grp.me()), grp.shares_memory_with(rank));
      }
    });
  }

  static void check_every_pair(bool shared_memory) {
    GroupOptions options;
    options.shared_memory = shared_memory;
    const Ref<MessageGrp> grp = new MPIMessageGrp(options);
    for (const int from : all_ranks(*grp)) {
      for (const int to : all_ranks(*grp)) {
        if (from == to) continue;
        const bool apart = host_of(from) != host_of(to);
        std::vector<char> data(payload, static_cast<char>(grp->me()));
        const std::string what = "rank " + std::to_string(from) + " to " + std::to_string(to);
        check_traffic(what, apart, !apart && !shared_memory, [&] {
          if (grp->me() == from) grp->send(to, data);
          if (grp->me() == to) grp->recv(from, data);
        });
        if (grp->me() == to) CPPUNIT_ASSERT(data == std::vector(payload, static_cast<char>(from)));
      }
    }
  }

  void only_messages_between_hosts_use_the_network() { check_every_pair(true); }
  /// The control: the counters do see a host's own traffic when MPI carries it.
  void without_shared_memory_a_host_uses_loopback() { check_every_pair(false); }

  void collectives_cross_the_link_no_more_than_they_must() {
    on_each_topology([](MessageGrp& grp) {
      std::vector<double> data(payload / sizeof(double));
      check_traffic("bcast", 1, 0, [&] { grp.bcast(data, 3); });
      check_traffic("sum", 2, 0, [&] { grp.sum(data); });
    });
  }

  void every_collective() {
    on_each_topology([](MessageGrp& grp) {
      for (const Count n : {0, 1, 3, 600}) check_collectives(grp, n, all_ranks(grp), false);
      for (const bool allocated : {false, true}) check_collectives(grp, 70001, {1, 2}, allocated);
    });
  }

  void conformance() {
    run(new MPIMessageGrp, [](MessageGrp& grp) { check_conformance(grp); });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(TwoHostsTest);

}  // namespace
}  // namespace sc::test
