// MessageGrp's clone, split and subset.
#include <algorithm>

#include <boost/container_hash/hash.hpp>

#include <util/group/autotopology.h>
#include <util/group/runtime/arguments.h>
#include <util/group/runtime/group_core.h>

namespace sc {
namespace detail {

/// It has no transport of its own: its core has a view of the first group's.
class DerivedGrp : public TransportlessGrp {
 public:
  DerivedGrp(MessageGrp& parent, Birthright birthright)
      : TransportlessGrp(options_for(parent, birthright.members)) {
    root_ = parent.core_->is_root() && is_owned_by_refs(parent) ? Ref(&parent) : parent.root_;
    me_ = birthright.members.me();
    n_ = birthright.members.size();
    placement_ = birthright.placement;
    core_ = std::make_shared<GroupCore>(std::move(birthright), options_, topology_);
    open_components(&parent);
  }

 private:
  static GroupOptions options_for(const MessageGrp& parent, const ProcessGroup& members) {
    GroupOptions options = parent.options_;
    options.topology = parent.topology_;
    if (!options.topology->fits_any_group() && members != parent.process_group()) {
      std::ranges::copy(options.topology->components(), std::back_inserter(options.components));
      options.topology = new AutoTopology;
    }
    return options;
  }
};

}  // namespace detail

namespace {

ClassDesc DerivedGrp_cd(typeid(detail::DerivedGrp), "DerivedMessageGrp", 1, "public MessageGrp",
                        ClassDoc{"What clone, split and subset return.", {}});

/// `members` lists ranks of a group, in which the caller is `me`.
detail::Wish wish_for(const std::vector<int>& members, int me) {
  const auto own = std::ranges::find(members, me);
  if (own == members.end()) return {-1, 0};
  return {static_cast<std::int64_t>(boost::hash_range(members.begin(), members.end()) >> 1),
          static_cast<int>(own - members.begin()), static_cast<int>(members.size())};
}

}  // namespace

Ref<MessageGrp> MessageGrp::derive(const detail::Wish& wish) {
  std::optional<detail::Birthright> birthright = core().split(wish);
  return birthright ? new detail::DerivedGrp(*this, std::move(*birthright)) : nullptr;
}

Ref<MessageGrp> MessageGrp::split(int grpkey, int rankkey) { return derive({grpkey, rankkey}); }

Ref<MessageGrp> MessageGrp::subset(const std::set<int>& ranks) {
  detail::Wish wish = wish_for({ranks.begin(), ranks.end()}, me_);
  for (const int rank : ranks) {
    if (!wish.fault) wish.fault = detail::fault_in_rank("rank", rank, n_);
  }
  return derive(wish);
}

Ref<MessageGrp> MessageGrp::subset(const ProcessGroup& members) {
  const ProcessGroup all = process_group();
  if (!members.shares_world_with(all) || !members.is_subset_of(all)) {
    return derive({-1, 0, 0, "the ProcessGroup has processes that are not in this group"});
  }
  std::vector<int> ranks = members.processes();
  for (int& rank : ranks) rank = all.rank_of(rank);
  return derive(wish_for(ranks, me_));
}

ProcessGroup MessageGrp::process_group() const { return core().members(); }

}  // namespace sc
