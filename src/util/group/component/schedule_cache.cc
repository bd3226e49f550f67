#include <util/group/component/schedule_cache.h>

#include <utility>

#include <util/group/proof.h>
#include <util/group/topology/stand_in.h>

namespace sc::detail {
namespace {

/// Past this the cache starts afresh, so that many roots on many ranks cannot fill the memory.
constexpr std::size_t most_bytes_kept = 2 << 20;

std::size_t bytes_of(const Schedule& schedule) {
  return sizeof schedule + schedule.passes.capacity() * sizeof(Pass) +
         schedule.ports.capacity() * sizeof(Port);
}

}  // namespace

Pattern ScheduleCache::own_pattern(const PatternRequest& request) const {
  if (!topology_->needs_proof()) return pattern_of_rank(*topology_, placement_, me_, request);
  return std::move(proved_patterns(*topology_, placement_->nodes, request)[me_]);
}

const Schedule& ScheduleCache::find_or_build(std::uint64_t key, const Call& call, int size_class,
                                             bool in_place) {
  if (const auto found = schedules_.find(key); found != schedules_.end()) return found->second;
  const PatternRequest request{
      call.collective == Collective::barrier ? Collective::allreduce : call.collective, call.root,
      std::size_t{1} << size_class};
  Schedule schedule = compile(own_pattern(request), in_place);
  if (nbyte_kept_ > most_bytes_kept) {
    recent_.fill({});
    schedules_.clear();
    nbyte_kept_ = 0;
  }
  nbyte_kept_ += bytes_of(schedule);
  return schedules_[key] = std::move(schedule);
}

}  // namespace sc::detail
