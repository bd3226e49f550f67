#include <util/group/messaging/remote_stream.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

constexpr int frame_tag = 2;
constexpr int body_tag = 3;
/// A transport completes a send up to this long by itself.
constexpr std::size_t longest_prompt_frame = 4000;
/// Four fragments, with their frames.
constexpr std::size_t most_sends_before_fragment = 6;

}  // namespace

std::byte* RemoteStream::Room::with_size(std::size_t wanted) {
  if (nbyte < wanted) {
    memory = RawMemory(wanted);
    nbyte = wanted;
  }
  return memory.data();
}

void RemoteStream::send(int queue, int tag, const Head* head, Bytes bytes) {
  Room room;
  if (head != nullptr || !bytes.may_lend) {
    const std::size_t before = head != nullptr ? sizeof *head : 0;
    room = std::exchange(spare_, {});
    std::byte* const copy = room.with_size(before + bytes.nbyte);
    if (head != nullptr) std::memcpy(copy, head, before);
    std::copy_n(bytes.data, bytes.nbyte, copy + before);
    bytes = {copy, before + bytes.nbyte};
  }
  boost::circular_buffer<Send>& sends = queues_[queue].sends;
  if (sends.full()) sends.set_capacity(2 * sends.capacity() + 2);
  sends.push_back({transport_.start_send(peer_, tag, bytes.data, bytes.nbyte), std::move(room)});
}

std::optional<Stream::Ticket> RemoteStream::put(Envelope envelope, Bytes bytes) {
  const Head head{envelope.packed(), transport_.address(peer_).use};
  if (envelope.kind != Envelope::Kind::fragment) {
    const int queue = sizeof head + bytes.nbyte <= longest_prompt_frame ? prompt : patient;
    send(queue, frame_tag, &head, bytes);
    return all_of(queue);
  }
  const std::uint64_t nstarted = all_of(prompt).number;
  if (!is_clear(
          {nstarted - std::min<std::uint64_t>(nstarted, most_sends_before_fragment), prompt})) {
    return std::nullopt;
  }
  send(prompt, frame_tag, &head, {nullptr, 0});
  send(prompt, body_tag, nullptr, bytes);
  return all_of(prompt);
}

bool RemoteStream::is_clear(Ticket ticket) {
  auto& [sends, ncomplete] = queues_[ticket.queue];
  while (ncomplete < ticket.number) {
    // Taken out first: if the test throws, the request is spent.
    Send oldest = std::move(sends.front());
    sends.pop_front();
    ++ncomplete;
    if (!transport_.test(oldest.request)) {
      --ncomplete;
      sends.push_front(std::move(oldest));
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

bool RemoteStream::peek(Envelope& envelope, std::size_t) {
  constexpr std::size_t frame_bytes = sizeof(Head) + longest_whole_message;
  while (stage_ == Stage::idle || stage_ == Stage::awaiting_frame) {
    if (has_left_) return false;
    std::byte* const frame = frame_.with_size(frame_bytes);
    try {
      if (stage_ == Stage::idle)
        receive_ = transport_.start_recv(peer_, frame_tag, frame, frame_bytes);
      stage_ = Stage::awaiting_frame;
      if (!has_arrived()) return false;
    } catch (const PeerHasLeft&) {
      has_left_ = true;
      return false;
    }
    std::memcpy(&head_, frame, sizeof head_);
    if (head_.use == transport_.address(me_).use) stage_ = Stage::framed;
  }
  envelope = Envelope::unpack(head_.envelope);
  return true;
}

bool RemoteStream::take(Bytes to) {
  if (Envelope::unpack(head_.envelope).kind != Envelope::Kind::fragment) {
    std::copy_n(frame_.with_size(0) + sizeof head_, to.nbyte, to.data);
    stage_ = Stage::idle;
    return true;
  }
  std::byte* const landing = to.may_lend ? to.data : body_.with_size(to.nbyte);
  if (stage_ == Stage::framed) {
    receive_ = transport_.start_recv(peer_, body_tag, landing, to.nbyte);
    stage_ = Stage::awaiting_body;
  }
  if (!has_arrived()) return false;
  if (landing != to.data) std::copy_n(landing, to.nbyte, to.data);
  return true;
}

// The transport may still use what a cancelled transfer names, unless that is a receive which no
// message has met. Such memory is never freed.
bool RemoteStream::close(bool failed) noexcept {
  const auto give_up = [&](Transport::Request request, Room& room, bool may_be_in_use) {
    transport_.cancel(request);
    if (may_be_in_use || !transport_.is_attached()) room.memory.abandon();
  };
  const Stage stage = std::exchange(stage_, Stage::idle);
  if (stage == Stage::awaiting_body) give_up(receive_, body_, true);
  if (stage == Stage::awaiting_frame) give_up(receive_, frame_, failed);
  bool was_idle = stage != Stage::awaiting_body;
  for (Queue& queue : queues_) {
    was_idle &= queue.sends.empty();
    for (Send& send : queue.sends) give_up(send.request, send.room, true);
    queue.sends.clear();
  }
  return was_idle;
}

}  // namespace sc::detail
