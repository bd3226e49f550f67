#pragma once

#include <string>
#include <string_view>

namespace sc {

/// A string parameter. Unlike std::string_view it takes a null pointer, as empty text, because
/// SC Toolkit callers pass 0 for "none". It owns nothing.
class Text : public std::string_view {
 public:
  Text() = default;
  Text(const char* text) : std::string_view(text ? text : "") {}
  Text(const std::string& text) : std::string_view(text) {}
  Text(std::string_view text) : std::string_view(text) {}

  std::string str() const { return {begin(), end()}; }
};

}  // namespace sc
