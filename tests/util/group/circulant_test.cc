// The circulant patterns: right, and as cheap as they claim.
#include <bit>

#include <util/group/autotopology.h>
#include <util/group/circulant.h>
#include <util/group/exchanges.h>
#include <util/group/schedule.h>
#include <util/group/topology_checks.h>
#include <util/group/walks.h>

namespace sc::test {
namespace {

int ceil_log2(int n) { return static_cast<int>(std::bit_width(static_cast<unsigned>(n - 1))); }

class CirculantTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(CirculantTest);
  CPPUNIT_TEST(every_pattern_is_proved);
  CPPUNIT_TEST(no_rank_count_costs_an_extra_round);
  CPPUNIT_TEST(a_rank_moves_each_block_once);
  CPPUNIT_TEST(a_reduce_scatter_copies_little);
  CPPUNIT_TEST(huge_groups_need_few_passes);
  CPPUNIT_TEST(patterns_say_what_they_are);
  CPPUNIT_TEST(every_collective_runs_right);
  CPPUNIT_TEST_SUITE_END();

  void every_pattern_is_proved() {
    CirculantTopology topology;
    for (int nproc = 1; nproc <= 40; ++nproc) {
      assert_all_proved(topology, std::vector<int>(nproc), first_numbers(nproc));
    }
    for (const int nproc : {63, 65, 100, 129}) {
      assert_all_proved(topology, first_numbers(nproc), {0, nproc / 2, nproc - 1});
    }
  }

  void no_rank_count_costs_an_extra_round() {
    CirculantTopology circulant;
    AutoTopology automatic;
    for (MachineTopology* topology :
         std::initializer_list<MachineTopology*>{&circulant, &automatic}) {
      for (int nproc = 2; nproc <= 70; ++nproc) {
        const auto rounds = [&](Collective collective, std::size_t nbyte) {
          return rounds_of(
              proved_patterns(*topology, first_numbers(nproc), {collective, nproc - 1, nbyte}));
        };
        for (const Collective collective :
             {Collective::allreduce, Collective::allgather, Collective::reduce_scatter,
              Collective::gather, Collective::broadcast}) {
          CPPUNIT_ASSERT(rounds(collective, 8) <= ceil_log2(nproc));
        }
        CPPUNIT_ASSERT(rounds(Collective::allreduce, 64 << 10) <= 2 * ceil_log2(nproc));
      }
    }
  }

  void a_rank_moves_each_block_once() {
    CirculantTopology topology;
    for (int nproc = 1; nproc <= 130; ++nproc) {
      std::vector<int> sent(nproc);
      std::vector<int> received(nproc);
      for_each_message(
          proved_patterns(topology, std::vector<int>(nproc), {Collective::reduce_scatter}),
          [&](int sender, int target, int nblock) {
            sent[sender] += nblock;
            received[target] += nblock;
          });
      CPPUNIT_ASSERT(sent == std::vector(nproc, nproc - 1));
      CPPUNIT_ASSERT(std::ranges::max(received) <= nproc - 1 + ceil_log2(nproc));
    }
  }

  void a_reduce_scatter_copies_little() {
    const int nproc = 101;
    for (int me = 0; me < nproc; ++me) {
      int ncopied = 0;
      for (const Step& step : reduce_scatter_along(CirculantGMI(nproc, me)).steps) {
        for (const Step::Fold& fold : step.folds) {
          if (fold.operands.size() == 1) ncopied += fold.blocks.count;
        }
      }
      CPPUNIT_ASSERT(ncopied <= nproc / 4);
    }
  }

  void huge_groups_need_few_passes() {
    for (const int nproc : {1000003, INT32_MAX}) {
      for (const int me : {0, nproc / 2, nproc - 77, nproc - 1}) {
        const auto npass = [](const Pattern& pattern) {
          return std::ssize(compile(pattern, /*in_place=*/true).passes);
        };
        CPPUNIT_ASSERT(npass(allreduce_along(CirculantGMI(nproc, me))) <= 8L * ceil_log2(nproc));
        CPPUNIT_ASSERT(npass(bisection_allreduce(nproc, me)) <= 2L * ceil_log2(nproc));
      }
    }
  }

  void patterns_say_what_they_are() {
    AutoTopology topology;
    const Pattern pattern =
        proved_patterns(topology, first_numbers(6), {Collective::allreduce, 0, 64 << 10})[0];
    CPPUNIT_ASSERT_EQUAL(std::string("circulant"), pattern.name);
    CPPUNIT_ASSERT_EQUAL(std::string("the rank count is no power of two; more than 32 KiB"),
                         pattern.reason);
    CPPUNIT_ASSERT(pattern == Pattern(pattern).named("another").because("of something else"));
  }

  void every_collective_runs_right() {
    const Ref<MachineTopology> topology = topology_from("<CirculantTopology>:()");
    CPPUNIT_ASSERT(!topology->needs_proof());
    for (const int nproc : {1, 2, 3, 5, 6, 7, 11})
      assert_runs_right(topology, std::vector<int>(nproc));
    assert_runs_right(topology, first_numbers(7));
    assert_runs_right(topology, {0, 0, 1, 1, 1, 2, 2, 0, 1});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(CirculantTest);

}  // namespace
}  // namespace sc::test
