// Runs any schedule on the host.
#pragma once

#include <cstddef>
#include <cstdint>

#include <util/group/call.h>
#include <util/group/channel/lane.h>
#include <util/group/component.h>
#include <util/group/errors.h>
#include <util/group/reduction/folder.h>
#include <util/group/schedule.h>

namespace sc::detail {

/// A message carried another stamp than this rank's. None of its data was used.
class StampMismatch : public CommunicationError {
 public:
  explicit StampMismatch(int sender) : CommunicationError("calls disagree"), peer(sender) {}
  int peer;
};

/// Maps blocks to bytes, and runs the table once for each slice of the blocks, so that a step's
/// messages always fit the lane. It never blocks: a pass either runs whole or leaves nothing done,
/// so the place to resume is just a slice and a pass.
class Executor {
 public:
  Executor(Lane& lane, int me);

  /// Lowers the bytes that a step may move. All ranks must set the same.
  void limit_step(std::size_t nbyte);

  /// `schedule` must last until the call is done.
  void start(const Schedule& schedule, const Call& call, std::uint64_t stamp);
  Progress advance();
  Lane& lane() const { return lane_; }

 private:
  void cut_into_slices(const Schedule& schedule);
  bool next_slice();
  bool attempt_any(const Pass& pass);
  template <PassShape Shape>
  bool attempt(const Pass& pass);

  Lane& lane_;
  int me_;
  std::size_t step_bytes_;
  RawMemory scratch_;
  Folder folder_;

  const Schedule* schedule_ = nullptr;
  const Port* ports_ = nullptr;
  const Pass* pass_ = nullptr;
  const Pass* end_ = nullptr;
  std::uint64_t stamp_ = 0;
  /// Counts steps through all slices.
  std::uint64_t slice_time_ = 0;
  Slices slices_;
};

}  // namespace sc::detail
