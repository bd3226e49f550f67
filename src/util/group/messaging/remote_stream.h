// The pieces of users' messages to and from one peer, over the transport.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <boost/circular_buffer.hpp>

#include <util/group/channel/endpoint.h>
#include <util/group/messaging/envelope.h>

namespace sc::detail {

/// Wire describes the calls. A piece is one frame: its envelope, then its bytes. Only a fragment's
/// bytes travel apart, straight between the callers' buffers. Nothing is shared with another peer's
/// stream, so a rank that is slow to receive holds up nobody else's messages.
class RemoteStream {
 public:
  static constexpr std::size_t fragment_bytes = 1 << 20;

  /// A transport may be unable to recall a transfer. So if a call `may_time_out` while its peer
  /// carries on, the callers' buffers are never handed to it.
  RemoteStream(TransportView& transport, int peer, int me, bool may_time_out)
      : transport_(transport), peer_(peer), me_(me), may_time_out_(may_time_out) {}

  bool put(Envelope envelope, const std::byte* data, std::size_t nbyte);
  std::uint64_t ticket() const { return ncomplete_ + sends_.size(); }
  bool is_clear(std::uint64_t ticket);
  bool peek(Envelope& envelope);
  bool take(std::byte* to, std::size_t nbyte);

  /// Whether it has ended without a fault, as a `peek` has found.
  bool peer_has_left() const { return has_left_.has_value(); }
  [[noreturn]] void throw_departure() const;
  /// Cancels all that is under way. False if the peer may yet send more than a frame.
  bool close(bool failed) noexcept;

 private:
  /// Memory that grows, and is kept for the next piece.
  struct Room {
    std::byte* with_size(std::size_t wanted);
    std::optional<RawMemory> memory;
    std::size_t nbyte = 0;
  };
  struct Send {
    Transport::Request request;
    Room room;
  };
  enum class Stage : std::uint8_t { idle, awaiting_frame, framed, awaiting_body };

  void send(int tag, const std::uint64_t* stamp, const std::byte* data, std::size_t nbyte);
  bool has_arrived();
  std::uint64_t mark_of(int rank) const;

  TransportView& transport_;
  int peer_;
  int me_;
  bool may_time_out_;
  boost::circular_buffer<Send> sends_;
  std::uint64_t ncomplete_ = 0;
  Room spare_;
  Stage stage_ = Stage::idle;
  Transport::Request receive_ = 0;
  Room frame_;
  Room body_;
  std::optional<std::string> has_left_;
};

}  // namespace sc::detail
