// Runs the CppUnit tests linked into a program: all of them, or the suite or test named first.
#include <cppunit/extensions/TestFactoryRegistry.h>
#include <cppunit/ui/text/TestRunner.h>

int main(int argc, char** argv) {
  CppUnit::TextUi::TestRunner runner;
  runner.addTest(CppUnit::TestFactoryRegistry::getRegistry().makeTest());
  const bool passed = runner.run(argc > 1 ? argv[1] : "", /*doWait=*/false,
                                 /*doPrintResult=*/true, /*doPrintProgress=*/false);
  return passed ? 0 : 1;
}
