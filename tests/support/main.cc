// Runs the CppUnit tests linked into a program: all of them, or those whose name has the argument.
#include <cppunit/Test.h>
#include <cppunit/TestResult.h>
#include <cppunit/TestResultCollector.h>
#include <cppunit/TextOutputter.h>
#include <cppunit/extensions/TestFactoryRegistry.h>

#include <iostream>
#include <memory>
#include <string>

namespace {

void run_matching(CppUnit::Test& test, const std::string& wanted, CppUnit::TestResult& result) {
  if (test.getName().find(wanted) != std::string::npos) return test.run(&result);
  for (int i = 0; i < test.getChildTestCount(); ++i) {
    run_matching(*test.getChildTestAt(i), wanted, result);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::unique_ptr<CppUnit::Test> all(CppUnit::TestFactoryRegistry::getRegistry().makeTest());
  CppUnit::TestResult result;
  CppUnit::TestResultCollector collected;
  result.addListener(&collected);
  run_matching(*all, argc > 1 ? argv[1] : "", result);
  CppUnit::TextOutputter(&collected, std::cout).write();
  return collected.wasSuccessful() && collected.runTests() > 0 ? 0 : 1;
}
