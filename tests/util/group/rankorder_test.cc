// Reductions and scans in rank order, and the proof's demand for it.
#include <cstdint>

#include <util/group/exchanges.h>
#include <util/group/hcube.h>
#include <util/group/rankorder.h>
#include <util/group/ring.h>
#include <util/group/topology_checks.h>

namespace sc::test {
namespace {

using Value = std::uint64_t;

/// Neither commutative nor associative, so only one order and grouping gives the answer.
class Mix : public GrpReduce<Value> {
 public:
  static Value of(Value left, Value right) { return (left ^ left >> 7) * 31 + right; }
  void reduce(Value* target, Value* data, int n) override {
    for (int i = 0; i < n; ++i) target[i] = of(target[i], data[i]);
  }
};

Value value(int rank, Count i) { return Value(rank + 1) * 1000003 + i * i; }

std::vector<Value> values(int rank, Count n) {
  std::vector<Value> result(n);
  for (Count i = 0; i < n; ++i) result[i] = value(rank, i);
  return result;
}

std::vector<Value> left_fold(int nrank, Count n) {
  std::vector<Value> result = values(0, n);
  for (int rank = 1; rank < nrank; ++rank) {
    for (Count i = 0; i < n; ++i) result[i] = Mix::of(result[i], value(rank, i));
  }
  return result;
}

class RankOrderTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(RankOrderTest);
  CPPUNIT_TEST(left_folds_are_proved);
  CPPUNIT_TEST(the_proof_refuses_other_orders);
  CPPUNIT_TEST(an_exclusive_scan_leaves_rank_0_alone);
  CPPUNIT_TEST(an_operation_that_shows_its_order);
  CPPUNIT_TEST(every_collective_runs_right);
  CPPUNIT_TEST_SUITE_END();

  void left_folds_are_proved() {
    for (const bool chain : {false, true}) {
      RankOrderTopology topology(chain);
      for (int nproc = 1; nproc <= 20; ++nproc) {
        assert_all_proved(topology, std::vector<int>(nproc), first_numbers(nproc),
                          OperandOrder::left_fold);
      }
      for (const int nproc : {64, 65, 130}) {
        assert_all_proved(topology, first_numbers(nproc), {0, 63, nproc - 1},
                          OperandOrder::left_fold);
      }
    }
    RankOrderTopology topology;
    for (const std::size_t nbyte : {8, 1 << 20}) {
      const std::vector<Pattern> patterns =
          proved_patterns(topology, std::vector<int>(4097), {Collective::reduce, 99, nbyte},
                          OperandOrder::left_fold);
      CPPUNIT_ASSERT_EQUAL(nbyte == 8 ? 64 : 1, patterns[0].width);
    }
  }

  void the_proof_refuses_other_orders() {
    const std::vector<int> nodes(4);
    const PatternRequest sum{Collective::allreduce, 0, 8};
    HypercubeTopology hypercube;
    proved_patterns(hypercube, nodes, sum, OperandOrder::rank);
    fails<TopologyError>([&] { proved_patterns(hypercube, nodes, sum, OperandOrder::left_fold); },
                         {"is no left fold", "step 1 of rank"});
    RingTopology ring;
    fails<TopologyError>([&] { proved_patterns(ring, nodes, sum, OperandOrder::rank); },
                         {"RingTopology", "is not in rank order"});
    std::vector<Pattern> scan = {doubling_scan(2, 0), doubling_scan(2, 1)};
    std::ranges::reverse(scan[1].steps[0].folds[0].operands);
    fails<TopologyError>([&] { prove(scan, Collective::scan, 0); },
                         {"rank 1 stands before rank 0"});
  }

  void an_exclusive_scan_leaves_rank_0_alone() {
    std::vector<Pattern> scan = {doubling_scan(2, 0), doubling_scan(2, 1)};
    fails<TopologyError>([&] { prove(scan, Collective::exclusive_scan, 0); },
                         {"rank 0 uses block 0 of the output"});
    scan[0] = doubling_exclusive_scan(2, 0);
    fails<TopologyError>([&] { prove(scan, Collective::exclusive_scan, 0); },
                         {"of rank 1, which does not belong there"});
  }

  void an_operation_that_shows_its_order() {
    for (const auto& [nproc, chain] : {std::pair{2, "no"}, {5, "no"}, {5, "yes"}, {67, "no"}}) {
      on_threads(nproc, std::string("topology<RankOrderTopology>:(chain = ") + chain + ")",
                 [](MessageGrp& grp) {
                   Mix mix;
                   for (const Count n : {1, 200, 9001}) {
                     for (const int target : {MessageGrp::AllRanks, 1, grp.n() - 1}) {
                       std::vector<Value> data = values(grp.me(), n);
                       grp.reduce(data, mix, target);
                       const bool gets = target == MessageGrp::AllRanks || target == grp.me();
                       CPPUNIT_ASSERT(data == (gets ? left_fold(grp.n(), n) : values(grp.me(), n)));
                     }
                   }
                 });
    }
  }

  void every_collective_runs_right() {
    assert_runs_right(new RankOrderTopology, {0, 0, 1, 1, 0});
    assert_runs_right(new RankOrderTopology(/*chain=*/true), {0, 0, 1});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(RankOrderTest);

}  // namespace
}  // namespace sc::test
