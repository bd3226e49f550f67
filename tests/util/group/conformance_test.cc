// The groups that need no launcher pass the conformance suite.
#include <util/group/group_checks.h>

namespace sc::test {
namespace {

class ConformanceTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ConformanceTest);
  CPPUNIT_TEST(one_process);
  CPPUNIT_TEST(threads);
  CPPUNIT_TEST(derived_groups);
  CPPUNIT_TEST(an_unbuffered_transport);
  CPPUNIT_TEST_SUITE_END();

  void one_process() {
    run(new ProcMessageGrp, [](MessageGrp& grp) { check_conformance(grp); });
  }

  void threads() {
    for (const int n : {2, 5}) {
      for (const char* keywords : {"", "shared_memory = no", "shared_memory = no  timeout = 200"}) {
        on_threads(n, keywords, [](MessageGrp& grp) { check_conformance(grp); });
      }
    }
  }

  void derived_groups() {
    for (const char* keywords : {"", "shared_memory = no"}) {
      on_threads(5, keywords,
                 [](MessageGrp& grp) { check_conformance(*grp.split(grp.me() % 2, -grp.me())); });
    }
  }

  void an_unbuffered_transport() {
    for (const std::vector<int>& nodes : {std::vector{0, 1, 2}, {0, 1, 0, 1, 0}}) {
      on_unbuffered_transport(nodes, {}, conformance::check_calls);
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ConformanceTest);

}  // namespace
}  // namespace sc::test
