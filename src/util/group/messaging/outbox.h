// What a rank has to send to one peer.
#pragma once

#include <cstdint>
#include <vector>

#include <util/group/messaging/transfer.h>

namespace sc::detail {

class Outbox {
 public:
  void add(Transfer& send) { unannounced_.push_back(send); }
  /// Tells the peer to send the message that it has offered.
  void clear(std::uint64_t offer) { clearances_.push_back(offer); }
  void on_clearance(std::uint64_t offer);

  /// Puts what the stream will take, and marks the sends that are done. Returns whether anything
  /// happened.
  bool advance(Stream& stream);

  /// Whether `advance` has stopped for want of room.
  bool is_stuck() const {
    return !clearances_.empty() || !unannounced_.empty() || !cleared_.empty();
  }
  bool awaits_clearance() const { return !offered_.empty(); }
  bool is_empty() const {
    return !is_stuck() && offered_.empty() && leaving_[0].empty() && leaving_[1].empty();
  }
  void abandon() noexcept { *this = {}; }

 private:
  bool put_clearance(Stream& stream);
  bool announce(Stream& stream);
  bool put_fragment(Stream& stream);
  void await_ticket(Transfers& from, Stream::Ticket ticket);
  static void move_front(Transfers& from, Transfers& to) {
    to.splice(to.end(), from, from.begin());
  }

  std::vector<std::uint64_t> clearances_;
  std::size_t nclearance_put_ = 0;
  // A send passes through these in turn; one that goes whole skips the middle two.
  Transfers unannounced_;
  Transfers offered_;
  Transfers cleared_;
  /// By the queue of their tickets.
  Transfers leaving_[Stream::Ticket::nqueue];
  std::uint64_t noffer_ = 0;
};

}  // namespace sc::detail
