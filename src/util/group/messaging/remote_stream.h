// The pieces of users' messages to and from one peer, over the transport.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include <boost/circular_buffer.hpp>

#include <util/group/channel/endpoint.h>
#include <util/group/messaging/stream.h>

namespace sc::detail {

/// A piece is one frame: its envelope, then its bytes. Only a fragment's bytes travel apart,
/// straight between the callers' buffers where those can be lent. Nothing is shared with another
/// peer's stream, so a rank that is slow to receive holds up nobody else's messages.
class RemoteStream final : public Stream {
 public:
  RemoteStream(TransportView& transport, int peer, int me)
      : Stream(1 << 20), transport_(transport), peer_(peer), me_(me) {}

  std::optional<Ticket> put(Envelope envelope, Bytes bytes) override;
  bool is_clear(Ticket ticket) override;
  bool is_at_rest() override { return is_clear(all_of(prompt)) && is_clear(all_of(patient)); }
  bool peek(Envelope& envelope, std::size_t nbyte) override;
  bool take(Bytes to) override;
  bool peer_has_left() const override { return has_left_; }
  bool close(bool failed) noexcept override;

 private:
  /// Memory that grows, and is kept for the next piece.
  struct Room {
    std::byte* with_size(std::size_t wanted);
    RawMemory memory;
    std::size_t nbyte = 0;
  };
  struct Send {
    Transport::Request request;
    Room room;
  };
  /// Sends that complete in the order in which they were started.
  struct Queue {
    boost::circular_buffer<Send> sends;
    std::uint64_t ncomplete = 0;
  };
  struct Head {
    std::uint64_t envelope;
    /// Of the receiver's address. It tells this group's frames from those that an earlier one there
    /// never received.
    std::uint64_t use;
  };
  enum class Stage : std::uint8_t { idle, awaiting_frame, framed, awaiting_body };
  /// A frame is patient if the transport may hold it until the peer reads the stream.
  static constexpr int prompt = 0;
  static constexpr int patient = 1;

  Ticket all_of(int queue) const {
    return {queues_[queue].ncomplete + queues_[queue].sends.size(), queue};
  }
  void send(int queue, int tag, const Head* head, Bytes bytes);
  bool has_arrived();

  TransportView& transport_;
  int peer_;
  int me_;
  Queue queues_[Ticket::nqueue];
  Room spare_;
  Stage stage_ = Stage::idle;
  Transport::Request receive_ = 0;
  Head head_{};
  Room frame_;
  Room body_;
  bool has_left_ = false;
};

}  // namespace sc::detail
