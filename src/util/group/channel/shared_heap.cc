#include <util/group/channel/shared_heap.h>

#include <atomic>

namespace sc::detail {
namespace {

std::atomic_ref<int> ndropped(const SharedSegment& segment) {
  return std::atomic_ref(*reinterpret_cast<int*>(segment.data()));
}

}  // namespace

std::shared_ptr<void> SharedHeap::add(const std::shared_ptr<SharedSegment>& segment, int nowner,
                                      std::size_t offset, std::size_t nbyte) {
  by_address_[segment->data()] = {segment, nadded_, nowner};
  by_number_[nadded_++] = segment->data();
  return {segment->data() + offset, [segment, offset, nbyte](void*) {
            segment->discard(offset, nbyte);
            ndropped(*segment).fetch_add(1, std::memory_order_release);
          }};
}

void SharedHeap::reclaim() {
  std::erase_if(by_address_, [this](const auto& item) {
    const Entry& entry = item.second;
    if (ndropped(*entry.segment).load(std::memory_order_acquire) < entry.nowner) return false;
    by_number_.erase(entry.number);
    return true;
  });
}

}  // namespace sc::detail
