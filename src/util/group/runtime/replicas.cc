#include <util/group/replicas.h>

#include <algorithm>
#include <map>
#include <string>
#include <string_view>

#include <util/group/runtime/arguments.h>

namespace sc::detail {
namespace {

struct Print {
  /// Negative for a bad argument.
  Count nbyte;
  std::size_t hash;
  auto operator<=>(const Print&) const = default;
};

int commonest(const std::vector<Print>& prints) {
  std::map<Print, int> ncopy;
  for (const Print& print : prints) ++ncopy[print];
  const auto popularity = [&](const Print& print) { return ncopy[print]; };
  return static_cast<int>(std::ranges::max_element(prints, {}, popularity) - prints.begin());
}

/// Collective. The reference sends its copy a piece at a time, so that nobody needs room for it.
Count first_difference(MessageGrp& grp, std::string_view own, int reference, std::size_t nbyte) {
  constexpr std::size_t piece_bytes = 1 << 20;
  std::size_t first = std::min(own.size(), nbyte);
  std::string piece;
  for (std::size_t at = 0; at < nbyte; at += piece_bytes) {
    piece.resize(std::min(piece_bytes, nbyte - at));
    if (grp.me() == reference) own.copy(piece.data(), piece.size(), at);
    grp.bcast(piece, reference);
    if (at >= first) continue;
    const auto differing = std::ranges::mismatch(piece, own.substr(at)).in1;
    if (differing != piece.end()) first = at + (differing - piece.begin());
  }
  return static_cast<Count>(first);
}

}  // namespace

Drift find_drift(MessageGrp& grp, const void* data, Count n, std::size_t element_size) {
  std::optional<std::string> fault = fault_in_count(n, element_size);
  if (!fault) fault = fault_in_buffer(data, n);
  const std::string_view own(static_cast<const char*>(data), fault ? 0 : n * element_size);
  const Print print{fault ? -1 : std::ssize(own), std::hash<std::string_view>()(own)};
  std::vector<Print> prints(grp.n());
  grp.allgather(&print, 1, prints.data());
  if (const auto bad = std::ranges::find(prints, -1, &Print::nbyte); bad != prints.end()) {
    throw ProgrammingError("find_drift on rank " +
                           std::to_string(fault ? grp.me() : bad - prints.begin()) + ": " +
                           fault.value_or("its argument is wrong"));
  }
  if (std::ranges::count(prints, print) == grp.n()) return {};

  Drift drift{commonest(prints), {}};
  const Print& reference = prints[drift.reference];
  const Count first = first_difference(grp, own, drift.reference, reference.nbyte) /
                      static_cast<Count>(element_size);
  std::vector<Count> firsts(grp.n());
  grp.allgather(&first, 1, firsts.data());
  for (int rank = 0; rank < grp.n(); ++rank) {
    if (prints[rank] != reference) drift.differences.push_back({rank, firsts[rank]});
  }
  return drift;
}

}  // namespace sc::detail
