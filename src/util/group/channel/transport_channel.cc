#include <util/group/channel/transport_channel.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <util/group/blocks.h>

namespace sc::detail {
namespace {

/// Just under the size that common MPIs send without a handshake.
constexpr std::size_t frame_bytes = 4000;
constexpr std::size_t stamp_bytes = sizeof(std::uint64_t);
/// Two steps, of a frame and a body for each peer.
constexpr std::size_t most_sends = 4 * std::size_t{max_peers_per_step};

bool fits_in_frame(std::size_t nbyte) { return stamp_bytes + nbyte <= frame_bytes; }

}  // namespace

bool TransportChannel::is_direct(Region region, std::size_t nbyte, std::size_t piece) const {
  return may_lend_ && region.data != nullptr && (nbyte <= piece || region.pitch == piece);
}

bool TransportChannel::goes_from_home(const Parcel& parcel) const {
  return !fits_in_frame(parcel.nbyte) && is_direct(parcel.home, parcel.nbyte, parcel.piece);
}

TransportChannel::TransportChannel(Transport& transport, int nproc, int tag, const LaneSizes& sizes)
    : transport_(transport),
      tag_(tag),
      inbound_(nproc),
      bodies_(sizes.step_bytes + max_peers_per_step * line_bytes),
      staging_(sizes.staging_bytes),
      slots_(sizes.staging_bytes),
      sends_(most_sends) {}

std::byte* TransportChannel::take_frame() {
  if (spare_frames_.empty()) {
    spare_frames_.reserve(frames_.size() + 1);
    return frames_.emplace_back(frame_bytes).data();
  }
  std::byte* frame = spare_frames_.back();
  spare_frames_.pop_back();
  return frame;
}

bool TransportChannel::arrived(int peer, Inbound::Stage next) {
  Inbound& inbound = inbound_[peer];
  // If the test throws, the request is spent and must not be cancelled.
  const Inbound::Stage waiting = std::exchange(inbound.stage, next);
  if (transport_.test(inbound.request)) return true;
  inbound.stage = waiting;
  awaited_ = peer;
  return false;
}

bool TransportChannel::head(int peer, std::uint64_t& stamp) {
  Inbound& inbound = inbound_[peer];
  if (inbound.stage == Inbound::Stage::idle) {
    inbound.frame = take_frame();
    inbound.request = transport_.start_recv(peer, tag_, inbound.frame, frame_bytes);
    inbound.stage = Inbound::Stage::awaiting_frame;
  }
  if (inbound.stage == Inbound::Stage::awaiting_frame && !arrived(peer, Inbound::Stage::framed)) {
    return false;
  }
  std::memcpy(&stamp, inbound.frame, stamp_bytes);
  return true;
}

bool TransportChannel::body(int peer, std::size_t nbyte, std::size_t piece, Region landing,
                            Region& found) {
  Inbound& inbound = inbound_[peer];
  if (fits_in_frame(nbyte)) {
    found = {inbound.frame + stamp_bytes, piece};
    return true;
  }
  if (inbound.stage == Inbound::Stage::framed) {
    inbound.body = landing.data;
    if (!is_direct(landing, nbyte, piece)) {
      inbound.body = bodies_.data() + body_bytes_used_;
      body_bytes_used_ += round_up(nbyte, line_bytes);
    }
    ++nbody_;
    inbound.request = transport_.start_recv(peer, tag_ + 1, inbound.body, nbyte);
    inbound.stage = Inbound::Stage::awaiting_body;
  }
  found = {inbound.body, piece};
  return inbound.stage == Inbound::Stage::whole || arrived(peer, Inbound::Stage::whole);
}

void TransportChannel::release(int peer) {
  Inbound& inbound = inbound_[peer];
  if (inbound.stage == Inbound::Stage::whole && --nbody_ == 0) body_bytes_used_ = 0;
  spare_frames_.push_back(inbound.frame);
  inbound.stage = Inbound::Stage::idle;
}

// A slot is a line that ends in the stamp, and then the bytes.
bool TransportChannel::reserve(const Parcel& parcel, Region& room) {
  const std::size_t nbyte = line_bytes + (goes_from_home(parcel) ? 0 : parcel.nbyte);
  while (!slots_.is_free(reserved_slot_ = slots_.next(nbyte)) ||
         sends_.reserve() < 2 * static_cast<std::size_t>(parcel.fanout)) {
    if (!complete_oldest_send()) return false;
  }
  std::byte* bytes = staging_.data() + reserved_slot_.offset + line_bytes;
  std::memcpy(bytes - stamp_bytes, &parcel.stamp, stamp_bytes);
  room = {goes_from_home(parcel) ? nullptr : bytes, parcel.piece};
  return true;
}

void TransportChannel::post(int peer, const Parcel& parcel) {
  slots_.take(reserved_slot_);
  const std::byte* bytes = staging_.data() + reserved_slot_.offset + line_bytes;
  const auto send = [&](int tag, const std::byte* data, std::size_t nbyte) {
    sends_.push_back(
        {transport_.start_send(peer, tag, data, nbyte), reserved_slot_.begin, parcel.time, peer});
  };
  const bool whole = fits_in_frame(parcel.nbyte);
  send(tag_, bytes - stamp_bytes, stamp_bytes + (whole ? parcel.nbyte : 0));
  if (!whole) send(tag_ + 1, goes_from_home(parcel) ? parcel.home.data : bytes, parcel.nbyte);
}

bool TransportChannel::complete_oldest_send() {
  // Taken out first: if the test throws, the request is spent.
  const Send oldest = sends_.front();
  sends_.pop_front();
  if (!transport_.test(oldest.request)) {
    sends_.push_front(oldest);
    awaited_ = oldest.peer;
    return false;
  }
  sends_.empty() ? slots_.rewind() : slots_.free_before(sends_.front().slot_begin);
  return true;
}

bool TransportChannel::complete_sends(std::uint64_t time) {
  while (!sends_.empty() && sends_.front().time < time) {
    if (!complete_oldest_send()) return false;
  }
  return true;
}

// The transport may still read or write what a cancelled transfer names, so that memory is never
// freed.
void TransportChannel::abandon() noexcept {
  for (Inbound& inbound : inbound_) {
    const Inbound::Stage stage = std::exchange(inbound.stage, Inbound::Stage::idle);
    if (stage != Inbound::Stage::awaiting_frame && stage != Inbound::Stage::awaiting_body) continue;
    transport_.cancel(inbound.request);
    bodies_.abandon();
    for (RawMemory& frame : frames_) frame.abandon();
  }
  if (!sends_.empty()) staging_.abandon();
  for (const Send& send : sends_) transport_.cancel(send.request);
  sends_.clear();
}

}  // namespace sc::detail
