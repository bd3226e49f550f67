// Runs any schedule on the host.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <util/group/call.h>
#include <util/group/channel/lane.h>
#include <util/group/component.h>
#include <util/group/errors.h>
#include <util/group/reduction/folder.h>
#include <util/group/schedule.h>
#include <util/group/schedule/uneven_slices.h>

namespace sc::detail {

/// A message carried another stamp than this rank's. None of its data was used.
class StampMismatch : public CommunicationError {
 public:
  using Lengths = std::optional<std::array<std::uint64_t, 2>>;
  StampMismatch(int sender, Lengths bytes)
      : CommunicationError("calls disagree"), peer(sender), lengths(bytes) {}
  int peer;
  /// With uneven parts: the bytes that this rank expects and, if nothing else differs, those sent.
  Lengths lengths;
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
  /// The most bytes of each block that a slice may have.
  std::size_t room_for_block(const Schedule& schedule) const;
  bool next_slice();
  template <bool Uneven>
  bool attempt_any(const Pass& pass);
  template <PassShape Shape, bool Uneven>
  bool attempt(const Pass& pass);
  void fold_uneven(const Pass& pass, const Region* from, std::span<const Region> to);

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
  /// If the call has uneven parts, these take the place of `slices_`.
  bool is_uneven_ = false;
  UnevenSlices uneven_;
};

}  // namespace sc::detail
