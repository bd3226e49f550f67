#include <util/group/messaging/point_to_point.h>

#include <algorithm>
#include <string>
#include <utility>

#include <util/group/messaging/remote_stream.h>
#include <util/group/messaging/shared_stream.h>

namespace sc::detail {

using Kind = Envelope::Kind;

PointToPoint::Peer& PointToPoint::add_peer(int rank) {
  auto added = std::make_unique<Peer>();
  added->rank = rank;
  if (busy_.capacity() == 0) busy_.reserve(std::min<std::size_t>(peers_.size(), 64));
  const auto links = shared_ ? shared_->links() : std::span<SharedChannel::Link>();
  const auto link = std::ranges::find(links, rank, &SharedChannel::Link::rank);
  if (link != links.end()) {
    added->stream = std::make_unique<SharedStream>(*shared_, *link);
  } else if (rank != me_) {
    added->stream = std::make_unique<RemoteStream>(transport_, rank, me_);
  }
  return *(peers_[rank] = std::move(added));
}

void PointToPoint::list_as_busy(Peer& peer) {
  if (peer.stream && !std::exchange(peer.is_listed, true)) busy_.push_back(&peer);
}

bool PointToPoint::send_at_once(const Heading& heading, const void* data) {
  auto* const bytes = static_cast<std::byte*>(const_cast<void*>(data));
  Peer& target = peer(heading.peer);
  if (!target.stream) {
    arrive(target, heading, std::nullopt,
           [&](std::byte* to) { std::copy_n(bytes, heading.nbyte, to); });
    return true;
  }
  return heading.nbyte <= longest_whole_message && !target.outbox.is_stuck() &&
         target.stream->put_at_once(Envelope::whole(heading.type, heading.nbyte),
                                    {bytes, heading.nbyte});
}

void PointToPoint::start_send(Transfer& send) {
  Peer& target = peer(send.heading.peer);
  target.outbox.add(send);
  target.outbox.advance(*target.stream);
  if (!send.done) list_as_busy(target);
}

void PointToPoint::start_recv(Transfer& receive) {
  const std::optional<Kept> kept = find_kept(receive.heading);
  if (!kept) {
    receive.is_posted = true;
    receive.number = nposted_++;
    if (receive.heading.peer == any_sender) return wildcards_.push_back(receive);
    Peer& sender = peer(receive.heading.peer);
    sender.posted.push_back(receive);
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
    while (sender.stream && read_piece(sender)) {
      if (!sender.arrivals.empty() && wanted.matches(sender.arrivals.back().heading)) {
        return sender.arrivals.back().heading;
      }
    }
  }
  return std::nullopt;
}

bool PointToPoint::withdraw(Transfer& transfer) {
  if (!std::exchange(transfer.is_posted, false)) return false;
  transfer.unlink();
  return true;
}

/// A receive that is too short is done, and leaves the message to the next.
Transfer* PointToPoint::meet_posted(Peer& from, const Heading& message) {
  auto named = from.posted.begin();
  auto wild = wildcards_.begin();
  while (named != from.posted.end() || wild != wildcards_.end()) {
    const bool is_named =
        wild == wildcards_.end() || (named != from.posted.end() && named->number < wild->number);
    Transfer& receive = *(is_named ? named : wild)++;
    if (!receive.heading.matches(message)) continue;
    withdraw(receive);
    receive.heading = message;
    if (message.nbyte <= receive.room) return &receive;
    receive.done = true;
  }
  return nullptr;
}

void PointToPoint::accept_offer(Peer& from, Transfer& receive, std::uint64_t offer) {
  from.receiving.push_back(receive);
  from.outbox.clear(offer);
  from.outbox.advance(*from.stream);
  list_as_busy(from);
}

/// `fetch(to)` gets the bytes of a message that is not an offer.
template <class Fetch>
void PointToPoint::arrive(Peer& from, const Heading& message, std::optional<std::uint64_t> offer,
                          Fetch fetch) {
  if (Transfer* const receive = meet_posted(from, message)) {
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
  const Stream::Bytes bytes = receive.next(peer.stream->fragment_bytes());
  if (!peer.stream->take(bytes)) return false;
  receive.nbyte_moved += bytes.nbyte;
  receive.done = receive.nbyte_moved == receive.heading.nbyte;
  if (receive.done) peer.receiving.pop_front();
  return true;
}

bool PointToPoint::read_piece(Peer& peer) {
  Stream& stream = *peer.stream;
  Envelope envelope{};
  if (!stream.peek(envelope,
                   peer.posted.empty() ? longest_whole_message : peer.posted.front().room))
    return false;
  if (envelope.kind == Kind::fragment) return read_fragment(peer);
  const auto fetch = [&](void* to) { stream.take({static_cast<std::byte*>(to), envelope.nbyte}); };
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

bool PointToPoint::advance(Peer& peer, bool& is_stuck) {
  const auto is_needed = [&] {
    return !peer.posted.empty() || !peer.receiving.empty() || peer.outbox.awaits_clearance();
  };
  bool advanced = false;
  while (is_needed() && read_piece(peer)) advanced = true;
  if (!peer.outbox.is_empty()) advanced |= peer.outbox.advance(*peer.stream);
  if ((!peer.receiving.empty() || peer.outbox.awaits_clearance()) && peer.stream->peer_has_left()) {
    throw CommunicationError("rank " + std::to_string(me_) + " waited for rank " +
                             std::to_string(peer.rank) + ", which has left the group");
  }
  const bool is_at_rest = peer.stream->is_at_rest();
  peer.is_listed = is_needed() || !peer.outbox.is_empty() || !is_at_rest;
  is_stuck |= peer.outbox.is_stuck() || !is_at_rest;
  return advanced;
}

bool PointToPoint::read_for_wildcards() {
  const auto nproc = static_cast<int>(peers_.size());
  bool advanced = false;
  for (int i = 0; i < nproc && !wildcards_.empty(); ++i) {
    if (++next_for_wildcard_ == nproc) next_for_wildcard_ = 0;
    Peer& sender = peer(next_for_wildcard_);
    advanced |= sender.stream && read_piece(sender);
  }
  return advanced;
}

bool PointToPoint::advance() {
  bool advanced = !wildcards_.empty() && read_for_wildcards();
  bool is_stuck = false;
  for (std::size_t i = 0; i < busy_.size();) {
    Peer& one = *busy_[i];
    advanced |= advance(one, is_stuck);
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

bool PointToPoint::is_engaged() const {
  return std::ranges::any_of(
      busy_, [](const Peer* one) { return !one->outbox.is_empty() || !one->receiving.empty(); });
}

bool PointToPoint::has_left(int rank) const {
  const Peer* const other = peers_[rank].get();
  return other && other->stream && other->stream->peer_has_left();
}

bool PointToPoint::close(bool failed) noexcept {
  bool was_at_rest = !is_engaged();
  busy_.clear();
  while (!wildcards_.empty()) withdraw(wildcards_.front());
  for (const std::unique_ptr<Peer>& one : peers_) {
    if (!one) continue;
    while (!one->posted.empty()) withdraw(one->posted.front());
    one->outbox.abandon();
    one->receiving.clear();
    if (one->stream) was_at_rest &= one->stream->close(failed);
  }
  if (shared_) shared_->revoke_loans();
  return was_at_rest;
}

}  // namespace sc::detail
