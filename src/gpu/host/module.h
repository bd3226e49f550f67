// Serves MessageGrp's own calls when a buffer is device memory.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <gpu/gpuipc.h>
#include <gpu/host/residence.h>
#include <gpu/host/team_record.h>

namespace sc::gpu::detail {

/// The ranks first vote, on the host, on where their buffers are. If all are on their devices and
/// the device can do the call, a kernel runs the schedule. Otherwise the host's executor runs the
/// same schedule, and a rank with device buffers stages them through pinned memory.
class Module final : public CollectiveModule {
 public:
  /// Collective. Throws the same error on all ranks if any has no device.
  Module(MessageGrp& grp, ComponentHost& host, const GPUOptions& options);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() override;

  int device() const { return device_; }
  /// The most blocks of a kernel, if it has teams.
  std::optional<int> nchannel() const {
    return world_ ? std::optional(world_->state.nchannel) : std::nullopt;
  }
  /// Throws ProgrammingError if the devices cannot reach each other.
  std::shared_ptr<TeamRecord> world() const;

  /// A non-blocking call comes after the work that was on its way as it was issued, and no later.
  void foresee(const Call& call) override;
  bool start(const Call& call, std::uint64_t stamp) override;
  bool understands_all_calls() const override { return true; }
  Progress advance() override;
  int awaited() const override;
  void abandon() noexcept override;

 private:
  enum class Phase : std::uint8_t {
    voting,
    awaiting_producers,
    // If the vote was for the device.
    meeting,
    launching,
    on_device,
    // If it was not.
    staging_in,
    on_host,
    staging_out,
    done
  };

  void open_teams(MessageGrp& grp, const GPUOptions& options);
  bool pays_despite_turns() const;
  bool has_device_buffer() const { return on_a_device_[0] || on_a_device_[1]; }
  bool is_with_host() const;
  Progress advance_phase();
  /// Starts what follows the phase that has ended, and returns its name.
  Phase start_next_phase();
  Phase await_producers();
  Phase meet(Phase phase);
  Phase launch();
  Phase run_on_host();
  bool kernel_has_finished();
  void stage_in();
  void stage_out();

  ComponentHost& host_;
  int me_;
  int nproc_;
  int device_;
  Stream stream_;
  Event producers_done_;
  std::deque<std::pair<const Call*, Event>> foreseen_;
  bool was_foreseen_ = false;
  /// Whether any process has several of the ranks.
  bool has_thread_ranks_ = false;
  /// Whether no lower rank has the same process and device, and so the same default stream.
  bool leads_default_stream_ = true;
  /// A word for each block of the kernel.
  PinnedMemory finished_;
  /// Why there are no teams, if there are none.
  std::string obstacle_;
  std::shared_ptr<TeamRecord> world_;
  /// The same ranks. These calls have a team of their own, so they need no order with a stream's.
  std::shared_ptr<TeamRecord> own_team_;

  Phase phase_ = Phase::voting;
  Call call_;
  std::uint64_t stamp_ = 0;
  std::array<Buffer, 2> buffers_{};
  std::array<bool, 2> on_a_device_{};
  /// Not 0 if this rank, and after the vote every rank, can leave the call to its device.
  int device_can_ = 0;
  /// The kernel's blocks that have not been seen to finish, and when it was started.
  int nblock_left_ = 0;
  std::chrono::steady_clock::time_point launched_;
  /// The call as the host runs it.
  Call staged_;
  PinnedMemory pinned_;
  std::size_t pinned_bytes_ = 0;
};

}  // namespace sc::gpu::detail
