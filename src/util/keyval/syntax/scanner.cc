#include <util/keyval/syntax/scanner.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sc::syntax {
namespace {

constexpr auto byte_set(std::string_view members) {
  std::array<bool, 256> set{};
  for (const char c : members) set[static_cast<unsigned char>(c)] = true;
  return set;
}

constexpr auto word_bytes =
    byte_set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.*+-/,");
constexpr auto space_bytes = byte_set(" \t\n\r\f");

bool in_word(char c) { return word_bytes[static_cast<unsigned char>(c)]; }
bool is_space(char c) { return space_bytes[static_cast<unsigned char>(c)]; }
bool is_operator(std::string_view word) {
  return word.size() == 1 && std::string_view("+-*/").find(word[0]) != word.npos;
}

// What to write instead, where `rest` starts with a byte that no token does; otherwise null.
const char* stray_byte_advice(std::string_view rest) {
  constexpr const char* quotes = "curly quotes are not quotes; write the straight \" instead";
  constexpr const char* minus = "this is a Unicode minus or dash; write the ASCII '-' instead";
  constexpr const char* utf16 = "the file is in UTF-16 or UTF-32; save it as UTF-8";
  constexpr std::pair<std::string_view, const char*> advice[] = {
      {"##", "'##' can only join two quoted strings; write '%' to start a comment"},
      {"#", "'#' does not start a comment; write '%' instead"},
      {"!", "'!' does not start a comment; write '%' instead"},
      {";", "';' ends nothing in this language; remove it"},
      {"'", "single quotes are not quotes; write \" instead"},
      {"\u201C", quotes},
      {"\u201D", quotes},
      {"\u201E", quotes},
      {"\u2018", quotes},
      {"\u2019", quotes},
      {"\u2212", minus},
      {"\u2010", minus},
      {"\u2011", minus},
      {"\u2013", minus},
      {"\u2014", minus},
      {"\u00A0", "this is a no-break space; write an ordinary space instead"},
      {"\uFEFF", "a byte-order mark belongs only at the start of a file; remove it"},
      {"\xFF\xFE", utf16},
      {"\xFE\xFF", utf16},
      {{"\0", 1}, "this is a NUL byte; the input must be plain text, in UTF-8"}};
  for (const auto& [start, text] : advice) {
    if (rest.starts_with(start)) return text;
  }
  if (in_word(rest[0]) || std::string_view("\"$:=()[]{}<>").find(rest[0]) != rest.npos) {
    return nullptr;
  }
  return static_cast<unsigned char>(rest[0]) < ' '
             ? "this is a control character; remove it"
             : "this character is allowed only inside quotes; write the whole word as \"...\"";
}

}  // namespace

bool is_bare_word(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, in_word) && !is_operator(text);
}

Scanner::Scanner(Sources& sources, std::string_view text)
    : sources_(sources), begin_(text.data()), at_(begin_), end_(text.data() + text.size()) {
  skip_space();
}

// The NUL after the text stops this loop, and those over words, without a test for the end.
void Scanner::skip_space() {
  for (;;) {
    while (is_space(*at_)) ++at_;
    if (*at_ != '%') return;
    while (at_ != end_ && *at_ != '\n' && *at_ != '\r') ++at_;
  }
}

bool Scanner::at_word() const { return in_word(*at_) || *at_ == '"'; }

std::string_view Scanner::take(std::size_t n) {
  const std::string_view token(at_, n);
  at_ += n;
  skip_space();
  return token;
}

bool Scanner::accept(char token) { return *at_ == token && !take(1).empty(); }

bool Scanner::accept(std::string_view token) {
  return std::string_view(at_, end_).starts_with(token) && !take(token.size()).empty();
}

std::string_view Scanner::quoted() {
  const char* last = at_ + 1;
  while (*last != '"' && *last != '\n' && *last != '\0') ++last;
  if (*last == '\0' && last != end_) fail(last, stray_byte_advice({last, end_}));
  if (*last != '"') fail(at_, "this string is not closed on its line; add a straight \"");
  const std::string_view token = take(last + 1 - at_);
  return token.substr(1, token.size() - 2);
}

std::string_view Scanner::word(const char* expected) {
  if (*at_ == '"') {
    const std::string_view first = quoted();
    if (!std::string_view(at_, end_).starts_with("##")) return first;
    std::string joined(first);
    while (accept("##")) {
      if (*at_ != '"') unexpected("a quoted string after '##'");
      joined += quoted();
    }
    return sources_.keep(std::move(joined));
  }
  const char* last = at_;
  while (in_word(*last)) ++last;
  if (last == at_) unexpected(expected);
  if (is_operator({at_, last})) {
    fail(at_, std::string("a lone '") + *at_ +
                  "' is an operator; put the expression in parentheses, or the word in quotes");
  }
  return take(last - at_);
}

std::string_view Scanner::reference() {
  take(1);
  std::string path = accept(':') ? ":" : "";
  path += word("a keyword after '$'");
  while (accept(':')) path.append(1, ':').append(word("a keyword after ':'"));
  return sources_.keep(std::move(path));
}

bool Scanner::closes(const char* opening) {
  const char closing = *opening == '(' ? ')' : *opening == '[' ? ']' : '}';
  if (accept(closing)) return true;
  if (at_end()) {
    fail(opening, std::string("this '") + *opening + "' is never closed; add a '" + closing + "'");
  }
  if (*at_ == ')' || *at_ == ']' || *at_ == '}') {
    fail(at_, std::string("found '") + *at_ + "' while the '" + *opening + "' of line " +
                  std::to_string(sources_.position(opening).line) + " is open; write '" + closing +
                  "' first");
  }
  return false;
}

void Scanner::refuse_parenthesis_in_word() const {
  if (*at_ == '(' && at_ != begin_ && in_word(at_[-1])) {
    fail(at_, "a word that holds parentheses needs quotes, as in \"6-31G(d)\"");
  }
}

void Scanner::unexpected(const std::string& expected) const {
  refuse_parenthesis_in_word();
  if (at_end()) {
    const char* last = at_;  // rest on the last line that has text, not on an empty one after it
    while (last != begin_ && is_space(last[-1])) --last;
    fail(last, "expected " + expected + ", but the input ends");
  }
  if (const char* advice = stray_byte_advice({at_, end_})) fail(at_, advice);
  const char* last = at_ + 1;
  while (in_word(*at_) && in_word(*last) && last - at_ < 40) ++last;
  fail(at_, "expected " + expected + ", but found '" + std::string(at_, last) + "'");
}

void Scanner::fail(const char* where, const std::string& cause) const {
  throw InputError(sources_.position(where), cause);
}

}  // namespace sc::syntax
