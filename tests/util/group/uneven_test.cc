// Calls with a count for each rank: very unequal parts, bad ones, and ranks that disagree on them.
#include <array>
#include <numeric>
#include <random>

#include <util/group/both_channels.h>

namespace sc::test {
namespace {

class UnevenTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(UnevenTest);
  CPPUNIT_TEST(parts_that_end_in_different_slices);
  CPPUNIT_TEST(parts_of_one_array_may_interleave);
  CPPUNIT_TEST(bad_parts_leave_the_group_usable);
  CPPUNIT_TEST(counts_that_disagree);
  CPPUNIT_TEST(big_elements_keep_rank_order);
  CPPUNIT_TEST_SUITE_END();

  static void check_random_parts(MessageGrp& grp, std::mt19937& random) {
    const int me = grp.me();
    const auto draw = [&] {
      return std::array<Count, 4>{0, 1, 100, 3000}[random() % 4] + Count(random() % 2);
    };
    std::vector<std::vector<Count>> table(grp.n(), std::vector<Count>(grp.n()));
    for (auto& row : table) std::ranges::generate(row, draw);
    const auto part = [&](int from, int to, Count n) {
      std::vector<long> values(n);
      std::iota(values.begin(), values.end(), 100000L * from + 10000000L * to);
      return values;
    };
    const auto joined = [&](auto part_of) {
      std::vector<long> all;
      for (const int rank : all_ranks(grp))
        std::ranges::copy(part_of(rank), std::back_inserter(all));
      return all;
    };
    const auto check = [&](const std::vector<long>& expected, auto call) {
      // Shared, so that parts may be lent.
      SharedBuffer<long> out = grp.allocate<long>(std::ssize(expected));
      call(out.data());
      CPPUNIT_ASSERT(std::ranges::equal(out, expected));
    };

    const std::vector<Count>& counts = table[0];
    const std::vector<long> whole = joined([&](int rank) { return part(0, rank, counts[rank]); });
    const std::vector<long> own = part(0, me, counts[me]);
    const int root = static_cast<int>(random() % grp.n());
    check(whole, [&](long* out) { grp.allgatherv(own.data(), out, counts); });
    check(me == root ? whole : std::vector<long>(), [&](long* out) {
      grp.gatherv(own.data(), counts[me], out, me == root ? Parts(counts) : Parts(), root);
    });
    check(own, [&](long* out) { grp.scatterv(whole.data(), counts, out, counts[me], root); });
    std::vector<long> sums = own;
    for (long& value : sums) value *= grp.n();
    check(sums, [&](long* out) { grp.sum_scatterv(whole.data(), counts, out); });
    std::vector<Count> column(grp.n());
    std::ranges::transform(table, column.begin(), [&](const auto& row) { return row[me]; });
    const std::vector<long> sent = joined([&](int to) { return part(me, to, table[me][to]); });
    check(joined([&](int from) { return part(from, me, column[from]); }),
          [&](long* out) { grp.alltoallv(sent.data(), table[me], out, column); });
  }

  void parts_that_end_in_different_slices() {
    std::vector<std::string> topologies = topology_names;
    topologies.emplace_back("CirculantTopology");
    for (const std::string& topology : topologies) {
      for (const char* channel : {"gop_max = 64KiB", "gop_max = 20000 shared_memory = no"}) {
        for (const int n : {2, 6}) {
          on_threads(n, "topology<" + topology + ">:() " + channel, [](MessageGrp& grp) {
            std::mt19937 random(grp.n());
            for (int round = 0; round < 5; ++round) check_random_parts(grp, random);
          });
        }
      }
    }
  }

  void parts_of_one_array_may_interleave() {
    on_threads(2, "", [](MessageGrp& grp) {
      const int other = 1 - grp.me();
      std::vector<int> values{10 * grp.me(), -1, 10 * grp.me() + 1, -1};
      grp.alltoallv(values.data(), {{1, 1}, {0, 2}}, values.data(), {{1, 1}, {3, 1}});
      CPPUNIT_ASSERT(values[3] == grp.me() && values[1] == 10 + grp.me());
      CPPUNIT_ASSERT_EQUAL(10 * grp.me() + other, values[std::size_t{2} * other]);
    });
  }

