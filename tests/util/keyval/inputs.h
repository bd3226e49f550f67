// Helpers for the KeyVal tests.
#pragma once

#include <sstream>
#include <string>

#include <support/checks.h>
#include <util/keyval/keyval.h>

namespace checks {

/// Errors call the text "in.kv".
inline sc::Ref<sc::ParsedKeyVal> parsed(const std::string& text) {
  const sc::Ref<sc::ParsedKeyVal> keyval = new sc::ParsedKeyVal;
  keyval->parse_string(text, "in.kv");
  return keyval;
}

inline std::string dumped(sc::KeyVal& keyval) {
  std::ostringstream out;
  keyval.dump(out);
  return out.str();
}

inline std::string written(const sc::ParsedKeyVal& keyval) {
  std::ostringstream out;
  keyval.write(out);
  return out.str();
}

inline void equal(const std::string& expected, const std::string& actual) {
  CPPUNIT_ASSERT_EQUAL(expected, actual);
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

}  // namespace checks
