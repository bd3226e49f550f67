// Users' messages from one rank to another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <unordered_map>
#include <vector>

#include <util/group/channel/lane.h>
#include <util/group/component.h>

namespace sc::detail {

/// A message goes as fragments, each stamped with the length of the whole.
class PointToPoint {
 public:
  /// A message under way. `done` counts its bytes, and `started` its first fragment.
  struct Transfer {
    int peer;
    std::byte* data;
    std::size_t nbyte;
    std::size_t done = 0;
    bool started = false;
  };

  PointToPoint(Lane& lane, int me) : lane_(lane), me_(me) {}

  Progress advance_send(Transfer& transfer);
  /// Replaces `nbyte`, the buffer's length, by the message's. If that is more, nothing is received.
  Progress advance_recv(Transfer& transfer);

  /// Takes the short messages of each peer on the node that is stuck in a send, and keeps them for
  /// `recv`. Stalled waits call it, so that ranks that send before they receive never block each
  /// other.
  void drain();
  bool has_kept_message_from(int peer) const { return kept_.contains(peer); }

 private:
  Progress send_fragments(Transfer& transfer);
  bool receive_kept(Transfer& transfer);
  bool receive_fragment(Transfer& transfer);

  Lane& lane_;
  int me_;
  std::unordered_map<int, std::deque<std::vector<std::byte>>> kept_;
};

}  // namespace sc::detail
