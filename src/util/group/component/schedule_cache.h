// Keeps schedules, each compiled from its pattern at first use.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <unordered_map>

#include <util/group/schedule.h>
#include <util/group/topology.h>

namespace sc::detail {

PatternRequest request_for(const Call& call, int size_class);

class ScheduleCache {
 public:
  /// Gives this rank's pattern, or throws TopologyError on every rank alike.
  using Source = std::function<Pattern(const PatternRequest&)>;

  ScheduleCache(int me, Source source) : me_(me), source_(std::move(source)) {}

  /// Valid until the next call.
  const Schedule& find(const Call& call, int size_class) {
    const bool in_place =
        call.uneven ? call.uneven->in_place : is_in_place(call, traits(call.collective), me_);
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

  int me_;
  Source source_;
  std::array<Recent, 1 << recent_bits> recent_;
  std::unordered_map<std::uint64_t, Schedule> schedules_;
  std::size_t nbyte_kept_ = 0;
};

}  // namespace sc::detail
