// The subcommands of `scmsg`. Each writes to standard output, and throws on any failure.
#pragma once

#include <optional>
#include <string>

namespace sc::command {

struct RunOptions {
  bool json = false;
  bool progress = false;
};

struct ExplainOptions {
  int nproc = 1;
  /// All of them, if none is named.
  std::optional<std::string> collective;
  std::optional<std::string> size;
  int root = 0;
  std::string nodes;
  bool commutes = true;
  bool uneven = false;
  /// Needs a collective and a size.
  bool svg = false;
};

void run(const std::string& file, const RunOptions& options);
void check(const std::string& file, std::optional<int> nproc);
void explain(const std::string& file, const ExplainOptions& options);
void list_classes();

}  // namespace sc::command
