#include <util/group/messaging/point_to_point.h>

#include <algorithm>
#include <utility>

namespace sc::detail {

using Kind = Envelope::Kind;

PointToPoint::Peer& PointToPoint::add_peer(int rank) {
  auto added = std::make_unique<Peer>();
  added->rank = rank;
  if (busy_.capacity() == 0) busy_.reserve(std::min<std::size_t>(peers_.size(), 64));
  const auto links = shared_ ? shared_->links() : std::span<SharedChannel::Link>();
  const auto link = std::ranges::find(links, rank, &SharedChannel::Link::rank);
  if (link != links.end()) {
    added->wire = std::make_unique<Wire>(*shared_, *link);
  } else if (rank != me_) {
    added->wire = std::make_unique<Wire>(
        std::make_unique<RemoteStream>(transport_, rank, me_, may_time_out_));
  }
  return *(peers_[rank] = std::move(added));
}

void PointToPoint::list_as_busy(Peer& peer) {
  if (peer.wire && !std::exchange(peer.is_listed, true)) busy_.push_back(&peer);
}

bool PointToPoint::send_at_once(const Heading& heading, const void* data) {
  const auto* const bytes = static_cast<const std::byte*>(data);
  Peer& target = peer(heading.peer);
  if (!target.wire) {
    arrive(target, heading, std::nullopt,
           [&](std::byte* to) { std::copy_n(bytes, heading.nbyte, to); });
    return true;
  }
  return heading.nbyte <= longest_whole_message && !target.wire->remote() &&
         !target.outbox.is_stuck() &&
         target.wire->put(Envelope::whole(heading.type, heading.nbyte), bytes, heading.nbyte);
}

void PointToPoint::start_send(Transfer& send) {
  Peer& target = peer(send.heading.peer);
  target.outbox.add(send);
  target.outbox.advance(*target.wire);
  if (!send.done) list_as_busy(target);
}

void PointToPoint::start_recv(Transfer& receive) {
  const std::optional<Kept> kept = find_kept(receive.heading);
  if (!kept) {
    receive.is_posted = true;
    posted_.push_back(receive);
    if (receive.heading.peer == any_sender) return static_cast<void>(++nwildcard_);
    Peer& sender = peer(receive.heading.peer);
    ++sender.nposted;
    return list_as_busy(sender);
  }
  const Arrival& arrival = **kept;
  receive.heading = arrival.heading;
  receive.done = !arrival.offer || arrival.heading.nbyte > receive.room;
  if (arrival.heading.nbyte > receive.room) return;
  Peer& sender = peer(arrival.heading.peer);
  if (arrival.offer) accept_offer(sender, receive, *arrival.offer);
  std::ranges::copy(arrival.bytes, receive.data);
  sender.arrivals.erase(*kept);
  if (sender.arrivals.empty()) ranks_with_arrivals_.erase(sender.rank);
}

std::optional<PointToPoint::Kept> PointToPoint::find_kept(const Heading& wanted) {
  std::optional<Kept> earliest;
  const auto search = [&](int rank) {
    std::list<Arrival>& arrivals = peer(rank).arrivals;
    const auto found = std::ranges::find_if(
        arrivals, [&](const Arrival& arrival) { return wanted.matches(arrival.heading); });
    if (found != arrivals.end() && (!earliest || found->order < (*earliest)->order))
      earliest = found;
  };
  if (wanted.peer != any_sender) {
    search(wanted.peer);
  } else {
    std::ranges::for_each(ranks_with_arrivals_, search);
  }
  return earliest;
}

std::optional<Heading> PointToPoint::probe(const Heading& wanted) {
  if (const std::optional<Kept> kept = find_kept(wanted)) return (*kept)->heading;
  const auto nproc = static_cast<int>(peers_.size());
  for (int i = 0; i < (wanted.peer == any_sender ? nproc : 1); ++i) {
    if (wanted.peer == any_sender) next_for_wildcard_ = (next_for_wildcard_ + 1) % nproc;
    Peer& sender = peer(wanted.peer == any_sender ? next_for_wildcard_ : wanted.peer);
    while (sender.wire && read_piece(sender)) {
      if (!sender.arrivals.empty() && wanted.matches(sender.arrivals.back().heading)) {
        return sender.arrivals.back().heading;
      }
    }
  }
  return std::nullopt;
}

void PointToPoint::unpost(Transfer& receive) {
  receive.unlink();
  receive.is_posted = false;
  --(receive.heading.peer == any_sender ? nwildcard_ : peer(receive.heading.peer).nposted);
}

bool PointToPoint::withdraw(Transfer& transfer) {
  return transfer.is_posted && (unpost(transfer), true);
}

/// A receive that is too short is done, and leaves the message to the next.
Transfer* PointToPoint::meet_posted(const Heading& message) {
  for (auto next = posted_.begin(); next != posted_.end();) {
    Transfer& receive = *next++;
    if (!receive.heading.matches(message)) continue;
    unpost(receive);
    receive.heading = message;
    if (message.nbyte <= receive.room) return &receive;
    receive.done = true;
  }
  return nullptr;
}

void PointToPoint::accept_offer(Peer& from, Transfer& receive, std::uint64_t offer) {
  from.receiving.push_back(receive);
  from.outbox.clear(offer);
  from.outbox.advance(*from.wire);
  list_as_busy(from);
}

/// `fetch(to)` gets the bytes of a message that is not an offer.
template <class Fetch>
void PointToPoint::arrive(Peer& from, const Heading& message, std::optional<std::uint64_t> offer,
                          Fetch fetch) {
  if (Transfer* const receive = meet_posted(message)) {
    if (offer) return accept_offer(from, *receive, *offer);
    fetch(receive->data);
    receive->done = true;
    return;
  }
  Arrival& arrival = from.arrivals.emplace_back(Arrival{message, narrival_++, offer, {}});
  ranks_with_arrivals_.insert(from.rank);
  if (offer) return;
  arrival.bytes.resize(message.nbyte);
  fetch(arrival.bytes.data());
}

bool PointToPoint::read_fragment(Peer& peer) {
  Transfer& receive = peer.receiving.front();
  const std::size_t nbyte =
      std::min(peer.wire->fragment_bytes(), receive.heading.nbyte - receive.nbyte_moved);
  if (!peer.wire->take(receive.data + receive.nbyte_moved, nbyte)) return false;
  receive.nbyte_moved += nbyte;
  receive.done = receive.nbyte_moved == receive.heading.nbyte;
  if (receive.done) peer.receiving.pop_front();
  return true;
}

bool PointToPoint::read_piece(Peer& peer) {
  Wire& wire = *peer.wire;
  Envelope envelope{};
  if (!wire.peek(envelope, posted_.empty() ? longest_whole_message : posted_.front().room))
    return false;
  if (envelope.kind == Kind::fragment) return read_fragment(peer);
  const auto fetch = [&](void* to) { wire.take(to, envelope.nbyte); };
  if (envelope.kind == Kind::whole) {
    arrive(peer, {peer.rank, envelope.type, envelope.nbyte}, std::nullopt, fetch);
    return true;
  }
  Offer offer{};
  fetch(&offer);
  if (envelope.kind == Kind::clearance) {
    peer.outbox.on_clearance(offer.number);
  } else {
    arrive(peer, {peer.rank, envelope.type, offer.nbyte}, offer.number, fetch);
  }
  return true;
}

bool PointToPoint::advance(Peer& peer) {
  const auto is_needed = [&] {
    return peer.nposted > 0 || !peer.receiving.empty() || peer.outbox.awaits_clearance();
  };
  bool advanced = false;
  while (is_needed() && read_piece(peer)) advanced = true;
  if (!peer.outbox.is_empty()) advanced |= peer.outbox.advance(*peer.wire);
  RemoteStream* const remote = peer.wire->remote();
  if (remote != nullptr && remote->peer_has_left() &&
      (!peer.receiving.empty() || peer.outbox.awaits_clearance())) {
    remote->throw_departure();
  }
  peer.is_listed = is_needed() || !peer.outbox.is_empty() ||
                   (remote != nullptr && !remote->is_clear(remote->ticket()));
  return advanced;
}

bool PointToPoint::read_for_wildcards() {
  const auto nproc = static_cast<int>(peers_.size());
  bool advanced = false;
  for (int i = 0; i < nproc && nwildcard_ > 0; ++i) {
    if (++next_for_wildcard_ == nproc) next_for_wildcard_ = 0;
    Peer& sender = peer(next_for_wildcard_);
    advanced |= sender.wire && read_piece(sender);
  }
  return advanced;
}

bool PointToPoint::advance() {
  bool advanced = nwildcard_ > 0 && read_for_wildcards();
  bool is_stuck = false;
  for (std::size_t i = 0; i < busy_.size();) {
    Peer& one = *busy_[i];
    advanced |= advance(one);
    is_stuck |= one.outbox.is_stuck();
    if (one.is_listed) {
      ++i;
    } else {
      busy_[i] = busy_.back();
      busy_.pop_back();
    }
  }
  if (shared_) shared_->plead(is_stuck);
  return advanced;
}

void PointToPoint::drain() {
  if (!shared_) return;
  for (const SharedChannel::Link& link : shared_->links()) {
    while (SharedChannel::peer_pleads(link) && read_piece(peer(link.rank))) {
    }
  }
}

int PointToPoint::awaited(const Transfer& transfer) const {
  const int rank = transfer.heading.peer;
  if (rank == any_sender || transfer.is_posted) return rank;
  const Peer& other = *peers_[rank];
  const bool lacks_room = other.wire && !other.wire->remote() && other.outbox.is_stuck();
  return lacks_room ? other.wire->blocker() : rank;
}

bool PointToPoint::has_left(int rank) const {
  const Peer* const other = peers_[rank].get();
  return other && other->wire && other->wire->remote() && other->wire->remote()->peer_has_left();
}

bool PointToPoint::close(bool failed) noexcept {
  bool was_at_rest = true;
  for (Transfer& receive : posted_) receive.is_posted = false;
  posted_.clear();
  nwildcard_ = 0;
  busy_.clear();
  for (const std::unique_ptr<Peer>& one : peers_) {
    if (!one) continue;
    was_at_rest &= one->outbox.is_empty() && one->receiving.empty();
    one->outbox.abandon();
    one->receiving.clear();
    if (one->wire && one->wire->remote()) was_at_rest &= one->wire->remote()->close(failed);
  }
  if (shared_) shared_->revoke_loans();
  return was_at_rest;
}

}  // namespace sc::detail
