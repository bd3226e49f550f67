// Moves messages between the ranks of a node through memory that they share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <boost/circular_buffer.hpp>

#include <util/group/channel/mailbox.h>
#include <util/group/channel/slot_ring.h>
#include <util/group/errors.h>

namespace sc::detail {

/// A peer has failed, and has taken back the bytes of its message.
class LoanRevoked : public CommunicationError {
 public:
  explicit LoanRevoked(int lender) : CommunicationError("a peer has failed"), peer(lender) {}
  int peer;
};

/// Lane describes the calls. None makes a system call or allocates.
///
/// Writing a line that a peer read last costs as much as reading one that it wrote. So each pair
/// has two shuttles, buffers that stay with whoever received them last: when traffic goes both
/// ways, a rank writes the lines that it has just read. One-way streams, and values for several
/// readers, go through the sender's staging ring.
class SharedChannel {
 public:
  /// This rank's end of a pair.
  struct Link {
    HotCell* hot_out;
    HotCell* hot_in;
    Cell* ring_out;
    Cell* ring_in;
    std::uint64_t* consumed_by_me;
    std::uint64_t* consumed_by_peer;
    Signs* peer_signs;
    std::byte* peer_staging;
    std::byte* shuttles[2];

    std::uint64_t cells_sent = 0;
    std::uint64_t cells_received = 0;
    /// A lower bound on `*consumed_by_peer`, which is read only when this does not suffice.
    std::uint64_t known_consumed = 0;
    std::uint8_t number_out = 0;
    std::uint8_t number_in = 0;
    std::uint8_t next_hot_out = 0;
    std::uint8_t next_hot_in = 0;
    /// How many more messages may be sent before one comes back, and still use the hot line. A
    /// one-way stream is quicker in the ring, where the sender does not fight the receiver for a
    /// line.
    std::uint8_t hot_credit = 2;
    /// A stack, so that the shuttle read last is written first.
    std::uint8_t held_shuttles[2] = {};
    std::uint8_t nheld_shuttle = 1;

    /// The message that `head` found, and the one that `reserve` made room for.
    Carriage incoming = Carriage::cell;
    Carriage outgoing = Carriage::cell;
    bool outgoing_is_loan = false;
    Waybill incoming_bill{};
    Waybill outgoing_bill{};
    int rank = 0;
  };

  /// `areas[i]` is the zeroed area of `ranks[i]`; this rank is `ranks[me]`.
  SharedChannel(const LaneSizes& sizes, std::span<std::byte* const> areas,
                std::span<const int> ranks, int me, const SharedHeap& heap);

  std::span<Link> links() { return links_; }
  int awaited() const { return awaited_; }
  /// Shows the peers whether this rank needs them to take what it has sent.
  void plead(bool in_need) {
    if (std::exchange(pleading_, in_need) != in_need) publish(signs_->pleading, in_need);
  }
  static bool peer_pleads(const Link& link) { return acquire(link.peer_signs->pleading) != 0; }
  static bool has_consumed(Link& link, std::uint64_t ncell) {
    if (link.known_consumed < ncell) link.known_consumed = acquire(*link.consumed_by_peer);
    return link.known_consumed >= ncell;
  }

  /// A rank that `folds` polls the hot line for writing, which pays where both ranks send at once.
  /// Where they take turns, it would only take the line from the one that is about to write.
  [[gnu::always_inline]] bool head(Link& link, std::size_t nbyte, bool folds,
                                   std::uint64_t& stamp) {
    std::uint64_t header = acquire(cell_in(link).header);
    if (!Header::has_tag(header, Header::tag(lap(link.cells_received), link.number_in))) {
      HotCell& hot = link.hot_in[link.next_hot_in];
      if (folds && nbyte <= sizeof hot.bytes) claim(&hot);
      header = acquire(hot.header);
      if (!Header::has_tag(header, Header::tag(true, link.number_in))) return blocked_on(link);
    }
    link.incoming = Header::carriage(header);
    if (link.incoming > Carriage::cell) {
      link.incoming_bill = cell_in(link).waybill;
      link.known_consumed = std::max(link.known_consumed, link.incoming_bill.consumed);
      claim_for_reply(link, nbyte);
    }
    stamp = Header::stamp(header);
    return true;
  }

  [[gnu::always_inline]] Region body(const Link& link, std::size_t piece) {
    const Waybill& bill = link.incoming_bill;
    if (link.incoming == Carriage::hot) return {link.hot_in[link.next_hot_in].bytes, piece};
    if (link.incoming == Carriage::cell) return {cell_in(link).bytes, piece};
    if (link.incoming == Carriage::shuttle) return {link.shuttles[bill.location.offset], piece};
    if (link.incoming == Carriage::staged) return {link.peer_staging + bill.location.offset, piece};
    return borrow(link);
  }

