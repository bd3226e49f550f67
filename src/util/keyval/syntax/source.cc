#include <util/keyval/syntax/source.h>

#include <algorithm>
#include <functional>

namespace sc::syntax {
namespace {

// The line around `offset`, cut to fit a terminal, and a caret below it.
std::string excerpt(std::string_view text, std::size_t line_start, std::size_t offset) {
  constexpr std::size_t reach = 100;
  std::size_t first = offset - std::min(offset - line_start, reach);
  while (first < offset && continues_character(text[first])) ++first;
  const std::string_view rest = text.substr(offset, reach);
  const std::size_t line_end = rest.find_first_of("\r\n");
  std::size_t last = offset + std::min(line_end, rest.size());
  while (last > offset && last < text.size() && continues_character(text[last])) --last;

  std::string shown = first > line_start ? "  ..." : "  ";
  std::string caret(shown.size(), ' ');
  for (std::size_t i = first; i < last; ++i) {
    const char c = text[i];
    shown += static_cast<unsigned char>(c) < ' ' && c != '\t' ? '?' : c;
    if (i < offset && !continues_character(c)) caret += c == '\t' ? c : ' ';
  }
  if (line_end == rest.npos && last < text.size()) shown += "...";
  return shown + '\n' + caret + '^';
}

}  // namespace

std::string_view Sources::add(std::string_view name, std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  sources_.push_back({std::string(name), std::string(text)});
  return sources_.back().text;
}

SourcePosition Sources::position(const char* at) const {
  for (const Source& source : sources_) {
    const char* const first = source.text.data();
    if (std::less_equal()(first, at) && std::less_equal()(at, first + source.text.size())) {
      return source.position(at - first);
    }
  }
  SourcePosition nowhere;
  if (!sources_.empty()) nowhere.file = sources_.front().name;
  return nowhere;
}

SourcePosition Sources::Source::position(std::size_t offset) const {
  if (line_starts.empty()) {
    line_starts.push_back(0);
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) line_starts.push_back(i + 1);
    }
  }
  const auto line = std::ranges::upper_bound(line_starts, offset) - line_starts.begin();
  const std::size_t start = line_starts[line - 1];
  // Past this many bytes of one line, columns count bytes, which keeps each position cheap.
  constexpr std::size_t decoded = 1024;
  const auto before = std::string_view(text).substr(start, std::min(offset - start, decoded));
  const auto column = offset - start + 1 - std::ranges::count_if(before, continues_character);
  return {name, static_cast<int>(line), static_cast<int>(column), excerpt(text, start, offset)};
}

}  // namespace sc::syntax
