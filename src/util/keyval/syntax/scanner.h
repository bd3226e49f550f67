// The tokens of the input language.
#pragma once

#include <string>
#include <string_view>

#include <util/keyval/syntax/source.h>

namespace sc::syntax {

/// Whether `text` can be written without quotes.
bool is_bare_word(std::string_view text);

/// A cursor that always rests on the first byte of a token, or at the end.
class Scanner {
 public:
  /// `text` must be one of `sources`.
  Scanner(Sources& sources, std::string_view text);

  const char* at() const { return at_; }
  char peek() const { return *at_; }
  bool at_end() const { return at_ == end_; }
  bool at_word() const;

  /// Takes a token of punctuation if it is next.
  bool accept(char token);
  bool accept(std::string_view token);
  /// Takes `n` bytes.
  std::string_view take(std::size_t n);
  /// Takes a bare word, or quoted strings joined by ##. `expected` describes it for an error.
  std::string_view word(const char* expected);
  /// Takes `$a:b` or `$:a:b`, and returns the path after the `$`.
  std::string_view reference();

  /// Takes the bracket that closes the one at `opening` if it is next. Throws if the input ends
  /// or another kind of bracket closes.
  bool closes(const char* opening);

  /// Throws if the next token is a '(' that touches the word before it, as in 6-31G(d).
  void refuse_parenthesis_in_word() const;
  /// Throws an error for the next token: what is wrong with it, or else what was expected.
  [[noreturn]] void unexpected(const std::string& expected) const;
  [[noreturn]] void fail(const char* where, const std::string& cause) const;

 private:
  void skip_space();
  std::string_view quoted();

  Sources& sources_;
  const char* begin_;
  const char* at_;
  const char* end_;
};

}  // namespace sc::syntax
