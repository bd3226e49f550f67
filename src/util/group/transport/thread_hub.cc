#include <util/group/transport/thread_hub.h>

#include <algorithm>
#include <string>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

constexpr std::size_t longest_buffered_send = 4 << 10;

}  // namespace

void ThreadHub::recycle(Mailbox& mailbox, End& end) {
  mailbox.spare.splice(mailbox.spare.begin(), end.done ? mailbox.matched : mailbox.unmatched,
                       end.self);
}

ThreadHub::End* ThreadHub::start(int sender, int receiver, int tag, bool is_send, void* data,
                                 std::size_t nbyte) {
  auto* const bytes = static_cast<std::byte*>(data);
  Mailbox& mailbox = mailboxes_[receiver];
  const std::scoped_lock lock(mailbox.mutex);
  const auto other = std::ranges::find_if(mailbox.unmatched, [&](const End& end) {
    return end.sender == sender && end.tag == tag && end.is_send != is_send;
  });
  if (other != mailbox.unmatched.end()) {
    const std::size_t length = is_send ? nbyte : other->nbyte;
    if (length > (is_send ? other->nbyte : nbyte)) {
      throw CommunicationError("a message from rank " + std::to_string(sender) + " to rank " +
                               std::to_string(receiver) + " is longer than its buffer");
    }
    std::copy_n(is_send ? bytes : other->data, length, is_send ? other->data : bytes);
    if (other->buffered) {
      recycle(mailbox, *other);
    } else {
      other->done = true;
      mailbox.matched.splice(mailbox.matched.end(), mailbox.unmatched, other);
    }
    return nullptr;
  }

  if (mailbox.spare.empty()) mailbox.spare.emplace_front();
  End& end = mailbox.spare.front();
  const bool buffered = is_send && nbyte <= longest_buffered_send;
  if (buffered) end.buffer.assign(bytes, bytes + nbyte);
  std::byte* const source = buffered ? end.buffer.data() : bytes;
  end = {sender,
         receiver,
         tag,
         is_send,
         source,
         nbyte,
         false,
         buffered,
         std::move(end.buffer),
         mailbox.spare.begin()};
  mailbox.unmatched.splice(mailbox.unmatched.end(), mailbox.spare, end.self);
  return buffered ? nullptr : &end;
}

bool ThreadHub::test(End* end) {
  if (end == nullptr) return true;
  const int me = end->is_send ? end->sender : end->receiver;
  const int peer = end->is_send ? end->receiver : end->sender;
  const bool peer_has_ended = end_order(peer) > 0;
  Mailbox& mailbox = mailboxes_[end->receiver];
  const std::scoped_lock lock(mailbox.mutex);
  if (!end->done && !peer_has_ended) return false;
  recycle(mailbox, *end);
  if (end->done) return true;
  const std::string waited =
      "rank " + std::to_string(me) + " waited for rank " + std::to_string(peer);
  if (mailboxes_[peer].has_failed) throw CommunicationError(waited + ", which has failed");
  throw PeerHasLeft(waited + ", which has left the group");
}

void ThreadHub::cancel(End* end) noexcept {
  if (end == nullptr) return;
  Mailbox& mailbox = mailboxes_[end->receiver];
  const std::scoped_lock lock(mailbox.mutex);
  recycle(mailbox, *end);
}

void ThreadHub::end_rank(int rank, bool failed) {
  if (end_order(rank) > 0) return;
  mailboxes_[rank].has_failed = failed;
  mailboxes_[rank].end_order = ++nended_;
}

}  // namespace sc::detail
