#include <util/group/messaging/outbox.h>

#include <algorithm>

namespace sc::detail {
namespace {

using Kind = Envelope::Kind;

bool put_offer(Stream& stream, Kind kind, int type, Offer offer) {
  return stream
      .put({kind, type, sizeof offer}, {reinterpret_cast<std::byte*>(&offer), sizeof offer})
      .has_value();
}

}  // namespace

void Outbox::on_clearance(std::uint64_t offer) {
  const auto send = std::find_if(offered_.begin(), offered_.end(),
                                 [&](const Transfer& one) { return one.number == offer; });
  cleared_.splice(cleared_.end(), offered_, send);
}

bool Outbox::put_clearance(Stream& stream) {
  if (clearances_.empty() ||
      !put_offer(stream, Kind::clearance, plain_type, {clearances_[nclearance_put_], 0})) {
    return false;
  }
  if (++nclearance_put_ == clearances_.size()) {
    clearances_.clear();
    nclearance_put_ = 0;
  }
  return true;
}

void Outbox::await_ticket(Transfers& from, Stream::Ticket ticket) {
  from.front().number = ticket.number;
  move_front(from, leaving_[ticket.queue]);
}

bool Outbox::announce(Stream& stream) {
  if (unannounced_.empty()) return false;
  Transfer& send = unannounced_.front();
  const auto [peer, type, nbyte] = send.heading;
  if (nbyte <= longest_whole_message) {
    const auto ticket = stream.put(Envelope::whole(type, nbyte), send.next(nbyte));
    return ticket && (await_ticket(unannounced_, *ticket), true);
  }
  if (!put_offer(stream, Kind::offer, type, {noffer_, nbyte})) return false;
  send.number = noffer_++;
  move_front(unannounced_, offered_);
  return true;
}

bool Outbox::put_fragment(Stream& stream) {
  if (cleared_.empty()) return false;
  Transfer& send = cleared_.front();
  const Stream::Bytes bytes = send.next(stream.fragment_bytes());
  const auto ticket = stream.put({Kind::fragment}, bytes);
  if (!ticket) return false;
  send.nbyte_moved += bytes.nbyte;
  if (send.nbyte_moved == send.heading.nbyte) await_ticket(cleared_, *ticket);
  return true;
}

bool Outbox::advance(Stream& stream) {
  bool advanced = false;
  while (put_clearance(stream) || announce(stream) || put_fragment(stream)) advanced = true;
  for (int queue = 0; queue < Stream::Ticket::nqueue; ++queue) {
    Transfers& leaving = leaving_[queue];
    for (; !leaving.empty() && stream.is_clear({leaving.front().number, queue});
         leaving.pop_front()) {
      leaving.front().done = advanced = true;
    }
  }
  return advanced;
}

}  // namespace sc::detail
