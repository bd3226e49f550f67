// The subcommands of `scmsg`. Each writes to standard output, and throws on any failure.
#pragma once

#include <optional>
#include <string>

namespace sc::command {

struct RunOptions {
  bool json = false;
  bool progress = false;
};

void run(const std::string& file, const RunOptions& options);
void check(const std::string& file, std::optional<int> nproc);
void list_classes();

}  // namespace sc::command
