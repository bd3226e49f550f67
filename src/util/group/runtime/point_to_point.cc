#include <util/group/runtime/point_to_point.h>

#include <algorithm>
#include <utility>

namespace sc::detail {
namespace {

constexpr std::size_t fragment_bytes = point_to_point_lane.step_bytes;

std::size_t next_fragment(const PointToPoint::Transfer& transfer) {
  return std::min(fragment_bytes, transfer.nbyte - transfer.done);
}

bool has_more(const PointToPoint::Transfer& transfer) {
  return !transfer.started || transfer.done < transfer.nbyte;
}

}  // namespace

Progress PointToPoint::advance_send(Transfer& transfer) {
  if (transfer.peer == me_) {
    kept_[me_].emplace_back(transfer.data, transfer.data + transfer.nbyte);
    return Progress::done;
  }
  const Progress progress = send_fragments(transfer);
  lane_.plead(progress != Progress::done);
  return progress;
}

Progress PointToPoint::send_fragments(Transfer& transfer) {
  Progress progress = Progress::blocked;
  while (has_more(transfer)) {
    const std::size_t length = next_fragment(transfer);
    std::byte* const from = transfer.data + transfer.done;
    // A loan would make a short message wait for its receiver.
    const bool lends = transfer.nbyte > fragment_bytes || !lane_.is_shared(transfer.peer);
    const Parcel parcel{transfer.nbyte, length, length, {lends ? from : nullptr, length}, 0, 1,
                        false,          false};
    Region room{};
    if (!lane_.reserve(transfer.peer, parcel, room)) return progress;
    if (room.data != nullptr) std::copy_n(from, length, room.data);
    lane_.post(transfer.peer, parcel);
    transfer.done += length;
    transfer.started = true;
    progress = Progress::advanced;
  }
  return lane_.settle() ? Progress::done : progress;
}

bool PointToPoint::receive_kept(Transfer& transfer) {
  const auto queue = kept_.find(transfer.peer);
  if (queue == kept_.end()) return false;
  const std::vector<std::byte>& message = queue->second.front();
  if (std::exchange(transfer.nbyte, message.size()) < message.size()) return true;
  std::ranges::copy(message, transfer.data);
  queue->second.pop_front();
  if (queue->second.empty()) kept_.erase(queue);
  return true;
}

/// The fragment's head must have been found.
bool PointToPoint::receive_fragment(Transfer& transfer) {
  const std::size_t length = next_fragment(transfer);
  std::byte* const to = transfer.data + transfer.done;
  Region found{};
  if (!lane_.body(transfer.peer, length, length, {to, length}, found)) return false;
  if (found.data != to) std::copy_n(found.data, length, to);
  lane_.release(transfer.peer);
  transfer.done += length;
  return true;
}

Progress PointToPoint::advance_recv(Transfer& transfer) {
  if (!transfer.started && !kept_.empty() && receive_kept(transfer)) return Progress::done;
  Progress progress = Progress::blocked;
  do {
    std::uint64_t length = 0;
    if (!lane_.head(transfer.peer, transfer.nbyte, length)) return progress;
    if (std::exchange(transfer.nbyte, length) < length) return Progress::done;
    transfer.started = true;
    if (!receive_fragment(transfer)) return progress;
    progress = Progress::advanced;
  } while (has_more(transfer));
  return Progress::done;
}

void PointToPoint::drain() {
  for (const SharedChannel::Link& link : lane_.shared_links()) {
    if (!SharedChannel::peer_pleads(link)) continue;
    std::uint64_t length = 0;
    while (lane_.head(link.rank, fragment_bytes, length) && length <= fragment_bytes) {
      Transfer transfer{link.rank, kept_[link.rank].emplace_back(length).data(), length};
      receive_fragment(transfer);
    }
  }
}

}  // namespace sc::detail
