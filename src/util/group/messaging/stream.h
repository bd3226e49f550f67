// An ordered stream of the pieces of users' messages to and from one peer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <util/group/messaging/envelope.h>

namespace sc::detail {

/// A call that returns false or nothing would have had to wait, and can be repeated. It never waits
/// for a third rank for long.
class Stream {
 public:
  struct Bytes {
    std::byte* data;
    std::size_t nbyte;
    /// Whether a transport may be given them. It may be unable to recall a transfer, so that is not
    /// for a call that can be given up while its peer carries on.
    bool may_lend = false;
  };
  /// The tickets of one queue become clear in order.
  struct Ticket {
    static constexpr int nqueue = 2;
    std::uint64_t number;
    int queue;
  };

  explicit Stream(std::size_t fragment_bytes) : fragment_bytes_(fragment_bytes) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  std::size_t fragment_bytes() const { return fragment_bytes_; }

  /// The piece needs its bytes, or more calls, until its ticket `is_clear`.
  virtual std::optional<Ticket> put(Envelope envelope, Bytes bytes) = 0;
  /// The same only if that leaves nothing to wait for, and cannot fail.
  virtual bool put_at_once(Envelope, Bytes) { return false; }
  virtual bool is_clear(Ticket ticket) = 0;
  /// Whether no piece needs more calls.
  virtual bool is_at_rest() = 0;

  /// Whether the next piece has begun to arrive. `nbyte` is a hint of its length.
  virtual bool peek(Envelope& envelope, std::size_t nbyte) = 0;
  /// Takes the piece that `peek` has found. Only a fragment may need several attempts.
  virtual bool take(Bytes to) = 0;

  /// Whether a `peek` has found that the peer has ended without a fault.
  virtual bool peer_has_left() const { return false; }
  /// Cancels all that is under way, and returns whether that was nothing but an idle receive.
  virtual bool close([[maybe_unused]] bool failed) noexcept { return true; }

 private:
  std::size_t fragment_bytes_;
};

}  // namespace sc::detail
