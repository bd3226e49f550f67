// How the ranks of a group agree on the groups that they derive from it.
#include <algorithm>
#include <map>

#include <util/group/runtime/group_core.h>

namespace sc::detail {
namespace {

using std::to_string;

struct Application {
  enum class Trouble : std::int32_t { none, bad_argument, no_address };

  std::int64_t colour;
  std::int32_t order;
  std::int32_t size;
  Endpoint::Address address;
  Trouble trouble;
  NodeMemoryPool::Offers offers;
};

/// Throws the same error on every rank.
void check(const std::vector<Application>& all, int me, const Wish& wish) {
  std::map<std::int64_t, int> nmember;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].trouble == Application::Trouble::bad_argument) {
      throw ProgrammingError("subset on rank " + to_string(wish.fault ? me : rank) + ": " +
                             wish.fault.value_or("its argument is wrong"));
    }
    if (all[rank].trouble == Application::Trouble::no_address) {
      constexpr int limit = Endpoint::ncontext - 1;
      throw LimitExceeded<int>(
          "rank " + to_string(rank) + " is in as many derived groups as it can be; drop some", {},
          0, limit, limit + 1);
    }
    if (all[rank].size > 0) ++nmember[all[rank].colour];
  }
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    if (all[rank].size == 0 || nmember[all[rank].colour] == all[rank].size) continue;
    throw ProgrammingError("subset: rank " + to_string(rank) + " names " +
                           to_string(all[rank].size) + " members, but only " +
                           to_string(nmember[all[rank].colour]) + " of them name the same");
  }
}

}  // namespace

std::optional<Birthright> GroupCore::split(const Wish& wish) {
  const Visit visit(*this);
  modules_->before_collective();
  supervisor_.require_usable();
  Endpoint& endpoint = *transport_.endpoint();
  const bool joins = wish.colour >= 0;
  const std::optional<Endpoint::Address> address =
      joins ? endpoint.take_address() : Endpoint::Address{};
  const auto trouble = wish.fault ? Application::Trouble::bad_argument
                       : address  ? Application::Trouble::none
                                  : Application::Trouble::no_address;
  const std::vector<Application> all = exchange(Application{wish.colour, wish.order, wish.size,
                                                            address.value_or(Endpoint::Address{}),
                                                            trouble, pool_.offers(reset_part)});
  try {
    check(all, me_, wish);
  } catch (...) {
    endpoint.give_back(all[me_].address);
    throw;
  }

  std::vector<int> ranks;
  for (int rank = 0; rank < nproc_ && joins; ++rank) {
    if (all[rank].colour == wish.colour) ranks.push_back(rank);
  }
  std::ranges::sort(ranks, {}, [&](int rank) { return std::pair(all[rank].order, rank); });
  Birthright birthright{family_, transport_.endpoint(), members_.include(ranks), {}, {}, {},
                        nspin_};
  std::vector<int> nodes;
  std::vector<int> sharers;
  std::vector<NodeMemoryPool::Offers> offers;
  for (const int rank : ranks) {
    birthright.addresses.push_back(all[rank].address);
    nodes.push_back(placement_->nodes[rank]);
    if (!node_memory_ || nodes.back() != placement_->nodes[me_]) continue;
    sharers.push_back(rank);
    offers.push_back(all[rank].offers);
  }
  birthright.placement = std::make_shared<Placement>(Placement::from_keys(nodes));

  NodeMemory& memory = birthright.memory;
  memory = pool_.find(offers);
  const auto position = static_cast<int>(std::ranges::find(sharers, me_) - sharers.begin());
  if (memory.segment) sharers.clear();
  const std::vector nbyte(sharers.size(), part_bytes(static_cast<int>(sharers.size())));
  if (NodeMemory fresh = map_node_memory(*this, me_, sharers, nbyte); fresh.segment) {
    memory = std::move(fresh);
  }
  if (memory.segment) memory.segment = pool_.lease(memory, position);
  return joins ? std::optional(std::move(birthright)) : std::nullopt;
}

}  // namespace sc::detail
