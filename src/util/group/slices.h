// Maps a schedule's blocks to bytes. The host and the device both use it, so an element lies in
// the same block on both, and is combined in the same order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <util/group/blocks.h>
#include <util/group/call.h>

namespace sc::detail {

inline constexpr std::size_t line_bytes = 64;

constexpr std::size_t divide_up(std::size_t n, std::size_t by) { return (n + by - 1) / by; }
constexpr std::size_t round_up(std::size_t n, std::size_t unit) {
  return divide_up(n, unit) * unit;
}
/// std::min takes references, which device code cannot have to a constant of the host's.
constexpr std::size_t least(std::size_t a, std::size_t b) { return a < b ? a : b; }

/// A message is a run of equal pieces, of which the last may be short. Piece `i` lies at
/// `data + i * pitch`.
struct Region {
  std::byte* data;
  std::size_t pitch;
};

/// A slice is the same stretch of every block.
class Slices {
 public:
  Slices() = default;
  /// Starts with one slice that is all of each block.
  SCMSG_HOST_DEVICE Slices(const Call& call, const CollectiveTraits& shape, int nblock, int me,
                           std::byte* scratch)
      : granule_(shape.combines ? call.element_size : 1),
        total_bytes_(call.nbyte()),
        block_bytes_(total_bytes_) {
    if (shape.per_rank) {
      total_bytes_ *= nblock;
    } else if (nblock > 1) {
      block_bytes_ = round_up(divide_up(total_bytes_, nblock), cut_unit());
    }
    end_ = piece_ = block_bytes_;
    // Only passes that the checker allows reach a buffer, and none of those writes the input.
    views_[0] = {static_cast<std::byte*>(const_cast<void*>(call.input)), block_bytes_,
                 shape.input == Holds::own_part ? me : 0};
    views_[1] = {static_cast<std::byte*>(call.output), block_bytes_,
                 shape.output == Holds::own_part ? me : 0};
    views_[2] = {scratch, piece_, 0};
  }

  /// The bytes that no cut may split.
  constexpr std::size_t granule() const { return granule_; }
  constexpr std::size_t piece() const { return piece_; }

  /// Keeps only share `index` of `nshare` of each block, for one of several workers.
  constexpr void take_share(int index, int nshare) {
    const std::size_t share = round_up(divide_up(block_bytes_, nshare), cut_unit());
    skip(least(index * share, block_bytes_));
    end_ = least(offset_ + share, block_bytes_);
    views_[2].pitch = piece_ = end_ - offset_;
  }

  /// Cuts slices of at most `room` bytes a block, or of one element if that is more. They are even,
  /// so that no round is spent on a remnant.
  constexpr void limit(std::size_t room) {
    if (piece_ <= room) return;
    const std::size_t nslice = divide_up(piece_, longest_cut(room));
    views_[2].pitch = piece_ = round_up(divide_up(piece_, nslice), unit_within(room));
  }
  constexpr std::size_t longest_cut(std::size_t room) const {
    const std::size_t unit = unit_within(room);
    return room < unit ? unit : room / unit * unit;
  }

  /// False after the last slice.
  constexpr bool next() {
    if (offset_ + piece_ >= end_) return false;
    skip(piece_);
    piece_ = least(piece_, end_ - offset_);
    return true;
  }

  /// Only a vector's last blocks are short or empty, so a set's pieces are full but for its end.
  constexpr std::size_t bytes_of(BlockSet blocks) const {
    for (int i = blocks.count - 1; i >= 0; --i) {
      const std::size_t begin = blocks[i] * block_bytes_ + offset_;
      if (begin < total_bytes_) return i * piece_ + least(piece_, total_bytes_ - begin);
    }
    return 0;
  }

  constexpr Region region_of(Place buffer, BlockSet blocks) const {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    // An index that is not constant would move the whole object out of a kernel's registers.
    const int index = buffer.buffer();
    const auto pick = [=](auto a, auto b, auto c) { return index == 0 ? a : index == 1 ? b : c; };
    const View view = pick(views_[0], views_[1], views_[2]);
#else
    const View& view = views_[buffer.buffer()];
#endif
    return {view.data + (blocks.first - view.first_block) * view.pitch, blocks.stride * view.pitch};
  }

 private:
  /// Where the slice of block `first_block` lies in a buffer, and how far on the next block's.
  struct View {
    std::byte* data;
    std::size_t pitch;
    int first_block;
  };

  /// Cuts fall on cache lines where elements allow it.
  constexpr std::size_t cut_unit() const {
    return line_bytes % granule_ == 0 ? line_bytes : granule_;
  }
  constexpr std::size_t unit_within(std::size_t room) const {
    return room >= cut_unit() ? cut_unit() : granule_;
  }
  constexpr void skip(std::size_t nbyte) {
    offset_ += nbyte;
    if (views_[0].data != nullptr) views_[0].data += nbyte;
    if (views_[1].data != nullptr) views_[1].data += nbyte;
  }

  std::size_t granule_ = 1;
  std::size_t total_bytes_ = 0;
  std::size_t block_bytes_ = 0;
  std::size_t offset_ = 0;
  std::size_t end_ = 0;
  std::size_t piece_ = 0;
  /// By Place::buffer.
  View views_[3] = {};
};

}  // namespace sc::detail
