// One ordered stream of messages to and from each peer, over whichever channel reaches it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <util/group/channel/shared_channel.h>
#include <util/group/channel/transport_channel.h>

namespace sc::detail {

/// A call that returns false would have had to wait; it can be repeated, and `awaited` says for
/// whom. The channels copy nothing: they say where bytes are or should go, so that the caller can
/// combine values as it moves them.
///
/// To receive: `head`, `body`, read, `release`. To send: `reserve`, write, `post`. To do both in
/// one sweep, `body` comes before `reserve`, and `release` before `post`.
class Lane {
 public:
  Lane(Transport& transport, int nproc, int tag, const LaneSizes& sizes)
      : sizes_(sizes), links_(nproc), remote_(transport, nproc, tag, sizes) {}

  const LaneSizes& sizes() const { return sizes_; }
  /// From now on reaches `ranks` through shared memory; the arguments are SharedChannel's.
  void share(std::span<std::byte* const> areas, std::span<const int> ranks, int me,
             const SharedHeap& heap) {
    shared_ = std::make_unique<SharedChannel>(sizes_, areas, ranks, me, heap);
    for (SharedChannel::Link& link : shared_->links()) links_[link.rank] = &link;
  }

  void lend_to_transport(bool allowed) { remote_.lend(allowed); }
  int awaited() const { return awaits_remote_ ? remote_.awaited() : shared_->awaited(); }

  /// Whether the next message from `peer` has begun to arrive. `nbyte` and `folds` are hints.
  [[gnu::always_inline]] bool head(int peer, std::size_t nbyte, bool folds, std::uint64_t& stamp) {
    SharedChannel::Link* link = links_[peer];
    return link ? local(shared_->head(*link, nbyte, folds, stamp))
                : remote(remote_.head(peer, stamp));
  }
  /// Finds its bytes. The channel may put them at `landing`, if that is not null.
  [[gnu::always_inline]] bool body(int peer, std::size_t nbyte, std::size_t piece, Region landing,
                                   Region& found) {
    const SharedChannel::Link* link = links_[peer];
    if (link == nullptr) return remote(remote_.body(peer, nbyte, piece, landing, found));
    found = shared_->body(*link, piece);
    return true;
  }
  [[gnu::always_inline]] void release(int peer) {
    SharedChannel::Link* link = links_[peer];
    link ? shared_->release(*link) : remote_.release(peer);
  }

  /// Finds room for the parcel. It is null if the parcel will be lent from its home, and several
  /// peers may be given the same room.
  [[gnu::always_inline]] bool reserve(int peer, const Parcel& parcel, Region& room) {
    SharedChannel::Link* link = links_[peer];
    return link ? local(shared_->reserve(*link, parcel, room))
                : remote(remote_.reserve(parcel, room));
  }
  [[gnu::always_inline]] void post(int peer, const Parcel& parcel) {
    SharedChannel::Link* link = links_[peer];
    link ? shared_->post(*link, parcel) : remote_.post(peer, parcel);
  }

  /// Whether the homes of all parcels from before `time` are the caller's again. Every call ends
  /// by settling all.
  [[gnu::always_inline]] bool settle(std::uint64_t time = UINT64_MAX) {
    return remote(remote_.settle(time)) && (!shared_ || local(shared_->settle(time)));
  }
  /// Takes back the caller's buffers after a failure.
  void abandon() noexcept {
    remote_.abandon();
    if (shared_) shared_->revoke_loans();
  }

 private:
  bool local(bool ready) {
    if (!ready) awaits_remote_ = false;
    return ready;
  }
  bool remote(bool ready) {
    if (!ready) awaits_remote_ = true;
    return ready;
  }

  LaneSizes sizes_;
  /// By rank; null where the transport is used.
  std::vector<SharedChannel::Link*> links_;
  std::unique_ptr<SharedChannel> shared_;
  TransportChannel remote_;
  bool awaits_remote_ = true;
};

}  // namespace sc::detail
