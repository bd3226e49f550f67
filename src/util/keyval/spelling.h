// Suggestions for a misspelt name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sc::detail {

/// The name that `word` is most likely a slip for, or "". Case is ignored, and one edit is
/// allowed for every three letters.
std::string near_miss(std::string_view word, const std::vector<std::string>& names);

/// "; did you mean 'x'?" if there is a near miss, and otherwise "".
std::string suggestion(std::string_view word, const std::vector<std::string>& names);

/// The suggestion, or failing that the list of valid names.
std::string suggestion_or_list(std::string_view word, const std::vector<std::string>& names);

}  // namespace sc::detail
