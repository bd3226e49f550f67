// An ordered stream of the pieces of users' messages to and from each peer.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <util/group/channel/shared_channel.h>
#include <util/group/messaging/remote_stream.h>

namespace sc::detail {

/// One peer's stream, through shared memory or else the transport. A call that returns false would
/// have had to wait, and can be repeated.
class Wire {
 public:
  Wire(SharedChannel& channel, SharedChannel::Link& link) : channel_(&channel), link_(&link) {}
  explicit Wire(std::unique_ptr<RemoteStream> remote) : remote_(std::move(remote)) {}

  /// Null for shared memory.
  RemoteStream* remote() const { return remote_.get(); }
  std::size_t fragment_bytes() const {
    return remote_ ? RemoteStream::fragment_bytes : longest_whole_message;
  }

  /// `data` may be in use until the `ticket` as it stands afterwards `is_clear`.
  bool put(Envelope envelope, const std::byte* data, std::size_t nbyte) {
    if (remote_) return remote_->put(envelope, data, nbyte);
    // A loan would make a short message wait for its receiver.
    const bool lends = envelope.kind == Envelope::Kind::fragment;
    const Region home{lends ? const_cast<std::byte*>(data) : nullptr, nbyte};
    const Parcel parcel{envelope.packed(), nbyte, nbyte, home, 0, 1, false, false};
    Region room{};
    if (!channel_->reserve(*link_, parcel, room)) return blocker_ = channel_->awaited(), false;
    if (room.data != nullptr) std::copy_n(data, nbyte, room.data);
    channel_->post(*link_, parcel);
    if (room.data == nullptr) last_loan_ = link_->cells_sent;
    return true;
  }
  /// After a `put` through shared memory has failed, the rank that must make room. All of a node
  /// share the staging ring, so it may be a third.
  int blocker() const { return blocker_; }
  std::uint64_t ticket() const { return remote_ ? remote_->ticket() : last_loan_; }
  bool is_clear(std::uint64_t ticket) {
    return remote_ ? remote_->is_clear(ticket) : SharedChannel::has_consumed(*link_, ticket);
  }

  /// Whether the next piece has begun to arrive. `nbyte` is a hint of its length.
  bool peek(Envelope& envelope, std::size_t nbyte) {
    if (remote_) return remote_->peek(envelope);
    std::uint64_t stamp = 0;
    if (!channel_->head(*link_, nbyte, stamp)) return false;
    envelope = Envelope::unpack(stamp);
    return true;
  }
  /// Takes the piece that `peek` has found. Only a fragment may need several attempts.
  bool take(void* to, std::size_t nbyte) {
    if (remote_) return remote_->take(static_cast<std::byte*>(to), nbyte);
    std::copy_n(channel_->body(*link_, nbyte).data, nbyte, static_cast<std::byte*>(to));
    channel_->release(*link_);
    return true;
  }

 private:
  SharedChannel* channel_ = nullptr;
  SharedChannel::Link* link_ = nullptr;
  std::uint64_t last_loan_ = 0;
  int blocker_ = -1;
  std::unique_ptr<RemoteStream> remote_;
};

}  // namespace sc::detail
