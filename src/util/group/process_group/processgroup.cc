#include <util/group/processgroup.h>

#include <string>

#include <util/group/process_group/selection.h>

namespace sc {

using detail::Selection;
using std::to_string;

ProcessGroup ProcessGroup::world(int size, int me, std::uint64_t identity) {
  const Selection selection{"world", size};
  if (size < 0) selection.refuse("the size is negative (" + to_string(size) + ")");
  if (me != Undefined) selection.rank(me);
  return {{identity, size, me}, detail::Progression(0, size)};
}

int ProcessGroup::process(int rank) const {
  return members_[Selection{"process", size()}.rank(rank)];
}

std::vector<int> ProcessGroup::processes() const { return members_.values(); }

ProcessGroup ProcessGroup::include(std::span<const int> ranks) const {
  return {world_, members_.at(Selection{"include", size()}.ranks(ranks))};
}

ProcessGroup ProcessGroup::include_ranges(std::span<const Range> ranges) const {
  return {world_, members_.at(Selection{"include_ranges", size()}.ranges(ranges))};
}

ProcessGroup ProcessGroup::exclude(std::span<const int> ranks) const {
  return {world_, members_.except_at(Selection{"exclude", size()}.ranks(ranks))};
}

ProcessGroup ProcessGroup::exclude_ranges(std::span<const Range> ranges) const {
  return {world_, members_.except_at(Selection{"exclude_ranges", size()}.ranges(ranges))};
}

ProcessGroup ProcessGroup::union_with(const ProcessGroup& other) const {
  require_same_world("union_with", other);
  if (empty()) return other;
  return {world_, members_.union_with(other.members_)};
}

ProcessGroup ProcessGroup::intersection(const ProcessGroup& other) const {
  require_same_world("intersection", other);
  return {world_, members_.intersection(other.members_)};
}

ProcessGroup ProcessGroup::difference(const ProcessGroup& other) const {
  require_same_world("difference", other);
  return {world_, members_.difference(other.members_)};
}

int ProcessGroup::translate(int rank, const ProcessGroup& to) const {
  require_same_world("translate", to);
  return to.rank_of(members_[Selection{"translate", size()}.rank(rank)]);
}

std::vector<int> ProcessGroup::translate(std::span<const int> ranks, const ProcessGroup& to) const {
  require_same_world("translate", to);
  const Selection selection{"translate", size()};
  std::vector<int> translated(ranks.begin(), ranks.end());
  for (int& rank : translated) rank = to.rank_of(members_[selection.rank(rank)]);
  return translated;
}

ProcessGroup::Comparison ProcessGroup::compare(const ProcessGroup& other) const {
  require_same_world("compare", other);
  if (members_ == other.members_) return Identical;
  return size() == other.size() && members_.is_subset_of(other.members_) ? Similar : Unequal;
}

bool ProcessGroup::is_subset_of(const ProcessGroup& other) const {
  require_same_world("is_subset_of", other);
  return members_.is_subset_of(other.members_);
}

bool ProcessGroup::shares_world_with(const ProcessGroup& other) const {
  return empty() || other.empty() ||
         (world_.identity == other.world_.identity && world_.size == other.world_.size);
}

bool ProcessGroup::operator==(const ProcessGroup& other) const {
  return shares_world_with(other) && members_ == other.members_;
}

void ProcessGroup::require_same_world(const char* call, const ProcessGroup& other) const {
  if (shares_world_with(other)) return;
  const auto describe = [](const World& world) {
    return to_string(world.size) + " processes with identity " + to_string(world.identity);
  };
  Selection{call, size()}.refuse("the groups come from different worlds: one of " +
                                 describe(world_) + ", and one of " + describe(other.world_));
}

}  // namespace sc
