// One rank's part in a team.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <gpu/host/context.h>

namespace sc::gpu::detail {

struct TeamRecord {
  /// Prepares the slot. `in_parent` and `in_world` list the members by their ranks there.
  TeamRecord(std::shared_ptr<Context> owner, int slot, std::uint64_t number,
             std::vector<int> in_parent, std::vector<int> in_world);
  TeamRecord(const TeamRecord&) = delete;
  TeamRecord& operator=(const TeamRecord&) = delete;
  ~TeamRecord() { context->slots[state.slot].held = false; }

  /// The call must be valid, and one that the device serves. Returns the number of blocks; see Task
  /// for `finished`.
  int launch(const Call& call, hipStream_t stream, std::uint64_t* finished = nullptr) const {
    return launch_on(0, state.nchannel, call, stream, finished);
  }
  /// Collective, on the library's own channel and stream: the same number of words from each
  /// member.
  std::vector<std::vector<std::uint64_t>> exchange(const std::vector<std::uint64_t>& words) const;
  void check() const;
  void cancel() const;

  std::shared_ptr<Context> context;
  std::weak_ptr<TeamRecord> parent;
  std::vector<int> parent_ranks;
  std::vector<int> world_ranks;
  TeamState state;

 private:
  /// On at most `nchannel` channels, from `first_channel` up.
  int launch_on(int first_channel, int nchannel, const Call& call, hipStream_t stream,
                std::uint64_t* finished) const;

  /// A copy of the device's.
  std::vector<std::byte> schedules_;
};

/// As Team::split; null for a rank that is not among `ranks`.
std::shared_ptr<TeamRecord> split_team(const std::shared_ptr<TeamRecord>& parent,
                                       const std::vector<int>& ranks);

}  // namespace sc::gpu::detail
