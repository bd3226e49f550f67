// The one sweep that moves all data: any number of operands in, any number of copies out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include <util/group/call.h>
#include <util/group/channel/parcel.h>
#include <util/group/reduction/kernels.h>

namespace sc::detail {

/// The largest element of a reduction.
inline constexpr std::size_t most_element_bytes = 16 << 10;

class Folder {
 public:
  void select(const Call& call) {
    combine_ = call.operation == Operation::user ? call.combine
                                                 : kernels_.find(call.element, call.operation);
    context_ = call.context;
    element_size_ = call.element_size;
  }

  /// Folds `from`, left to right, into each of `to`. Any of `to` may be one of `from`.
  [[gnu::always_inline]] void fold(std::span<const Region> from, std::span<const Region> to,
                                   std::size_t nbyte, std::size_t piece) {
    for (std::size_t i = 0; nbyte > 0; ++i) {
      const std::size_t length = std::min(piece, nbyte);
      nbyte -= length;
      if (from.size() == 1) {
        for (const Region& sink : to) copy(at(sink, i), at(from[0], i), length);
      } else if (from.size() == 2 && to.size() <= 2) {
        combine_(at(from[0], i), at(from[1], i), at(to[0], i),
                 to.size() == 2 ? at(to[1], i) : nullptr, length, context_);
      } else {
        fold_in_tiles(from, to, i, length);
      }
    }
  }

 private:
  static std::byte* at(const Region& region, std::size_t piece) {
    return region.data + piece * region.pitch;
  }
  static void copy(std::byte* to, const std::byte* from, std::size_t nbyte) {
    if (to != from) std::memcpy(to, from, nbyte);
  }
  /// Keeps partial results in a tile that stays in the first-level cache.
  void fold_in_tiles(std::span<const Region> from, std::span<const Region> to, std::size_t piece,
                     std::size_t nbyte);

  const KernelTable& kernels_ = *runnable_kernels().front();
  Combine combine_ = nullptr;
  void* context_ = nullptr;
  std::size_t element_size_ = 1;
  RawMemory tile_{most_element_bytes};
};

}  // namespace sc::detail
