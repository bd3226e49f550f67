// Keys as text: segments joined by ':'. A leading ':' means the root, and ".." the parent.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace sc::keypath {

/// Removes the first non-empty segment from `path` and returns it; empty once there is none.
std::string_view take_segment(std::string_view& path);

/// `key` as seen from `group`, without empty segments and with ".." applied where it can be.
std::string join(std::string_view group, std::string_view key);

/// The one spelling of `key` for a KeyVal that is its own root: clean, with no leading ':'.
std::string canonical(std::string_view key);

/// The array index that a segment spells; "01" spells none.
std::optional<std::size_t> index(std::string_view segment);

}  // namespace sc::keypath
