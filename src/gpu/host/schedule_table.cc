#include <gpu/host/schedule_table.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string>

#include <gpu/host/device_tables.h>
#include <util/group/errors.h>
#include <util/group/proof.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {
namespace {

class TableBuilder {
 public:
  TableBuilder(MachineTopology& topology, const TeamState& team, const TeamTable& table)
      : topology_(topology),
        team_(team),
        table_(table),
        nodes_(team.n),
        index_(team.index_of(Collective::alltoall, team.n - 1, largest_size_class, true) + 1),
        bytes_(index_.size() * sizeof index_[0]) {}

  std::vector<std::byte> build() {
    for (int number = static_cast<int>(Collective::broadcast); number < ncollective; ++number) {
      const auto collective = static_cast<Collective>(number);
      for (const int size_class : distinct_size_classes(topology_, nodes_, collective)) {
        for (int root = 0; root < (traits(collective).rooted ? team_.n : 1); ++root) {
          add({collective, root, std::size_t{1} << size_class}, size_class);
        }
      }
    }
    for (const bool in_place : {false, true}) {
      index_[team_.index_of(Collective::barrier, 0, 0, in_place)] =
          index_[team_.index_of(Collective::allreduce, 0, 0, in_place)];
    }
    std::memcpy(bytes_.data(), index_.data(), index_.size() * sizeof index_[0]);
    return std::move(bytes_);
  }

 private:
  /// It serves this size class and all above, until a later one replaces it.
  void add(const PatternRequest& request, int size_class) {
    const std::vector<Pattern> patterns = proved_patterns(topology_, nodes_, request);
    const Pattern& pattern = patterns[team_.me];
    const std::size_t packet_bytes = most_packet_bytes(patterns, team_);
    if (pattern.width * sc::detail::line_bytes > team_.step_bytes) {
      throw TopologyError(std::string(topology_.class_name()) + " moves " +
                          std::to_string(pattern.width) +
                          " blocks in a step, which needs more \"work_space\" or fewer \"blocks\"");
    }
    for (const bool in_place : {false, true}) {
      const std::uint32_t offset =
          append(device_tables(compile(pattern, in_place), packet_bytes, team_, table_));
      for (int larger = size_class; larger < nsize_class; ++larger) {
        index_[team_.index_of(request.collective, request.root, larger, in_place)] = offset;
      }
    }
  }

  std::uint32_t append(const DeviceTables& tables) {
    const std::size_t offset = sc::detail::round_up(bytes_.size(), alignof(DeviceSchedule));
    bytes_.resize(offset);
    for (const std::span<const std::byte> part :
         {std::as_bytes(std::span<const DeviceSchedule>(&tables.head, 1)),
          std::as_bytes(std::span(tables.routes)), std::as_bytes(std::span(tables.passes)),
          std::as_bytes(std::span(tables.batches))}) {
      bytes_.insert(bytes_.end(), part.begin(), part.end());
    }
    return static_cast<std::uint32_t>(offset);
  }

  MachineTopology& topology_;
  const TeamState& team_;
  const TeamTable& table_;
  std::vector<int> nodes_;
  std::vector<std::uint32_t> index_;
  std::vector<std::byte> bytes_;
};

}  // namespace

std::vector<std::byte> build_schedule_table(MachineTopology& topology, const TeamState& team,
                                            const TeamTable& table) {
  return TableBuilder(topology, team, table).build();
}

}  // namespace sc::gpu::detail
