#include <util/group/channel/shared_channel.h>

#include <chrono>
#include <thread>

#include <util/group/blocks.h>

namespace sc::detail {
namespace {

/// More than two steps can send.
constexpr std::size_t most_holds = 3 * std::size_t{max_peers_per_step};
/// Below this, a copy is quicker than waiting for a loan to come back.
constexpr std::size_t shortest_loan = 8 << 10;

template <class T>
T* at(std::byte* area, std::size_t offset) {
  return reinterpret_cast<T*>(area + offset);
}

}  // namespace

SharedChannel::SharedChannel(const LaneSizes& sizes, std::span<std::byte* const> areas,
                             std::span<const int> ranks, int me, const SharedHeap& heap)
    : layout_(sizes, areas.size() - 1),
      depth_(layout_.ring_depth),
      staging_(areas[me] + layout_.staging),
      signs_(at<Signs>(areas[me], layout_.signs)),
      heap_(heap),
      slots_(sizes.staging_bytes),
      staged_(most_holds),
      loans_(most_holds) {
  const int nlocal = static_cast<int>(areas.size());
  // The entry that `owner` keeps for `other` in the table at `offset`.
  const auto entry = [&](int owner, int other, std::size_t offset, std::size_t pitch) {
    return areas[owner] + offset + ((other - owner + nlocal) % nlocal - 1) * pitch;
  };
  const auto ring = [&](int owner, int other) {
    return at<Cell>(entry(owner, other, layout_.rings, depth_ * sizeof(Cell)), 0);
  };
  const auto consumed = [&](int owner, int other) {
    return at<std::uint64_t>(entry(owner, other, layout_.consumed_counts, sizeof(std::uint64_t)),
                             0);
  };
  for (int peer = 0; peer < nlocal; ++peer) {
    if (peer == me) continue;
    const int low = std::min(me, peer);
    const int high = std::max(me, peer);
    const int side = me == low ? 0 : 1;
    std::byte* hot_line = entry(low, high, layout_.hot_lines, MailboxLayout::hot_pitch);
    Link link{at<HotCell>(hot_line, side * line_bytes / 2),
              at<HotCell>(hot_line, (1 - side) * line_bytes / 2),
              ring(me, peer),
              ring(peer, me),
              consumed(me, peer),
              consumed(peer, me),
              at<Signs>(areas[peer], layout_.signs),
              areas[peer] + layout_.staging,
              {entry(low, high, layout_.shuttles, layout_.shuttle_bytes),
               entry(high, low, layout_.shuttles, layout_.shuttle_bytes)}};
    link.held_shuttles[0] = static_cast<std::uint8_t>(side);
    link.rank = ranks[peer];
    links_.push_back(link);
  }
}

Region SharedChannel::borrow(const Link& link) {
  std::atomic_ref(signs_->borrowing).store(1);
  if (std::atomic_ref(link.peer_signs->revoking).load() != 0) throw LoanRevoked(link.rank);
  return {heap_.address(link.incoming_bill.location), link.incoming_bill.pitch};
}

void SharedChannel::revoke_loans() noexcept {
  publish(signs_->borrowing, 0);
  if (loans_.empty()) return;
  std::atomic_ref(signs_->revoking).store(1);
  // A sweep takes microseconds. The limit is for a borrower that was stopped or killed in one.
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  for (const Hold& loan : loans_) {
    while (!has_consumed(*loan.link, loan.ncell) &&
           std::atomic_ref(loan.link->peer_signs->borrowing).load() != 0 &&
           std::chrono::steady_clock::now() < limit) {
      std::this_thread::yield();
    }
  }
}

bool SharedChannel::reserve_bulk(Link& link, const Parcel& parcel, Region& room) {
  link.outgoing_is_loan = false;
  if (parcel.replies && link.incoming == Carriage::writable_loan) {
    // The peer finds the message in its own buffer, where it was to copy it.
    link.outgoing = Carriage::loan;
    link.outgoing_bill = link.incoming_bill;
    room = body(link, parcel.piece);
    return true;
  }
  if (reserve_loan(link, parcel)) {
    room = {};
    return true;
  }
  const bool returns_shuttle = parcel.replies && link.incoming == Carriage::shuttle;
  if (parcel.fanout == 1 && parcel.nbyte <= layout_.shuttle_bytes &&
      (returns_shuttle || link.nheld_shuttle > 0)) {
    const std::uint64_t shuttle = returns_shuttle ? link.incoming_bill.location.offset
                                                  : link.held_shuttles[link.nheld_shuttle - 1];
    link.outgoing = Carriage::shuttle;
    link.outgoing_bill.location.offset = shuttle;
    room = {link.shuttles[shuttle], parcel.piece};
    return true;
  }
  if (!reserve_staging(parcel)) return false;
  link.outgoing = Carriage::staged;
  link.outgoing_bill.location.offset = reserved_slot_.offset;
  room = {staging_ + reserved_slot_.offset, parcel.piece};
  return true;
}

bool SharedChannel::reserve_loan(Link& link, const Parcel& parcel) {
  if (parcel.home.data == nullptr || parcel.nbyte < shortest_loan) return false;
  const auto location = heap_.locate(parcel.home.data);
  if (!location) return false;
  const auto fanout = static_cast<std::size_t>(parcel.fanout);
  if (loans_.reserve() < fanout) collect_loans(UINT64_MAX);
  if (loans_.reserve() < fanout) return false;
  link.outgoing = parcel.writable ? Carriage::writable_loan : Carriage::loan;
  link.outgoing_bill = {0, *location, parcel.home.pitch};
  link.outgoing_is_loan = true;
  return true;
}

bool SharedChannel::reserve_staging(const Parcel& parcel) {
  reserved_slot_ = slots_.next(parcel.nbyte);
  while (!slots_.is_free(reserved_slot_) ||
         staged_.reserve() < static_cast<std::size_t>(parcel.fanout)) {
    const Hold& oldest = staged_.front();
    if (!has_consumed(*oldest.link, oldest.ncell)) return blocked_on(*oldest.link);
    staged_.pop_front();
    staged_.empty() ? slots_.free_all() : slots_.free_before(staged_.front().position);
  }
  return true;
}

void SharedChannel::hand_over(Link& link, const Parcel& parcel) {
  if (link.outgoing == Carriage::shuttle) {
    --link.nheld_shuttle;
  } else if (link.outgoing == Carriage::staged) {
    slots_.take(reserved_slot_);
    staged_.push_back({&link, link.cells_sent, reserved_slot_.begin});
  } else if (link.outgoing_is_loan) {
    loans_.push_back({&link, link.cells_sent, parcel.time});
  }
}

bool SharedChannel::collect_loans(std::uint64_t time) {
  for (; !loans_.empty() && loans_.front().position < time; loans_.pop_front()) {
    const Hold& oldest = loans_.front();
    if (!has_consumed(*oldest.link, oldest.ncell)) return blocked_on(*oldest.link);
  }
  return true;
}

}  // namespace sc::detail
