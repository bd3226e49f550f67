// The words that two ranks of a node read and write, and where they lie in a rank's memory.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

#include <util/group/channel/parcel.h>
#include <util/group/channel/shared_heap.h>

namespace sc::detail {

/// All ordering is by release stores and acquire loads of single words; there are no fences.
inline std::uint64_t acquire(std::uint64_t& word) {
  return std::atomic_ref(word).load(std::memory_order_acquire);
}
inline void publish(std::uint64_t& word, std::uint64_t value) {
  std::atomic_ref(word).store(value, std::memory_order_release);
}

/// Where a message's bytes are.
enum class Carriage : std::uint8_t {
  /// In the line that the pair shares.
  hot,
  /// In the cell itself.
  cell,
  /// In the sender's staging ring, until the receiver has counted the message as consumed.
  staged,
  /// In one of the pair's two shuttles, which is the receiver's from now on.
  shuttle,
  /// In `allocate`d memory.
  loan,
  /// The same, and the receiver may put its next message to the sender there.
  writable_loan
};

/// A header is written last and read first. From the lowest bit: a lap bit, which tells a new cell
/// from the one a lap ago; the pair's message number, which orders hot cells among ring cells; the
/// carriage; the stamp.
struct Header {
  static constexpr int carriage_shift = 9;
  static constexpr int stamp_shift = 12;
  static_assert(stamp_shift + stamp_bits == 64);

  static std::uint64_t tag(bool lap, std::uint8_t number) {
    return std::uint64_t{number} << 1 | std::uint64_t{lap};
  }
  static std::uint64_t make(std::uint64_t tag, Carriage carriage, std::uint64_t stamp) {
    return tag | static_cast<std::uint64_t>(carriage) << carriage_shift | stamp << stamp_shift;
  }
  static bool has_tag(std::uint64_t header, std::uint64_t tag) {
    return (header & ((1U << carriage_shift) - 1)) == tag;
  }
  static Carriage carriage(std::uint64_t header) {
    return static_cast<Carriage>(header >> carriage_shift & 7);
  }
  static std::uint64_t stamp(std::uint64_t header) { return header >> stamp_shift; }
};

/// Says where the bytes are that did not fit in a cell.
struct Waybill {
  /// How many of the receiver's cells the sender has consumed, which spares it asking.
  std::uint64_t consumed;
  /// For a loan, all of it. Otherwise `offset` is the staging offset, or the shuttle's number.
  SharedHeap::Location location;
  std::uint64_t pitch;
};

/// Each direction of a pair has a ring of these.
struct Cell {
  std::uint64_t header;
  union {
    std::byte bytes[line_bytes - sizeof header];
    Waybill waybill;
  };
};

/// A pair shares one line of four of these, two for each direction. A message in a ring costs two
/// transfers of its line, one to write and one to read. Here the rank that has just read holds the
/// line already, so an answer costs one. The receiver clears the header.
struct HotCell {
  std::uint64_t header;
  std::byte bytes[8];
};
static_assert(sizeof(Cell) == line_bytes && 4 * sizeof(HotCell) == line_bytes);

/// What a rank shows to all its peers. Each word is 0 or 1.
struct Signs {
  /// It cannot finish a send until they take what it has sent.
  std::uint64_t pleading;
  /// It has failed, and what it lent is its own again.
  std::uint64_t revoking;
  /// It is using a loan. A borrower sets this and then reads `revoking`, and a failed lender does
  /// the reverse, so one of them sees the other.
  alignas(2 * line_bytes) std::uint64_t borrowing;
};

/// Offsets into one rank's area. What it keeps for a peer is indexed by how far ahead that peer is.
struct MailboxLayout {
  /// Processors fetch lines in pairs, so a hot line has no neighbour.
  static constexpr std::size_t hot_pitch = 2 * line_bytes;
  static constexpr std::size_t ring_budget = 64 << 10;
  static constexpr std::size_t bulk_alignment = 4096;

  MailboxLayout(const LaneSizes& sizes, std::size_t npeer)
      : ring_depth(
            std::clamp<std::size_t>(std::bit_floor(ring_budget / sizeof(Cell) / npeer), 4, 64)),
        shuttle_bytes(std::min(sizes.step_bytes, sizes.shuttle_bytes / npeer) / line_bytes *
                      line_bytes),
        hot_lines(round_up(consumed_counts + npeer * sizeof(std::uint64_t), hot_pitch)),
        rings(hot_lines + npeer * hot_pitch),
        flags_end(rings + npeer * ring_depth * sizeof(Cell)),
        shuttles(round_up(flags_end, bulk_alignment)),
        staging(round_up(shuttles + npeer * shuttle_bytes, bulk_alignment)),
        nbyte(staging + sizes.staging_bytes) {}

  std::size_t ring_depth;
  std::size_t shuttle_bytes;
  std::size_t signs = 0;
  /// How many cells of each peer the rank has consumed.
  std::size_t consumed_counts = sizeof(Signs);
  std::size_t hot_lines;
  std::size_t rings;
  /// All before it must be zero at the start.
  std::size_t flags_end;
  std::size_t shuttles;
  std::size_t staging;
  std::size_t nbyte;
};

}  // namespace sc::detail
