// How the members of a new team agree on its slot.
#include <algorithm>
#include <bit>
#include <exception>
#include <set>
#include <string>

#include <boost/container_hash/hash.hpp>

#include <gpu/host/team_record.h>
#include <util/group/runtime/arguments.h>

namespace sc::gpu::detail {
namespace {

using Words = std::vector<std::uint64_t>;

// What each member of the parent says first: two words, and then the team that it holds in each
// slot.
constexpr std::size_t argument_word = 0;
constexpr std::size_t next_team_word = 1;
constexpr std::size_t first_slot_word = 2;
static_assert((first_slot_word + most_slots) * sizeof(std::uint64_t) <= control_bytes);

Words introduction(const Context& context, const std::vector<int>& ranks) {
  Words words{boost::hash_range(ranks.begin(), ranks.end()), context.next_team};
  for (const Context::Slot& slot : context.slots) words.push_back(slot.held ? slot.team : 0);
  return words;
}

void check_members(const std::vector<int>& ranks, int nproc) {
  for (const int rank : ranks) {
    if (const auto fault = sc::detail::fault_in_rank("rank", rank, nproc))
      throw ProgrammingError("split: " + *fault);
  }
  if (ranks.empty() || std::set(ranks.begin(), ranks.end()).size() != ranks.size()) {
    throw ProgrammingError("split: a team needs at least one rank, and none twice");
  }
}

/// A slot's old peers may write its flags or read its staging until they too have dropped the team.
/// So it is free only when all of them are here to say that they have.
std::uint64_t reclaim_slots(const TeamRecord& parent, const std::vector<Words>& said) {
  std::uint64_t free_slots = 0;
  for (std::size_t index = nreserved_slot; index < parent.context->slots.size(); ++index) {
    Context::Slot& slot = parent.context->slots[index];
    const auto has_dropped = [&](int world_rank) {
      const auto member = std::ranges::find(parent.world_ranks, world_rank);
      return member != parent.world_ranks.end() &&
             said[member - parent.world_ranks.begin()][first_slot_word + index] != slot.team;
    };
    if (std::ranges::all_of(slot.world_ranks, has_dropped)) slot = {};
    if (slot.team == 0) free_slots |= std::uint64_t{1} << index;
  }
  return free_slots;
}

}  // namespace

std::shared_ptr<TeamRecord> split_team(const std::shared_ptr<TeamRecord>& parent,
                                       const std::vector<int>& ranks) {
  Context& context = *parent->context;
  const std::vector<Words> said = parent->exchange(introduction(context, ranks));
  std::uint64_t number = 0;
  for (std::size_t rank = 0; rank < said.size(); ++rank) {
    if (said[rank][argument_word] != said[0][argument_word]) {
      throw ProgrammingError("split: ranks 0 and " + std::to_string(rank) +
                             " name different members");
    }
    number = std::max(number, said[rank][next_team_word]);
  }
  check_members(ranks, parent->state.n);
  context.next_team = number + 1;

  const std::vector<Words> free_slots = parent->exchange({reclaim_slots(*parent, said)});
  std::uint64_t common = UINT64_MAX;
  std::vector<int> world_ranks;
  for (const int rank : ranks) {
    common &= free_slots[rank][0];
    world_ranks.push_back(parent->world_ranks[rank]);
  }
  if (common == 0) {
    const auto limit = static_cast<int>(context.slots.size()) - nreserved_slot;
    throw LimitExceeded<int>(
        "split: the members have no free team slot in common; destroy a team on all its members, "
        "or raise \"teams\" in the input",
        {}, 0, limit, limit + 1);
  }

  std::shared_ptr<TeamRecord> team;
  std::exception_ptr failure;
  try {
    if (std::ranges::count(ranks, parent->state.me) > 0) {
      team = std::make_shared<TeamRecord>(parent->context, std::countr_zero(common), number, ranks,
                                          world_ranks);
      team->parent = parent;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  // It is also the barrier that keeps any member from using a slot that another has yet to clear.
  const std::vector<Words> failed = parent->exchange({failure != nullptr});
  if (failure) std::rethrow_exception(failure);
  if (const auto first = std::ranges::find(failed, Words{1}); first != failed.end()) {
    throw CommunicationError("split: rank " + std::to_string(first - failed.begin()) +
                             " could not set up the team");
  }
  return team;
}

}  // namespace sc::gpu::detail