  [[gnu::always_inline]] void release(Link& link) {
    if (link.incoming == Carriage::hot) {
      publish(link.hot_in[link.next_hot_in].header, 0);
      link.next_hot_in ^= 1;
    } else {
      if (link.incoming == Carriage::shuttle) {
        link.held_shuttles[link.nheld_shuttle++] =
            static_cast<std::uint8_t>(link.incoming_bill.location.offset);
      }
      if (link.incoming >= Carriage::loan) publish(signs_->borrowing, 0);
      publish(*link.consumed_by_me, ++link.cells_received);
    }
    ++link.number_in;
    link.hot_credit = 2;
  }

  [[gnu::always_inline]] bool reserve(Link& link, const Parcel& parcel, Region& room) {
    if (parcel.nbyte <= sizeof(HotCell::bytes) && link.hot_credit > 0) {
      HotCell& hot = link.hot_out[link.next_hot_out];
      claim(&hot);
      if (acquire(hot.header) == 0) {
        link.outgoing = Carriage::hot;
        room = {hot.bytes, parcel.piece};
        return true;
      }
    }
    if (link.cells_sent >= depth_ && !has_consumed(link, link.cells_sent - depth_ + 1)) {
      return blocked_on(link);
    }
    claim(&cell_out(link));
    if (link.hot_credit == 0) claim_ahead(link);
    if (parcel.nbyte > sizeof(Cell::bytes)) return reserve_bulk(link, parcel, room);
    link.outgoing = Carriage::cell;
    room = {cell_out(link).bytes, parcel.piece};
    return true;
  }

  [[gnu::always_inline]] void post(Link& link, const Parcel& parcel) {
    const auto header = [&](bool lap_bit) {
      return Header::make(Header::tag(lap_bit, link.number_out++), link.outgoing, parcel.stamp);
    };
    if (link.outgoing == Carriage::hot) {
      publish(link.hot_out[link.next_hot_out].header, header(true));
      link.next_hot_out ^= 1;
      --link.hot_credit;
      return;
    }
    Cell& cell = cell_out(link);
    if (link.outgoing != Carriage::cell) {
      link.outgoing_bill.consumed = link.cells_received;
      cell.waybill = link.outgoing_bill;
    }
    publish(cell.header, header(lap(link.cells_sent++)));
    if (link.hot_credit > 0) --link.hot_credit;
    if (link.outgoing != Carriage::cell) hand_over(link, parcel);
  }

  bool settle(std::uint64_t time) { return loans_.empty() || collect_loans(time); }
  /// After it, no peer reads or writes what this rank has lent.
  void revoke_loans() noexcept;

 private:
  /// Memory that a peer may use until it has consumed `ncell` cells.
  struct Hold {
    Link* link;
    std::uint64_t ncell;
    /// The `begin` of a staging slot, or the time of a loan.
    std::uint64_t position;
  };

  /// Fetches the line for writing, since a plain read would leave a second transfer to do.
  /// GCC drops a call to a function that only prefetches, so both of these must be inlined.
  [[gnu::always_inline]] static void claim(const void* line) { __builtin_prefetch(line, 1); }
  /// In a one-way stream, a sender that owns its next cells stays ahead of the receiver. Otherwise
  /// each message costs it a transfer of the line that the receiver polls.
  [[gnu::always_inline]] void claim_ahead(const Link& link) const {
    const std::uint64_t later = link.cells_sent + 4;
    if (later < link.known_consumed + depth_) claim(&link.ring_out[later & (depth_ - 1)]);
  }
  /// A reply needs the shuttle's lines and a cell. Claiming both now overlaps those transfers with
  /// the reading, and takes a third off the latency of a short message.
  [[gnu::always_inline]] void claim_for_reply(const Link& link, std::size_t nbyte) const {
    constexpr std::size_t most_claimed = 1 << 10;
    claim(&cell_out(link));
    if (link.incoming != Carriage::shuttle) return;
    const std::byte* shuttle = link.shuttles[link.incoming_bill.location.offset];
    for (std::size_t at = 0; at < std::min(nbyte, most_claimed); at += line_bytes)
      claim(shuttle + at);
  }
  bool lap(std::uint64_t ncell) const { return (ncell & depth_) == 0; }
  Cell& cell_in(const Link& link) const { return link.ring_in[link.cells_received & (depth_ - 1)]; }
  Cell& cell_out(const Link& link) const { return link.ring_out[link.cells_sent & (depth_ - 1)]; }
  bool blocked_on(const Link& link) {
    awaited_ = link.rank;
    return false;
  }

  Region borrow(const Link& link);
  bool reserve_bulk(Link& link, const Parcel& parcel, Region& room);
  bool reserve_loan(Link& link, const Parcel& parcel);
  bool reserve_staging(const Parcel& parcel);
  void hand_over(Link& link, const Parcel& parcel);
  bool collect_loans(std::uint64_t time);

  MailboxLayout layout_;
  std::uint64_t depth_;
  std::byte* staging_;
  Signs* signs_;
  bool pleading_ = false;
  const SharedHeap& heap_;
  std::vector<Link> links_;
  SlotRing slots_;
  SlotRing::Slot reserved_slot_{};
  boost::circular_buffer<Hold> staged_;
  boost::circular_buffer<Hold> loans_;
  int awaited_ = -1;
};

}  // namespace sc::detail
