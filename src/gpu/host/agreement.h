// Lets all ranks draw the same conclusion from what each has found.
#pragma once

#include <algorithm>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include <util/group/message.h>

namespace sc::gpu::detail {

template <class T>
std::vector<T> from_all_ranks(MessageGrp& grp, const T& mine) {
  std::vector<T> all(grp.n());
  grp.allgather(&mine, 1, all.data());
  return all;
}

/// Collective. Runs `action` on every rank, and returns the error of the lowest rank on which it
/// threw, if there is one.
template <class Action>
std::optional<std::string> first_failure(MessageGrp& grp, Action action) {
  std::string text;
  try {
    action();
  } catch (const std::exception& error) {
    text = "on rank " + std::to_string(grp.me()) + ", " + error.what();
  }
  const std::vector<std::size_t> lengths = from_all_ranks(grp, text.size());
  const auto failed = std::ranges::find_if(lengths, [](std::size_t length) { return length > 0; });
  if (failed == lengths.end()) return std::nullopt;
  text.resize(*failed);
  grp.bcast(text, static_cast<int>(failed - lengths.begin()));
  return text;
}

}  // namespace sc::gpu::detail
