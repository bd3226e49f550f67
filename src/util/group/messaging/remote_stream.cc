#include <util/group/messaging/remote_stream.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

constexpr int frame_tag = 2;
constexpr int body_tag = 3;
constexpr std::size_t stamp_bytes = sizeof(std::uint64_t);
constexpr std::size_t frame_bytes = stamp_bytes + longest_whole_message;
/// Four fragments, with their frames.
constexpr std::size_t most_sends = 8;

}  // namespace

std::byte* RemoteStream::Room::with_size(std::size_t wanted) {
  if (!memory || nbyte < wanted) memory.emplace(nbyte = wanted);
  return memory->data();
}

/// Tells this group's frames from those that an earlier one at the same address never received.
std::uint64_t RemoteStream::mark_of(int rank) const {
  return std::uint64_t{transport_.address(rank).use} << stamp_bits;
}

void RemoteStream::send(int tag, const std::uint64_t* stamp, const std::byte* data,
                        std::size_t nbyte) {
  Room room;
  if (stamp != nullptr || may_time_out_) {
    const std::size_t before = stamp != nullptr ? stamp_bytes : 0;
    room = std::exchange(spare_, {});
    std::byte* const copy = room.with_size(before + nbyte);
    if (stamp != nullptr) std::memcpy(copy, stamp, stamp_bytes);
    std::copy_n(data, nbyte, copy + before);
    data = copy;
    nbyte += before;
  }
  sends_.push_back({transport_.start_send(peer_, tag, data, nbyte), std::move(room)});
}

bool RemoteStream::put(Envelope envelope, const std::byte* data, std::size_t nbyte) {
  if (sends_.capacity() == 0) sends_.set_capacity(most_sends);
  if (sends_.reserve() < 2 && !is_clear(ticket() + 2 - most_sends)) return false;
  const std::uint64_t stamp = envelope.packed() | mark_of(peer_);
  const bool is_fragment = envelope.kind == Envelope::Kind::fragment;
  send(frame_tag, &stamp, data, is_fragment ? 0 : nbyte);
  if (is_fragment) send(body_tag, nullptr, data, nbyte);
  return true;
}

bool RemoteStream::is_clear(std::uint64_t ticket) {
  while (ncomplete_ < ticket) {
    // Taken out first: if the test throws, the request is spent.
    Send oldest = std::move(sends_.front());
    sends_.pop_front();
    ++ncomplete_;
    if (!transport_.test(oldest.request)) {
      --ncomplete_;
      sends_.push_front(std::move(oldest));
      return false;
    }
    if (oldest.room.nbyte > spare_.nbyte) spare_ = std::move(oldest.room);
  }
  return true;
}

bool RemoteStream::has_arrived() {
  const Stage waiting = std::exchange(stage_, Stage::idle);
  if (transport_.test(receive_)) return true;
  stage_ = waiting;
  return false;
}

bool RemoteStream::peek(Envelope& envelope) {
  std::uint64_t stamp = 0;
  do {
    if (has_left_) return false;
    try {
      if (stage_ == Stage::idle) {
        receive_ =
            transport_.start_recv(peer_, frame_tag, frame_.with_size(frame_bytes), frame_bytes);
        stage_ = Stage::awaiting_frame;
      }
      if (stage_ == Stage::awaiting_frame && !has_arrived()) return false;
    } catch (const PeerHasLeft& departure) {
      has_left_ = departure.what();
      return false;
    }
    std::memcpy(&stamp, frame_.with_size(0), stamp_bytes);
    stamp ^= mark_of(me_);
  } while (stamp >> stamp_bits != 0);
  if (stage_ == Stage::idle) stage_ = Stage::framed;
  envelope = Envelope::unpack(stamp);
  return true;
}

bool RemoteStream::take(std::byte* to, std::size_t nbyte) {
  Envelope envelope{};
  peek(envelope);
  if (envelope.kind != Envelope::Kind::fragment) {
    std::copy_n(frame_.with_size(0) + stamp_bytes, nbyte, to);
    stage_ = Stage::idle;
    return true;
  }
  std::byte* const landing = may_time_out_ ? body_.with_size(nbyte) : to;
  if (stage_ == Stage::framed) {
    receive_ = transport_.start_recv(peer_, body_tag, landing, nbyte);
    stage_ = Stage::awaiting_body;
  }
  if (!has_arrived()) return false;
  if (landing != to) std::copy_n(landing, nbyte, to);
  return true;
}

void RemoteStream::throw_departure() const { throw PeerHasLeft(has_left_.value_or("")); }

// The transport may still use what a cancelled transfer names, unless that is a receive which no
// message has met. Such memory is never freed.
bool RemoteStream::close(bool failed) noexcept {
  const auto give_up = [&](Transport::Request request, Room& room, bool may_be_in_use) {
    transport_.cancel(request);
    if (room.memory && (may_be_in_use || !transport_.is_attached())) room.memory->abandon();
  };
  const Stage stage = std::exchange(stage_, Stage::idle);
  if (stage == Stage::awaiting_body) give_up(receive_, body_, true);
  if (stage == Stage::awaiting_frame) give_up(receive_, frame_, failed);
  for (Send& send : sends_) give_up(send.request, send.room, true);
  const bool was_quiet = stage != Stage::awaiting_body && sends_.empty();
  sends_.clear();
  return was_quiet;
}

}  // namespace sc::detail
