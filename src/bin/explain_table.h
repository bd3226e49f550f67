// The table of `scmsg explain`.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <bin/explanation.h>

namespace sc::command {

class ExplainTable {
 public:
  /// With `has_one_size`, traffic is in bytes. Otherwise it is in multiples of the size.
  explicit ExplainTable(bool has_one_size);

  void add(const Explanation& explanation, const std::string& sizes);
  void print(std::ostream& out) const;

 private:
  bool has_one_size_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace sc::command
