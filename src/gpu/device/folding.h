// The sweep that moves all data on the device. A whole block makes each call.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpu/strategy.h>
#include <util/group/reduction/operations.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {

using sc::detail::Region;

/// One piece of a pass: `nbyte` bytes of each of `from`, folded from left to right into each of
/// `to`.
struct Sweep {
  const Region* from;
  int nfrom;
  const Region* to;
  int nto;
  std::size_t piece;
  std::size_t nbyte;

  __device__ std::byte* at(const Region& region) const {
    return region.data + piece * region.pitch;
  }
  __device__ bool is_aligned_to(std::size_t alignment) const {
    std::uintptr_t bits = 0;
    for (int i = 0; i < nfrom; ++i) bits |= reinterpret_cast<std::uintptr_t>(at(from[i]));
    for (int i = 0; i < nto; ++i) bits |= reinterpret_cast<std::uintptr_t>(at(to[i]));
    return bits % alignment == 0;
  }
};

inline constexpr std::size_t widest_access = 16;

template <class T, int N>
struct alignas(N > 1 || sizeof(T) == widest_access ? widest_access : alignof(T)) Pack {
  T lanes[N];
};
/// An element at its natural alignment, which for a complex number is that of one part.
template <class T>
struct Single {
  T lanes[1];
};

/// Folds items `begin` to `end`. A thread has `Depth` loads in flight, which is what fills the
/// memory bus; it reads all its operands before it writes, so a sink may be a source.
template <class Op, class Item, int Depth>
__device__ void fold_items(const Sweep& sweep, std::size_t begin, std::size_t end) {
  constexpr int nlane = sizeof(Item) / sizeof(Item::lanes[0]);
  const std::size_t nthread = ByBlock::count();
  for (std::size_t first = begin + ByBlock::index(); first < end; first += Depth * nthread) {
    const auto load = [&](int source, Item(&items)[Depth]) {
      const Item* const data = reinterpret_cast<const Item*>(sweep.at(sweep.from[source]));
      for (int d = 0; d < Depth; ++d)
        items[d] = first + d * nthread < end ? data[first + d * nthread] : Item{};
    };
    Item results[Depth];
    load(0, results);
    if constexpr (!std::is_void_v<Op>) {
      for (int source = 1; source < sweep.nfrom; ++source) {
        Item operands[Depth];
        load(source, operands);
        for (int d = 0; d < Depth; ++d) {
          for (int lane = 0; lane < nlane; ++lane) {
            results[d].lanes[lane] = Op::apply(results[d].lanes[lane], operands[d].lanes[lane]);
          }
        }
      }
    }
    for (int sink = 0; sink < sweep.nto; ++sink) {
      Item* const data = reinterpret_cast<Item*>(sweep.at(sweep.to[sink]));
      for (int d = 0; d < Depth; ++d) {
        if (first + d * nthread < end) data[first + d * nthread] = results[d];
      }
    }
  }
}

/// 16 bytes at a time where all addresses allow it. `Op` is void for a copy.
template <class Op, class T>
__device__ void fold_as(const Sweep& sweep) {
  constexpr int nlane = widest_access / sizeof(T);
  const std::size_t npack = sweep.is_aligned_to(widest_access) ? sweep.nbyte / widest_access : 0;
  fold_items<Op, Pack<T, nlane>, (nlane > 4 ? 1 : 4)>(sweep, 0, npack);
  fold_items<Op, Single<T>, 2>(sweep, npack * nlane, sweep.nbyte / sizeof(T));
}

__device__ inline void copy(const Sweep& sweep) {
  const bool in_words = sweep.nbyte % 4 == 0 && sweep.is_aligned_to(4);
  in_words ? fold_as<void, std::uint32_t>(sweep) : fold_as<void, std::uint8_t>(sweep);
}

/// Does sums and products in a type that neither overflows nor is promoted to one that does.
template <class Op>
struct Wrapping {
  template <class T>
  __device__ static T apply(T a, T b) {
    using Wide = std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>;
    return static_cast<T>(Op::apply(Wide{a}, Wide{b}));
  }
};

/// Folds elements of type T. The operation must be one that `device_serves`.
template <class T>
__device__ void fold(const Sweep& sweep, Operation operation) {
  using namespace sc::detail;
  if constexpr (std::is_integral_v<T>) {
    using Bits = std::make_unsigned_t<T>;
    if (operation == Operation::sum) fold_as<Wrapping<IntegerSum>, Bits>(sweep);
    if (operation == Operation::product) fold_as<Wrapping<IntegerProduct>, Bits>(sweep);
    if (operation == Operation::min) fold_as<IntegerMin, T>(sweep);
    if (operation == Operation::max) fold_as<IntegerMax, T>(sweep);
    if (operation == Operation::bit_and) fold_as<BitAnd, Bits>(sweep);
    if (operation == Operation::bit_or) fold_as<BitOr, Bits>(sweep);
    if (operation == Operation::bit_xor) fold_as<BitXor, Bits>(sweep);
  } else if constexpr (std::is_floating_point_v<T>) {
    if (operation == Operation::sum) fold_as<RealSum, T>(sweep);
    if (operation == Operation::product) fold_as<RealProduct, T>(sweep);
    if (operation == Operation::min) fold_as<RealMin, T>(sweep);
    if (operation == Operation::max) fold_as<RealMax, T>(sweep);
  } else {
    if (operation == Operation::sum) fold_as<RealSum, typename T::value_type>(sweep);
    if (operation == Operation::product)
      fold_as<ComplexProduct, Complex<typename T::value_type>>(sweep);
  }
}

}  // namespace sc::gpu::detail
