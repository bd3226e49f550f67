// What the tests of components share.
#pragma once

#include <iostream>
#include <sstream>
#include <string>

#include <util/group/group_checks.h>

namespace sc::test {

/// What `action` writes to std::cerr. One thread at a time may write.
inline std::string said_during(const std::function<void()>& action) {
  std::ostringstream said;
  std::streambuf* const usual = std::cerr.rdbuf(said.rdbuf());
  const std::shared_ptr<void> restore(nullptr, [usual](void*) { std::cerr.rdbuf(usual); });
  action();
  return said.str();
}

inline void lacks(const std::string& text, const std::string& part) {
  CPPUNIT_ASSERT_MESSAGE("\"" + part + "\" is in: " + text, text.find(part) == text.npos);
}

}  // namespace sc::test
