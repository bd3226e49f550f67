#include <util/keyval/spelling.h>

#include <algorithm>
#include <numeric>

#include <util/keyval/number.h>

namespace sc::detail {
namespace {

// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edits(const std::string& a, const std::string& b) {
  std::vector<std::size_t> older(b.size() + 1), old(older), row(older);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string near_miss(std::string_view word, const std::vector<std::string>& names) {
  constexpr std::size_t longest = 100;  // comparing is quadratic
  if (word.size() > longest) return {};
  const std::string typed = lower_case(word);
  std::string best;
  std::size_t fewest = longest;
  for (const std::string& name : names) {
    if (name.size() > longest) continue;
    const std::size_t count = edits(typed, lower_case(name));
    if (count < fewest && 3 * count <= std::max(word.size(), name.size())) {
      best = name;
      fewest = count;
    }
  }
  return best;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& names) {
  const std::string name = near_miss(word, names);
  return name.empty() ? name : "; did you mean '" + name + "'?";
}

std::string suggestion_or_list(std::string_view word, const std::vector<std::string>& names) {
  constexpr std::size_t most = 30;
  std::string text = suggestion(word, names);
  if (!text.empty()) return text;
  for (std::size_t i = 0; i < std::min(names.size(), most); ++i) {
    text.append(i == 0 ? "; valid here: " : ", ").append(names[i]);
  }
  return names.size() > most ? text + ", ..." : text;
}

}  // namespace sc::detail
