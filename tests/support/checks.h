// Assertions on error messages, and temporary folders.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <string>

#include <cppunit/extensions/HelperMacros.h>

#include <util/class/scexception.h>

namespace checks {

inline void contains(const std::string& text, std::initializer_list<std::string> parts) {
  for (const std::string& part : parts) {
    CPPUNIT_ASSERT_MESSAGE(std::string("no \"").append(part).append("\" in: ").append(text),
                           text.find(part) != text.npos);
  }
}

/// Asserts that `action` throws an Error whose message has all the parts, and returns it.
template <class Error = sc::InputError>
Error fails(const std::function<void()>& action, std::initializer_list<std::string> parts) {
  try {
    action();
  } catch (const Error& error) {
    contains(error.what(), parts);
    return error;
  }
  CppUnit::Asserter::fail("no exception; expected one with: " + *parts.begin());
}

/// A new folder, removed with this object.
class Folder {
 public:
  Folder() {
    std::string name = std::filesystem::temp_directory_path() / "scmsg-test-XXXXXX";
    CPPUNIT_ASSERT(mkdtemp(name.data()));
    path = name;
  }
  Folder(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  /// Writes a file, and returns its path.
  std::string add(const std::string& name, const std::string& text) const {
    std::ofstream(path / name, std::ios::binary) << text;
    return path / name;
  }

  std::filesystem::path path;
};

}  // namespace checks
