// Users' messages from one rank to another: it matches them with receives, and keeps them moving.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include <util/group/channel/endpoint.h>
#include <util/group/channel/shared_channel.h>
#include <util/group/messaging/outbox.h>

namespace sc::detail {

/// Nothing here blocks. A peer's stream is read only while something is wanted from it, so a
/// message is copied twice only if a later one is needed first, or its sender is stuck.
class PointToPoint {
 public:
  PointToPoint(TransportView& transport, int me, int nproc)
      : transport_(transport), me_(me), peers_(nproc) {}

  /// Before any message: from now on the node's ranks are reached through `channel`.
  void share(std::unique_ptr<SharedChannel> channel) { shared_ = std::move(channel); }

  /// Does the whole of a send if that takes no waiting and cannot fail, and otherwise nothing.
  bool send_at_once(const Heading& heading, const void* data);
  /// For one that could not be sent at once.
  void start_send(Transfer& send);
  void start_recv(Transfer& receive);
  /// The earliest message that a receive would take now.
  std::optional<Heading> probe(const Heading& wanted);
  /// Takes back a receive that no message has met; false for any other transfer.
  static bool withdraw(Transfer& transfer);

  bool is_busy() const { return !busy_.empty() || !wildcards_.empty(); }
  /// Returns whether anything happened.
  bool advance();
  /// Takes what each peer on the node has sent, if it is stuck for want of room. Stalled waits call
  /// it, so that ranks that send before they receive never block each other.
  void drain();

  /// Whether a peer has been told of a transfer that is not done.
  bool is_engaged() const;
  /// Whether the transport has said that `rank` has ended without a fault.
  bool has_left(int rank) const;
  /// Forgets all transfers, and takes back their buffers. Returns whether it was at rest.
  bool close(bool failed) noexcept;

 private:
  /// A message that no receive has taken.
  struct Arrival {
    Heading heading;
    std::uint64_t order;
    /// For a long message. A short one has its bytes here.
    std::optional<std::uint64_t> offer;
    std::vector<std::byte> bytes;
  };
  struct Peer {
    int rank;
    /// Null for this rank itself.
    std::unique_ptr<Stream> stream;
    Outbox outbox;
    /// Receives whose offers have been cleared, in that order.
    Transfers receiving;
    std::list<Arrival> arrivals;
    /// Receives that name this peer, and that no message has met.
    Transfers posted;
    bool is_listed = false;
  };
  using Kept = std::list<Arrival>::iterator;

  Peer& peer(int rank) { return peers_[rank] ? *peers_[rank] : add_peer(rank); }
  Peer& add_peer(int rank);
  void list_as_busy(Peer& peer);
  /// Sets `is_stuck` if a piece for it is waiting for room.
  bool advance(Peer& peer, bool& is_stuck);
  bool read_for_wildcards();

  bool read_piece(Peer& peer);
  bool read_fragment(Peer& peer);
  template <class Fetch>
  void arrive(Peer& from, const Heading& message, std::optional<std::uint64_t> offer, Fetch fetch);
  Transfer* meet_posted(Peer& from, const Heading& message);
  void accept_offer(Peer& from, Transfer& receive, std::uint64_t offer);
  std::optional<Kept> find_kept(const Heading& wanted);

  TransportView& transport_;
  int me_;
  std::unique_ptr<SharedChannel> shared_;
  /// By rank; null until there is a message.
  std::vector<std::unique_ptr<Peer>> peers_;
  std::vector<Peer*> busy_;
  /// As Peer::posted, for receives from any sender.
  Transfers wildcards_;
  std::uint64_t nposted_ = 0;
  /// Where a wildcard looks first. It moves on, so that no sender starves.
  int next_for_wildcard_ = 0;
  std::set<int> ranks_with_arrivals_;
  std::uint64_t narrival_ = 0;
};

}  // namespace sc::detail
