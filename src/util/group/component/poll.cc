#include <util/group/component/poll.h>

#include <algorithm>
#include <array>

#include <util/class/scexception.h>

namespace sc::detail {

std::optional<int> Poll::first_to_decline(const std::function<bool()>& accepts) {
  bool accepted = false;
  try {
    accepted = accepts();
  } catch (...) {
    if (supervisor_.has_ended()) throw;
    const std::string message = describe_current_exception();
    cast({Ballot::threw, message.size(), std::hash<std::string>()(message)}, message);
    throw;
  }
  const std::vector<Ballot> all = cast({accepted ? Ballot::accepts : Ballot::declines}, {});
  const auto first = std::ranges::find(all, Ballot{Ballot::declines});
  return first != all.end() ? std::optional(static_cast<int>(first - all.begin())) : std::nullopt;
}

std::vector<Poll::Ballot> Poll::cast(const Ballot& mine, const std::string& message) {
  if (verdict_) std::rethrow_exception(verdict_);
  std::vector<Ballot> all = roll_call_.exchange(mine);
  if (std::ranges::count(all, mine) == std::ssize(all)) return all;
  // Short of an error, a rank that goes on alone would wait for ever.
  for (const std::uint64_t kind : {Ballot::threw, Ballot::goes_on}) {
    const auto first = std::ranges::find(all, kind, &Ballot::kind);
    if (first == all.end()) continue;
    const int rank = static_cast<int>(first - all.begin());
    const std::string cause = kind == Ballot::threw
                                  ? message_of(rank, first->length, message)
                                  : "it makes a collective call that another rank does not";
    verdict_ = std::make_exception_ptr(SystemException(std::string(component_) +
                                                       " cannot be opened: on rank " +
                                                       std::to_string(rank) + ", " + cause));
    std::rethrow_exception(verdict_);
  }
  return all;
}

std::string Poll::message_of(int rank, std::size_t length, const std::string& mine) {
  std::string theirs;
  while (theirs.size() < length) {
    std::array<char, 256> piece{};
    if (theirs.size() < mine.size()) mine.copy(piece.data(), piece.size(), theirs.size());
    theirs.append(roll_call_.exchange(piece)[rank].data(), piece.size());
  }
  theirs.resize(length);
  return theirs;
}

}  // namespace sc::detail
