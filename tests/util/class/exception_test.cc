#include <cerrno>

#include <support/checks.h>
#include <util/class/class.h>
#include <util/misc/scexception.h>

namespace {

using namespace sc;
using checks::contains;

static_assert(std::is_nothrow_copy_constructible_v<InputError>);
static_assert(std::is_base_of_v<ProgrammingError, FeatureNotImplemented>);
static_assert(std::is_base_of_v<SystemException, MemAllocFailed>);
static_assert(std::is_base_of_v<AlgorithmException, ToleranceExceeded>);

std::string what(const std::exception& error) { return error.what(); }

class Exceptions : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Exceptions);
  CPPUNIT_TEST(message_is_the_description);
  CPPUNIT_TEST(elaboration_survives_a_copy);
  CPPUNIT_TEST(details_are_shown);
  CPPUNIT_TEST_SUITE_END();

  void message_is_the_description() {
    CPPUNIT_ASSERT_EQUAL(std::string("rank 3"),
                         what(ProgrammingError("rank " + std::to_string(3))));
    CPPUNIT_ASSERT_EQUAL(std::string("InputError"), what(InputError(nullptr, nullptr, 0, nullptr)));
  }

  void elaboration_survives_a_copy() {
    const auto make = [] {
      InputError error("too small", "scf.cc", 12, std::string("n"), "0",
                       class_desc<DescribedClass>());
      error.elaborate() << "try " << 4;
      return InputError(error);
    };
    const InputError error = make();
    CPPUNIT_ASSERT_EQUAL(std::string("too small\n  at: scf.cc:12\n  class: DescribedClass\n"
                                     "  keyword: n\n  value: 0\ntry 4"),
                         what(error));
    CPPUNIT_ASSERT_EQUAL(std::string("too small"), std::string(error.description()));
    CPPUNIT_ASSERT_EQUAL(std::string("n"), std::string(error.keyword()));
  }

  void details_are_shown() {
    errno = EACCES;
    const SyscallFailed syscall("no memory", "a.cc", 1, "mmap");
    CPPUNIT_ASSERT_EQUAL(EACCES, syscall.err());
    contains(what(syscall), {"mmap: Permission denied"});
    contains(what(MemAllocFailed("x", "a.cc", 1, 4096)), {"bytes: 4096"});
    contains(what(FileOperationFailed("x", "a.cc", 1, "in.kv", FileOperationFailed::Write)),
             {"file: in.kv", "operation: write"});
    contains(what(MaxIterExceeded("x", "a.cc", 1, 40)), {"iterations: 40"});
    contains(what(ToleranceExceeded("x", "a.cc", 1, 0.5, 2)), {"tolerance: 0.5", "value: 2"});
    contains(what(LimitExceeded<int>("x", "a.cc", 1, 8, 9)), {"limit: 8", "value: 9"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Exceptions);

}  // namespace
