#include <util/group/messaging/shared_stream.h>

#include <algorithm>

namespace sc::detail {
namespace {

/// Marks a cell that holds part of a piece. Its envelope has the piece's length.
constexpr std::uint64_t trickles = std::uint64_t{1} << Envelope::nbit;
static_assert(Envelope::nbit < stamp_bits);
constexpr std::size_t cell_bytes = sizeof(Cell::bytes);
/// A rank that is receiving frees the ring within fewer attempts.
constexpr int attempts_before_trickling = 300;

}  // namespace

bool SharedStream::post(std::uint64_t stamp, Bytes bytes, bool lends) {
  const Region home{lends ? bytes.data : nullptr, bytes.nbyte};
  const Parcel parcel{stamp, bytes.nbyte, bytes.nbyte, home, 0, 1, false, false};
  Region room{};
  if (!channel_.reserve(link_, parcel, room)) return false;
  if (room.data != nullptr) std::copy_n(bytes.data, bytes.nbyte, room.data);
  channel_.post(link_, parcel);
  if (room.data == nullptr) last_loan_ = link_.cells_sent;
  return true;
}

std::optional<Stream::Ticket> SharedStream::put(Envelope envelope, Bytes bytes) {
  if (!go_on_trickling()) return std::nullopt;
  // A loan would make a short message wait for its receiver.
  const bool is_fragment = envelope.kind == Envelope::Kind::fragment;
  if (post(envelope.packed(), bytes, is_fragment)) {
    nblocked_by_others_ = 0;
  } else if (channel_.awaited() != link_.rank &&
             ++nblocked_by_others_ >= attempts_before_trickling) {
    nblocked_by_others_ = attempts_before_trickling;
    envelope.nbyte = static_cast<std::uint32_t>(bytes.nbyte);
    trickle_stamp_ = envelope.packed() | trickles;
    trickle_.assign(bytes.data, bytes.data + bytes.nbyte);
    ntrickled_ = 0;
  } else {
    return std::nullopt;
  }
  return is_fragment ? Ticket{last_loan_, 1} : Ticket{0, 0};
}

bool SharedStream::go_on_trickling() {
  while (!trickle_.empty()) {
    const std::size_t nbyte = std::min(cell_bytes, trickle_.size() - ntrickled_);
    if (!post(trickle_stamp_, {trickle_.data() + ntrickled_, nbyte}, /*lends=*/false)) return false;
    ntrickled_ += nbyte;
    if (ntrickled_ == trickle_.size()) trickle_.clear();
  }
  return true;
}

bool SharedStream::is_clear(Ticket ticket) {
  return go_on_trickling() && SharedChannel::has_consumed(link_, ticket.number);
}

bool SharedStream::peek(Envelope& envelope, std::size_t nbyte) {
  while (!gathered_envelope_) {
    std::uint64_t stamp = 0;
    if (!channel_.head(link_, nbyte, /*folds=*/false, stamp)) return false;
    envelope = Envelope::unpack(stamp & ~trickles);
    if ((stamp & trickles) == 0) return true;
    const std::size_t length = std::min(cell_bytes, envelope.nbyte - gathered_.size());
    const std::byte* const cell = channel_.body(link_, length).data;
    gathered_.insert(gathered_.end(), cell, cell + length);
    channel_.release(link_);
    if (gathered_.size() == envelope.nbyte) gathered_envelope_ = envelope;
  }
  envelope = *gathered_envelope_;
  return true;
}

bool SharedStream::take(Bytes to) {
  if (gathered_envelope_) {
    std::ranges::copy(gathered_, to.data);
    gathered_.clear();
    gathered_envelope_.reset();
    return true;
  }
  std::copy_n(channel_.body(link_, to.nbyte).data, to.nbyte, to.data);
  channel_.release(link_);
  return true;
}

}  // namespace sc::detail
