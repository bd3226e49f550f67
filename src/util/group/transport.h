// All that a MessageGrp subclass has to supply.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sc {

/// Moves bytes between two different ranks, without ever blocking. Messages from one rank to
/// another with the same tag arrive in the order sent. No message is longer than 1 MiB. A member
/// that fails throws, and the group fails with it. Two threads never call members at once.
///
/// Collectives need no buffering. Programs that `send` before the peer is ready to `recv` do: for
/// them, a send of up to 4000 bytes should complete by itself.
class Transport {
 public:
  /// Any value that lets the subclass find a started transfer again.
  using Request = std::uintptr_t;

  /// Tags run from 0 to this. A group uses the first four, and each derived group four more.
  static constexpr int highest_tag = 32763;

  /// `data` stays untouched until `test` has returned true.
  virtual Request start_send(int target, int tag, const void* data, std::size_t nbyte) = 0;
  /// The message may be shorter than `nbyte`.
  virtual Request start_recv(int sender, int tag, void* data, std::size_t nbyte) = 0;
  /// Advances all transfers, and says whether this one is complete. Once it has said so, or has
  /// thrown, the request is not used again.
  virtual bool test(Request request) = 0;
  /// Gives up a transfer, as far as that can be done without a long wait. A receive that no message
  /// has met must be gone afterwards: a healthy group cancels those as it ends.
  virtual void cancel(Request request) noexcept = 0;
  /// Called now and then in every long wait, for work that must go on meanwhile.
  virtual void progress() {}

 protected:
  Transport() = default;
  Transport(const Transport&) = default;
  Transport& operator=(const Transport&) = default;
  ~Transport() = default;
};

}  // namespace sc
