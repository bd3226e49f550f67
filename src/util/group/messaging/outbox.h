// What a rank has to send to one peer.
#pragma once

#include <cstdint>
#include <vector>

#include <util/group/messaging/transfer.h>
#include <util/group/messaging/wire.h>

namespace sc::detail {

class Outbox {
 public:
  void add(Transfer& send) { unannounced_.push_back(send); }
  /// Tells the peer to send the message that it has offered.
  void clear(std::uint64_t offer) { clearances_.push_back(offer); }
  void on_clearance(std::uint64_t offer);

  /// Puts what the wire will take, and marks the sends that are done. Returns whether anything
  /// happened.
  bool advance(Wire& wire);

  /// Whether `advance` has stopped for want of room.
  bool is_stuck() const {
    return !clearances_.empty() || !unannounced_.empty() || !cleared_.empty();
  }
  bool awaits_clearance() const { return !offered_.empty(); }
  bool is_empty() const { return !is_stuck() && offered_.empty() && leaving_.empty(); }
  void abandon() noexcept { *this = {}; }

 private:
  bool put_clearance(Wire& wire);
  bool announce(Wire& wire);
  bool put_fragment(Wire& wire);
  static void move_front(Transfers& from, Transfers& to) {
    to.splice(to.end(), from, from.begin());
  }

  std::vector<std::uint64_t> clearances_;
  std::size_t nclearance_put_ = 0;
  // A send passes through these in turn; one that goes whole skips the middle two.
  Transfers unannounced_;
  Transfers offered_;
  Transfers cleared_;
  Transfers leaving_;
  std::uint64_t noffer_ = 0;
};

}  // namespace sc::detail
