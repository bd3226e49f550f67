// What `scmsg explain` finds out about one call, for its table and its picture.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include <util/group/component/explainer.h>
#include <util/group/schedule/rounds.h>

namespace sc::command {

struct Explanation {
  Call call;
  std::vector<detail::Offer> offers;
  /// Empty if the component that serves has none.
  std::vector<Pattern> patterns;

  const char* component() const { return offers.back().component->class_name(); }
  std::string schedule() const {
    return patterns.empty() ? "-" : patterns[0].name.empty() ? "unnamed" : patterns[0].name;
  }
};

/// Writes an SVG picture of the patterns: ranks against steps, with an arrow for each message.
void draw(std::ostream& out, const Explanation& explanation, const detail::Placement& placement,
          const std::string& title);

}  // namespace sc::command
