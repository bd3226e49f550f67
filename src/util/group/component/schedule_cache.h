// Gets a call's schedule from the topology: proved and compiled at first use, and then kept.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include <util/group/runtime/placement.h>
#include <util/group/schedule.h>
#include <util/group/topology.h>

namespace sc::detail {

class ScheduleCache {
 public:
  /// `topology` is read at each first use, and must outlive the cache.
  ScheduleCache(const Ref<MachineTopology>& topology, int me,
                std::shared_ptr<const Placement> placement)
      : topology_(topology), me_(me), placement_(std::move(placement)) {}

  /// Valid until the next call. Throws TopologyError, on every rank alike, for a wrong pattern.
  const Schedule& find(const Call& call, int size_class) {
    const bool in_place = is_in_place(call, traits(call.collective), me_);
    const std::uint64_t key =
        static_cast<std::uint64_t>(call.root) << 16 | static_cast<std::uint64_t>(size_class) << 8 |
        static_cast<std::uint64_t>(call.collective) << 1 | std::uint64_t{in_place};
    Recent& recent = recent_[key * 0x9e3779b97f4a7c15 >> (64 - recent_bits)];
    if (recent.key != key) [[unlikely]] {
      const Schedule& schedule = find_or_build(key, call, size_class, in_place);
      recent = {key, &schedule};
    }
    return *recent.schedule;
  }

 private:
  /// A direct-mapped table in front of the map.
  struct Recent {
    std::uint64_t key = UINT64_MAX;
    const Schedule* schedule = nullptr;
  };
  static constexpr int recent_bits = 6;

  const Schedule& find_or_build(std::uint64_t key, const Call& call, int size_class, bool in_place);
  Pattern own_pattern(const PatternRequest& request) const;

  const Ref<MachineTopology>& topology_;
  int me_;
  std::shared_ptr<const Placement> placement_;
  std::array<Recent, 1 << recent_bits> recent_;
  std::unordered_map<std::uint64_t, Schedule> schedules_;
  std::size_t nbyte_kept_ = 0;
};

}  // namespace sc::detail
