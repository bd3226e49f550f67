#include <util/group/messaging/outbox.h>

#include <algorithm>

namespace sc::detail {
namespace {

using Kind = Envelope::Kind;

bool put_offer(Wire& wire, Kind kind, int type, const Offer& offer) {
  return wire.put({kind, type, sizeof offer}, reinterpret_cast<const std::byte*>(&offer),
                  sizeof offer);
}

}  // namespace

void Outbox::on_clearance(std::uint64_t offer) {
  const auto send = std::find_if(offered_.begin(), offered_.end(),
                                 [&](const Transfer& one) { return one.number == offer; });
  cleared_.splice(cleared_.end(), offered_, send);
}

bool Outbox::put_clearance(Wire& wire) {
  if (clearances_.empty() ||
      !put_offer(wire, Kind::clearance, plain_type, {clearances_[nclearance_put_], 0})) {
    return false;
  }
  if (++nclearance_put_ == clearances_.size()) {
    clearances_.clear();
    nclearance_put_ = 0;
  }
  return true;
}

bool Outbox::announce(Wire& wire) {
  if (unannounced_.empty()) return false;
  Transfer& send = unannounced_.front();
  const auto [peer, type, nbyte] = send.heading;
  const bool whole = nbyte <= longest_whole_message;
  if (whole ? !wire.put(Envelope::whole(type, nbyte), send.data, nbyte)
            : !put_offer(wire, Kind::offer, type, {noffer_, nbyte})) {
    return false;
  }
  send.number = whole ? wire.ticket() : noffer_++;
  move_front(unannounced_, whole ? leaving_ : offered_);
  return true;
}

bool Outbox::put_fragment(Wire& wire) {
  if (cleared_.empty()) return false;
  Transfer& send = cleared_.front();
  const std::size_t nbyte = std::min(wire.fragment_bytes(), send.heading.nbyte - send.nbyte_moved);
  if (!wire.put({Kind::fragment}, send.data + send.nbyte_moved, nbyte)) return false;
  send.nbyte_moved += nbyte;
  if (send.nbyte_moved == send.heading.nbyte) {
    send.number = wire.ticket();
    move_front(cleared_, leaving_);
  }
  return true;
}

bool Outbox::advance(Wire& wire) {
  bool advanced = false;
  while (put_clearance(wire) || announce(wire) || put_fragment(wire)) advanced = true;
  for (; !leaving_.empty() && wire.is_clear(leaving_.front().number); leaving_.pop_front()) {
    leaving_.front().done = advanced = true;
  }
  return advanced;
}

}  // namespace sc::detail
