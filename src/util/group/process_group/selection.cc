#include <util/group/process_group/selection.h>

#include <cstdint>
#include <optional>
#include <utility>

#include <util/class/scexception.h>

namespace sc::detail {

using std::to_string;

Sequence Selection::ranks(std::span<const int> ranks) const {
  for (const int named : ranks) rank(named);
  require_room_for(ranks.size());
  return distinct({ranks.begin(), ranks.end()});
}

Sequence Selection::ranges(std::span<const ProcessGroup::Range> ranges) const {
  std::optional<Progression> joined = Progression();
  std::size_t count = 0;
  for (const ProcessGroup::Range& named : ranges) {
    const Progression part = range(named);
    count += part.size();
    if (joined) joined = joined->followed_by(part);
  }
  if (joined) return *joined;

  require_room_for(count);
  std::vector<int> ranks;
  ranks.reserve(count);
  for (const ProcessGroup::Range& named : ranges) {
    const Progression part = range(named);
    for (int i = 0; i < part.size(); ++i) ranks.push_back(part[i]);
  }
  return distinct(std::move(ranks));
}

void Selection::refuse(const std::string& fault) const {
  throw ProgrammingError("ProcessGroup::" + std::string(call) + ": " + fault, __FILE__, __LINE__);
}

std::string Selection::out_of_range(int rank) const {
  return "rank " + to_string(rank) + " is out of range; " +
         (size > 0 ? "the ranks are 0 to " + to_string(size - 1) : "the group is empty");
}

Progression Selection::range(const ProcessGroup::Range& range) const {
  const auto refuse_range = [&](const std::string& fault) {
    refuse("in the range (" + to_string(range.first) + ", " + to_string(range.last) + ", " +
           to_string(range.stride) + "), " + fault);
  };
  const std::int64_t distance = std::int64_t{range.last} - range.first;
  if (range.stride == 0) refuse_range("the stride is 0");
  if (distance * range.stride < 0) refuse_range("the stride leads away from the last rank");
  const std::int64_t nstep = distance / range.stride;
  for (const int end : {range.first, static_cast<int>(range.first + nstep * range.stride)}) {
    if (end < 0 || end >= size) refuse_range(out_of_range(end));
  }
  return {range.first, static_cast<int>(nstep + 1), range.stride};
}

void Selection::require_room_for(std::size_t count) const {
  if (count <= static_cast<std::size_t>(size)) return;
  refuse(to_string(count) + " ranks are named in a group of " + to_string(size) +
         ", so some are named twice");
}

Sequence Selection::distinct(std::vector<int> ranks) const {
  const Sequence sequence(std::move(ranks));
  if (const auto rank = sequence.repeated()) refuse("rank " + to_string(*rank) + " is named twice");
  return sequence;
}

}  // namespace sc::detail
