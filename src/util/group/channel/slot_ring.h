// Hands out contiguous slots of a staging area, which are freed in the order taken.
#pragma once

#include <cstddef>
#include <cstdint>

#include <util/group/channel/parcel.h>

namespace sc::detail {

class SlotRing {
 public:
  /// `begin` and `end` count all bytes ever taken, so they never wrap.
  struct Slot {
    std::size_t offset;
    std::size_t nbyte;
    std::uint64_t begin;
    std::uint64_t end;
  };

  explicit SlotRing(std::size_t capacity) : capacity_(capacity) {}

  /// The slot that would come next. It changes nothing, so asking again gives the same slot.
  Slot next(std::size_t nbyte) const {
    nbyte = round_up(nbyte, line_bytes);
    const bool wraps = offset_ + nbyte > capacity_;
    return {wraps ? 0 : offset_, nbyte, taken_, taken_ + nbyte + (wraps ? capacity_ - offset_ : 0)};
  }
  bool is_free(const Slot& slot) const { return slot.end - freed_ <= capacity_; }
  /// Taking the same slot again does nothing.
  void take(const Slot& slot) {
    taken_ = slot.end;
    offset_ = slot.offset + slot.nbyte;
  }
  void free_before(std::uint64_t begin) { freed_ = begin; }
  void free_all() { freed_ = taken_; }
  /// Frees all, and starts again from the front, which is the likeliest to be in the cache.
  void rewind() {
    free_all();
    offset_ = 0;
  }

 private:
  std::size_t capacity_;
  std::size_t offset_ = 0;
  std::uint64_t taken_ = 0;
  std::uint64_t freed_ = 0;
};

}  // namespace sc::detail
