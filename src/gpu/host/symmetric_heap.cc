#include <gpu/host/symmetric_heap.h>

#include <algorithm>
#include <string>

#include <util/group/slices.h>

namespace sc::gpu::detail {

std::size_t SymmetricHeap::first_gap(std::size_t from, std::size_t nbyte) {
  const std::scoped_lock lock(mutex_);
  auto range = taken_.upper_bound(from);
  if (range != taken_.begin()) --range;
  for (; range != taken_.end() && range->first < from + nbyte; ++range)
    from = std::max(from, range->second);
  return from + nbyte <= nbyte_ ? from : nbyte_;
}

std::size_t SymmetricHeap::take(MessageGrp& grp, std::size_t nbyte) {
  constexpr std::size_t alignment = 256;
  grp.max(nbyte);
  const std::size_t length =
      sc::detail::round_up(std::clamp<std::size_t>(nbyte, 1, nbyte_ + 1), alignment);
  // Each round moves all ranks up to the furthest proposal, until one suits them all.
  for (std::size_t offset = 0;;) {
    const std::size_t proposal = first_gap(offset, length);
    std::size_t extremes[] = {proposal, ~proposal};
    grp.max(extremes, 2);
    offset = extremes[0];
    if (offset == nbyte_) {
      throw MemAllocFailed("the symmetric heap of " + std::to_string(nbyte_) +
                           " bytes has no room for " + std::to_string(nbyte) +
                           " more on every rank; raise \"heap\" in the input");
    }
    if (offset != ~extremes[1]) continue;
    const std::scoped_lock lock(mutex_);
    taken_[offset] = offset + length;
    return offset;
  }
}

void SymmetricHeap::give_back(std::size_t offset) {
  const std::scoped_lock lock(mutex_);
  taken_.erase(offset);
}

}  // namespace sc::gpu::detail
