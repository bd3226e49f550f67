// Data that should be the same on all ranks.
#include <util/group/group_checks.h>
#include <util/group/replicas.h>

namespace sc::test {
namespace {

using Differences = std::vector<Drift::Difference>;

class ReplicaTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ReplicaTest);
  CPPUNIT_TEST(every_rank_learns_who_differs_and_where);
  CPPUNIT_TEST(other_lengths_and_bad_arguments);
  CPPUNIT_TEST_SUITE_END();

  void every_rank_learns_who_differs_and_where() {
    on_threads(5, "", [](MessageGrp& grp) {
      std::vector<double> density(300000);
      CPPUNIT_ASSERT(!find_drift(grp, density));
      if (grp.me() == 0) density[131072] = density[299999] = 1e-300;
      if (grp.me() == 3) density[7] = -0.0;
      const Drift drift = find_drift(grp, density);
      CPPUNIT_ASSERT(drift && drift.reference == 1);
      CPPUNIT_ASSERT(drift.differences == Differences({{0, 131072}, {3, 7}}));
    });
  }

  void other_lengths_and_bad_arguments() {
    on_threads(3, "", [](MessageGrp& grp) {
      const std::vector<int> values(grp.me() == 2 ? 0 : 5 + grp.me(), 1);
      CPPUNIT_ASSERT(find_drift(grp, values).differences == Differences({{1, 5}, {2, 0}}));
      fails<ProgrammingError>([&] { find_drift(grp, values.data(), grp.me() == 1 ? -1 : 0); },
                              {"find_drift on rank 1"});
      CPPUNIT_ASSERT(!find_drift(grp, values.data(), 0));
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ReplicaTest);

}  // namespace
}  // namespace sc::test
