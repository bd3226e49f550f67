// How a check fails, and the numbers that it uses.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <conformance/conformance.h>

namespace sc::conformance {

/// The same on every rank, and unlike that of any other arguments.
constexpr std::uint64_t scramble(std::uint64_t seed, std::uint64_t rank, std::uint64_t i) {
  const std::uint64_t mixed = (seed * 1000003 + i + 1) * 0x9e3779b97f4a7c15 * (2 * rank + 1);
  return mixed ^ mixed >> 29;
}

class Check {
 public:
  Check(const MessageGrp& grp, std::string name) : grp_(&grp), name_(std::move(name)) {}

  /// Adds the name to any other SCException from `body`.
  void run(const std::function<void()>& body) const;
  [[noreturn]] void fail(const std::string& fault) const;
  void require(bool holds, const char* fault) const {
    if (!holds) fail(fault);
  }
  template <class T>
  void equal(const std::string& what, T found, std::type_identity_t<T> expected) const {
    if (found == expected) return;
    fail(what + " is " + std::to_string(found) + ", not " + std::to_string(expected));
  }
  /// Repeats `is_done` until it is true, for `patience` seconds at most.
  void poll(const std::string& awaited, const std::function<bool()>& is_done,
            double patience = 600) const;

 private:
  std::string title() const;

  const MessageGrp* grp_;
  std::string name_;
};

}  // namespace sc::conformance
