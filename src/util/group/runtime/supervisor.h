// Keeps ranks honest with each other: it stamps calls, and decides when a wait has become a fault.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <util/group/channel/parcel.h>
#include <util/group/runtime/call_record.h>
#include <util/group/runtime/rank_status.h>

namespace sc::detail {

class Supervisor {
 public:
  /// What a rank is waiting in, and for whom.
  struct Wait {
    /// "send" or "recv"; null for the latest collective.
    const char* activity;
    int peer;
    std::chrono::duration<double> length;
  };

  Supervisor(int me, int nproc, double timeout) : me_(me), nproc_(nproc), timeout_(timeout) {}

  /// Before any call, and the same on all ranks.
  void seed(std::uint64_t hash) { hash_ += hash; }

  /// From now on shows this rank's status to the node, and watches the others'. `statuses` pairs
  /// each rank of the node, in rising order, with its zeroed status.
  void watch(std::vector<std::pair<int, RankStatus*>> statuses);

  /// Counts a collective call, and returns the stamp for its messages.
  std::uint64_t enter(const CallRecord& record) {
    own_->log(++ncall_, record);
    hash_ = record.mixed_into(hash_);
    return hash_ >> (64 - stamp_bits);
  }

  double timeout() const { return timeout_; }
  bool has_ended() const { return ended_; }
  void require_usable() const {
    if (ended_) [[unlikely]]
      refuse();
  }
  /// Ends this rank's part: as a failure if there is a `cause`. Only the first call counts.
  void leave(const std::optional<std::string>& cause) noexcept;

  /// Whether `peer` is known to have left, failed or died. What it sent before may have arrived
  /// since the caller last looked.
  bool has_departed(int peer) const;
  /// The same, but not for a peer that has left without a fault.
  bool has_failed(int peer) const;
  /// Whether `peer` is known to have begun a collective call that this rank has not.
  bool is_ahead(int peer) const;
  /// Throws if a rank of the node has made another call than this one.
  void check_agreement() const;
  /// Throws if the wait is known to be hopeless or has outlasted the timeout.
  void check(const Wait& wait);
  [[noreturn]] void throw_departure(const Wait& wait);
  /// `lengths` are StampMismatch's.
  [[noreturn]] void throw_mismatch(
      int peer, const std::optional<std::array<std::uint64_t, 2>>& lengths) const;

 private:
  RankStatus* status_of(int rank) const;
  std::optional<std::string> disagreement_with(int rank, RankStatus& theirs) const;
  std::string describe(const Wait& wait) const;
  [[noreturn]] void refuse() const;

  int me_;
  int nproc_;
  double timeout_;
  std::unique_ptr<RankStatus> unshared_ = std::make_unique<RankStatus>();
  RankStatus* own_ = unshared_.get();
  std::vector<std::pair<int, RankStatus*>> statuses_;
  std::uint64_t ncall_ = 0;
  std::uint64_t hash_ = 1;
  bool ended_ = false;
  std::optional<std::string> failure_;
  /// A peer's failure that caused this rank's. It is passed on as it is, so that all ranks show it.
  std::optional<std::string> first_cause_;
  /// The length of the wait when it was last looked into.
  std::chrono::duration<double> checked_at_{};
};

/// In a catch block: the text of the exception.
std::string describe_current_exception();

}  // namespace sc::detail
