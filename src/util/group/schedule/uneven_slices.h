// Maps a schedule's blocks to bytes where the ranks' parts differ in length.
#pragma once

#include <algorithm>
#include <cstddef>

#include <util/group/schedule.h>
#include <util/group/slices.h>

namespace sc::detail {

/// A slice is the same stretch of every block, so short blocks are empty in the later ones. A
/// message is its blocks' stretches, packed.
class UnevenSlices {
 public:
  UnevenSlices() = default;
  /// `piece` must be the same on all ranks, unless it is enough for every part.
  UnevenSlices(const Call& call, std::size_t piece, std::byte* scratch)
      : extents_{call.uneven->extents[0], call.uneven->extents[1]},
        buffers_{static_cast<std::byte*>(const_cast<void*>(call.input)),
                 static_cast<std::byte*>(call.output)},
        scratch_(scratch),
        is_alltoall_(call.collective == Collective::alltoall),
        piece_(piece),
        longest_(call.uneven->longest) {}

  bool is_first() const { return offset_ == 0; }
  /// False after the last slice.
  bool next() { return offset_ + piece_ < longest_ && (offset_ += piece_, true); }

  /// Of all slices together, in a pass whose first source is `source`.
  std::size_t whole_bytes_of(int block, Place source) const {
    if (is_alltoall_) return extents_[source == Place::input() ? 0 : 1][block].nbyte;
    return std::max(extents_[0][block].nbyte, extents_[1][block].nbyte);
  }
  std::size_t bytes_of(int block, Place source) const {
    const std::size_t whole = whole_bytes_of(block, source);
    return std::min(piece_, whole - std::min(whole, offset_));
  }

  /// Null for a stretch that is empty.
  std::byte* address_of(Place buffer, int block) const {
    if (buffer == Place::scratch()) return scratch_ + block * piece_;
    const Extent& extent = extents_[buffer.buffer()][block];
    return offset_ < extent.nbyte ? buffers_[buffer.buffer()] + extent.offset + offset_ : nullptr;
  }

 private:
  const Extent* extents_[2] = {};
  std::byte* buffers_[2] = {};
  std::byte* scratch_ = nullptr;
  bool is_alltoall_ = false;
  std::size_t piece_ = 0;
  std::size_t offset_ = 0;
  std::size_t longest_ = 0;
};

}  // namespace sc::detail
