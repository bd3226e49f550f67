#include <util/group/channel/shared_heap.h>

#include <atomic>

namespace sc::detail {
namespace {

std::atomic_ref<int> ndropped(const SharedSegment& segment) {
  return std::atomic_ref(*reinterpret_cast<int*>(segment.data()));
}

}  // namespace

Allocation SharedHeap::add(const std::shared_ptr<SharedSegment>& segment, int nowner,
                           std::size_t offset, std::size_t nbyte) {
  const auto drop = [segment, offset, nbyte](void*) {
    segment->discard(offset, nbyte);
    ndropped(*segment).fetch_add(1, std::memory_order_release);
  };
  const auto dropped_by_all = [segment, nowner] {
    return ndropped(*segment).load(std::memory_order_acquire) == nowner;
  };
  by_address_[segment->data()] = {segment, nadded_, dropped_by_all};
  by_number_[nadded_++] = segment->data();
  return {{segment->data() + offset, drop}, dropped_by_all};
}

void SharedHeap::reclaim() {
  std::erase_if(by_address_, [this](const auto& item) {
    const Entry& entry = item.second;
    if (!entry.dropped_by_all()) return false;
    by_number_.erase(entry.number);
    return true;
  });
}

}  // namespace sc::detail
