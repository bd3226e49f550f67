// Hands out ranges at offsets on which all ranks agree.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include <util/group/message.h>

namespace sc::gpu::detail {

class SymmetricHeap {
 public:
  explicit SymmetricHeap(std::size_t nbyte) : nbyte_(nbyte) {}

  /// Collective. Takes the first range that is free on every rank, so ranks may give theirs back at
  /// different times. Throws MemAllocFailed on all ranks if there is none.
  std::size_t take(MessageGrp& grp, std::size_t nbyte);
  void give_back(std::size_t offset);

 private:
  /// `nbyte_` if there is none.
  std::size_t first_gap(std::size_t from, std::size_t nbyte);

  std::size_t nbyte_;
  std::mutex mutex_;
  /// The end of each range, by its start.
  std::map<std::size_t, std::size_t> taken_;
};

}  // namespace sc::gpu::detail