  void bad_parts_leave_the_group_usable() {
    on_threads(2, "", [](MessageGrp& grp) {
      using Error = ProgrammingError;
      int in[4] = {1, 2, 3, 4};
      int out[4] = {};
      int* const null = nullptr;
      fails<Error>([&] { grp.allgatherv(in, out, {1, 1, 1}); },
                   {"allgatherv", "3 counts", "2 ranks"});
      fails<Error>([&] { grp.allgatherv(in, out, {{1, 1}, {0}}); }, {"1 counts or offsets"});
      fails<Error>([&] { grp.allgatherv(in, out, {1, -2}); }, {"for rank 1", "negative (-2)"});
      fails<Error>([&] { grp.allgatherv(in, out, {{1, 1}, {0, -1}}); }, {"offset -1"});
      fails<Error>([&] { grp.allgatherv(in, out, {{1, 1}, {0, INT64_MAX}}); },
                   {"outside any buffer"});
      fails<Error>([&] { grp.allgatherv(in, out, {{2, 2}, {0, 1}}); }, {"overlaps"});
      fails<Error>([&] { grp.allgatherv(out + 1, out, {2, 2}); }, {"overlaps"});
      fails<Error>([&] { grp.sum_scatterv(in, {2, 2}, in + 1); }, {"sum_scatterv", "overlaps"});
      fails<Error>([&] { grp.allgatherv(in, null, {1, 0}); }, {"null"});
      fails<Error>([&] { grp.collect(nullptr, nullptr, nullptr); }, {"0 counts"});
      fails<Error>([&] { grp.alltoallv(in, {1, 1}, out, {2, 2}); },
                   {"sends itself 1", "expects 2"});
      fails<Error>([&] { grp.gatherv(in, 1, out, {1, 1}, 2); }, {"root 2"});
      grp.allgatherv(null, null, {0, 0});
      grp.allgatherv(in, out, {1, 3});
      CPPUNIT_ASSERT(out[0] == 1 && out[1] == 1 && out[3] == 3);
    });
  }

  void counts_that_disagree() {
    const auto assert_refused = [](const std::function<void(MessageGrp&, const int*, int*)>& call,
                                   std::initializer_list<std::string> words) {
      const auto rank = [&](MessageGrp& grp) {
        const std::vector<int> in(200000, 1);
        std::vector<int> out(200000);
        call(grp, in.data(), out.data());
        grp.sync();
      };
      for (const char* channel : {"", "shared_memory = no"}) {
        fails<CommunicationError>([&] { on_threads(2, channel, rank); }, words);
      }
    };
    for (const Count sent : {0, 6, 100000}) {
      assert_refused([&](MessageGrp& grp, const int* in,
                         int* out) { grp.gatherv(in, grp.me() ? sent : 1, out, {1, 5}, 0); },
                     {"gatherv", "rank 0 expects 20 bytes from rank 1, which sends " +
                                     std::to_string(4 * sent)});
    }
    assert_refused([](MessageGrp& grp, const int* in,
                      int* out) { grp.allgatherv(in, out, {2 + grp.me(), 3 - grp.me()}); },
                   {"calls disagree", "allgatherv"});
    assert_refused(
        [](MessageGrp& grp, const int* in, int* out) {
          grp.me() ? grp.allgatherv(in, out, {2, 2}) : grp.allgather(in, 2, out);
        },
        {"calls disagree"});
  }

  /// So big that a step holds fewer of them than there are ranks.
  void big_elements_keep_rank_order() {
    using Big = std::array<std::uint64_t, 2048>;
    on_threads(19, "", [](MessageGrp& grp) {
      // Affine maps, composed.
      const auto compose = [](const Big& a, const Big& b) {
        return Big{a[0] * b[0], a[1] * b[0] + b[1]};
      };
      const auto of = [](int rank) { return Big{3U + 2U * rank, 1U + rank}; };
      Big expected = of(0);
      for (int rank = 1; rank < grp.n(); ++rank) expected = compose(expected, of(rank));
      std::vector<Big> values(grp.n(), of(grp.me()));
      Big own{};
      grp.reduce_scatter(values.data(), 1, &own, non_commutative(compose));
      grp.reduce(values, non_commutative(compose));
      CPPUNIT_ASSERT(own == expected && values.back() == expected);
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(UnevenTest);

}  // namespace
}  // namespace sc::test
