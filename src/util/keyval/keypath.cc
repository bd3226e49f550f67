#include <util/keyval/keypath.h>

#include <algorithm>
#include <charconv>

namespace sc::keypath {

std::string_view take_segment(std::string_view& path) {
  path.remove_prefix(std::min(path.find_first_not_of(':'), path.size()));
  const std::string_view segment = path.substr(0, path.find(':'));
  path.remove_prefix(segment.size());
  return segment;
}

std::string join(std::string_view group, std::string_view key) {
  if (key.starts_with(':')) group = ":";
  std::string result;
  for (std::string_view rest : {group, key}) {
    for (auto segment = take_segment(rest); !segment.empty(); segment = take_segment(rest)) {
      if (segment == ".." && !result.empty() && !result.ends_with(":..")) {
        result.resize(result.rfind(':'));
      } else {
        result.append(1, ':').append(segment);
      }
    }
  }
  if (group.starts_with(':')) return result.empty() ? ":" : result;
  return result.erase(0, 1);
}

std::string canonical(std::string_view key) { return join(":", key).erase(0, 1); }

std::optional<std::size_t> index(std::string_view segment) {
  std::size_t value = 0;
  const char* const first = segment.data();
  const char* const last = first + segment.size();
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last || (segment[0] == '0' && segment.size() > 1)) return {};
  return value;
}

}  // namespace sc::keypath
