// The texts that were parsed. Tokens and nodes point into them, so a position is one pointer and
// lines are counted only when a message needs them.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <util/class/scexception.h>

namespace sc::syntax {

class Sources {
 public:
  /// Keeps a copy of `text`, less any byte-order mark, and returns it. A NUL follows the copy.
  std::string_view add(std::string_view name, std::string_view text);
  /// Keeps text that appears in no source in one piece.
  std::string_view keep(std::string text) { return kept_.emplace_back(std::move(text)); }

  /// The place of a pointer into a source. Null gives only the name of the first source.
  SourcePosition position(const char* at) const;

 private:
  struct Source {
    std::string name;
    std::string text;
    mutable std::vector<std::size_t> line_starts = {};

    SourcePosition position(std::size_t offset) const;
  };

  std::deque<Source> sources_;
  std::deque<std::string> kept_;
};

/// Whether a byte is a later byte of a UTF-8 character.
inline bool continues_character(char c) { return (c & 0xC0) == 0x80; }

}  // namespace sc::syntax
