// The sweep that moves the data of long messages on the device.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpu/portability.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {

using sc::detail::Region;

/// In each piece of a pass, the sources are folded from left to right into each sink.
struct Sweep {
  /// The sources, and then the sinks.
  Region* regions;
  std::size_t piece_bytes;
  /// Of all pieces together.
  std::size_t nbyte;
  std::int16_t nfrom;
  std::int16_t nto;
  /// The low bits of all addresses and pitches, or-ed together.
  std::uint32_t misalignment;
};

/// The threads that share a sweep.
struct Crew {
  unsigned index;
  unsigned count;
};

inline constexpr std::size_t widest_access = 16;

/// Elements at their natural alignment, which for a complex number is that of one part.
template <class T, int N>
struct Lanes {
  T lanes[N];
};
template <class T, int N>
struct alignas(widest_access) Pack : Lanes<T, N> {};

template <class Op, class Item>
__device__ void fold_into(Item& left, const Item& right) {
  for (std::size_t lane = 0; lane < std::extent_v<decltype(left.lanes)>; ++lane) {
    left.lanes[lane] = Op::apply(left.lanes[lane], right.lanes[lane]);
  }
}

/// Folds items `begin` to `end` of a piece. A thread has `Depth` loads in flight, which is what
/// fills the memory bus. It reads all its operands before it writes, so a sink may be a source.
template <class Op, class Item, int Depth>
__device__ void fold_items(const Sweep& sweep, Crew crew, std::size_t piece, std::size_t begin,
                           std::size_t end) {
  const int nfrom = std::is_void_v<Op> ? 1 : sweep.nfrom;
  const unsigned stride = Depth * crew.count;
  for (std::size_t first = begin + crew.index; first < end; first += stride) {
    const auto nleft = static_cast<unsigned>(sc::detail::least(end - first, stride));
    const auto items_of = [&](int index) {
      const Region& region = sweep.regions[index];
      return reinterpret_cast<Item*>(region.data + piece * region.pitch) + first;
    };
    const auto load = [&](int source, Item(&items)[Depth]) {
      const Item* const data = items_of(source);
      for (int d = 0; d < Depth; ++d) {
        const unsigned at = d * crew.count;
        items[d] = at < nleft ? data[at] : Item{};
      }
    };
    Item results[Depth];
    load(0, results);
    if constexpr (!std::is_void_v<Op>) {
      SCMSG_ROLLED_LOOP
      for (int source = 1; source < nfrom; ++source) {
        Item operands[Depth];
        load(source, operands);
        for (int d = 0; d < Depth; ++d) fold_into<Op>(results[d], operands[d]);
      }
    }
    SCMSG_ROLLED_LOOP
    for (int sink = 0; sink < sweep.nto; ++sink) {
      Item* const data = items_of(nfrom + sink);
      for (int d = 0; d < Depth; ++d) {
        if (const unsigned at = d * crew.count; at < nleft) data[at] = results[d];
      }
    }
  }
}

/// 16 bytes at a time where all addresses allow it. `Op` is void for a copy. Out of line, it has
/// all the registers to itself.
template <class Op, class T>
[[gnu::noinline]] __device__ void fold(const Sweep& sweep, Crew crew) {
  constexpr int nlane = widest_access / sizeof(T);
  std::size_t piece = 0;
  for (std::size_t left = sweep.nbyte; left > 0; ++piece) {
    const std::size_t nbyte = sc::detail::least(left, sweep.piece_bytes);
    const std::size_t npack = sweep.misalignment % widest_access == 0 ? nbyte / widest_access : 0;
    fold_items<Op, Pack<T, nlane>, (nlane > 4 ? 1 : 4)>(sweep, crew, piece, 0, npack);
    fold_items<Op, Lanes<T, 1>, (nlane > 1 ? 8 : 4)>(sweep, crew, piece, npack * nlane,
                                                     nbyte / sizeof(T));
    left -= nbyte;
  }
}

__device__ inline void copy(const Sweep& sweep, Crew crew) {
  const std::size_t bits = sweep.misalignment | sweep.nbyte | sweep.piece_bytes;
  if (bits % 8 == 0) return fold<void, std::uint64_t>(sweep, crew);
  bits % 4 == 0 ? fold<void, std::uint32_t>(sweep, crew) : fold<void, std::uint8_t>(sweep, crew);
}

}  // namespace sc::gpu::detail
