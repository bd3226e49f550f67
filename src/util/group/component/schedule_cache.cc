#include <util/group/component/schedule_cache.h>

#include <utility>

namespace sc::detail {
namespace {

/// Past this the cache starts afresh, so that many roots on many ranks cannot fill the memory.
constexpr std::size_t most_bytes_kept = 2 << 20;

std::size_t bytes_of(const Schedule& schedule) {
  return sizeof schedule + schedule.passes.capacity() * sizeof(Pass) +
         schedule.ports.capacity() * sizeof(Port);
}

}  // namespace

PatternRequest request_for(const Call& call, int size_class) {
  return {call.collective == Collective::barrier ? Collective::allreduce : call.collective,
          call.root, std::size_t{1} << size_class};
}

const Schedule& ScheduleCache::find_or_build(std::uint64_t key, const Call& call, int size_class,
                                             bool in_place) {
  if (const auto found = schedules_.find(key); found != schedules_.end()) return found->second;
  Schedule schedule = compile(source_(request_for(call, size_class)), in_place);
  if (nbyte_kept_ > most_bytes_kept) {
    recent_.fill({});
    schedules_.clear();
    nbyte_kept_ = 0;
  }
  nbyte_kept_ += bytes_of(schedule);
  return schedules_[key] = std::move(schedule);
}

}  // namespace sc::detail
