// Inputs and basis sets by the MPQC authors. They are not part of this project, so each test
// skips where they are absent.
#include <util/keyval/inputs.h>

namespace {

using namespace checks;
using namespace sc;
namespace fs = std::filesystem;

std::vector<fs::path> files(const fs::path& folder, const std::string& extension) {
  if (!fs::exists(folder)) {
    std::cerr << "skipped: " << folder << " is absent\n";
    return {};
  }
  std::vector<fs::path> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.path().extension() == extension) found.push_back(entry);
  }
  CPPUNIT_ASSERT(!found.empty());
  return found;
}

class RealFiles : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(RealFiles);
  CPPUNIT_TEST(same_trees_as_the_sc_toolkit);
  CPPUNIT_TEST(basis_sets_have_positive_exponents);
  CPPUNIT_TEST_SUITE_END();

  void same_trees_as_the_sc_toolkit() {
    for (const fs::path& path : files(SCMSG_REFERENCE_DIR "/keyval", ".expected")) {
      const std::string expected = ParsedKeyVal::read_file(path);
      ParsedKeyVal keyval(fs::path(path).replace_extension().string());
      CPPUNIT_ASSERT_MESSAGE(path.string(), expected == dumped(keyval));
      CPPUNIT_ASSERT_MESSAGE(path.string(), expected == dumped(*parsed(written(keyval))));
    }
  }

  void basis_sets_have_positive_exponents() {
    for (const fs::path& path : files("/usr/share/mpqc/basis", ".kv")) {
      ParsedKeyVal keyval(path.string());
      std::istringstream lines(dumped(keyval));
      int exponents = 0;
      for (std::string line; std::getline(lines, line);) {
        if (line.find(":exp:") == line.npos) continue;
        CPPUNIT_ASSERT_MESSAGE(line, keyval.get<double>(line.substr(0, line.find(" = "))) > 0);
        ++exponents;
      }
      CPPUNIT_ASSERT_MESSAGE(path.string(), exponents > 0);
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(RealFiles);

}  // namespace
