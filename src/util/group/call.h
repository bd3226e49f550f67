// A collective call with its types erased: what the templates of MessageGrp hand to a component.
#pragma once

#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

/// Marks what kernels call too, where it cannot be constexpr.
#if defined(__CUDACC__) || defined(__HIP__)
#define SCMSG_HOST_DEVICE __attribute__((host)) __attribute__((device))
#else
#define SCMSG_HOST_DEVICE
#endif

namespace sc {

/// A number of elements. Signed, so that a negative count is caught rather than wrapped.
using Count = std::int64_t;

enum class Collective : std::uint8_t {
  barrier,
  broadcast,
  reduce,
  allreduce,
  scan,
  /// Rank `r` gets ranks 0 to `r - 1` combined; the output of rank 0 is never written.
  exclusive_scan,
  gather,
  scatter,
  allgather,
  reduce_scatter,
  alltoall
};
inline constexpr int ncollective = static_cast<int>(Collective::alltoall) + 1;

enum class Operation : std::uint8_t {
  none,
  sum,
  product,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  user
};
inline constexpr int noperation = static_cast<int>(Operation::user) + 1;

/// What an element is, by representation. `opaque` is any other trivially copyable type.
enum class Element : std::uint8_t {
  opaque,
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  long_double,
  complex_float32,
  complex_float64,
  complex_long_double
};
inline constexpr int nelement = static_cast<int>(Element::complex_long_double) + 1;

template <class T>
constexpr Element element_of() {
  constexpr auto after = [](Element first, int steps) {
    return static_cast<Element>(static_cast<int>(first) + steps);
  };
  if constexpr (std::is_same_v<T, bool>) {
    return Element::boolean;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
    return after(std::is_signed_v<T> ? Element::int8 : Element::uint8,
                 sizeof(T) == 8 ? 3 : sizeof(T) / 2);
  } else {
    if (std::is_same_v<T, float>) return Element::float32;
    if (std::is_same_v<T, double>) return Element::float64;
    if (std::is_same_v<T, long double>) return Element::long_double;
    if (std::is_same_v<T, std::complex<float>>) return Element::complex_float32;
    if (std::is_same_v<T, std::complex<double>>) return Element::complex_float64;
    if (std::is_same_v<T, std::complex<long double>>) return Element::complex_long_double;
    return Element::opaque;
  }
}

/// Writes `left` combined with `right`, element by element, to `out` and, unless it is null, to
/// `also`. Either result may be the very same memory as an operand. No alignment is promised.
using Combine = void (*)(const std::byte* left, const std::byte* right, std::byte* out,
                         std::byte* also, std::size_t nbyte, void* context);

/// Proofs and tables of all size classes end here, at 1 TiB.
inline constexpr int largest_size_class = 40;

/// The bytes of one rank's part, within a buffer.
struct Extent {
  std::size_t offset;
  std::size_t nbyte;
};

/// The buffers of a call whose parts differ in length.
struct UnevenParts {
  /// For the input, then for the output: an extent for each rank, empty if that part is not there.
  const Extent* extents[2];
  /// Where each buffer's last part ends.
  std::size_t ends[2];
  std::size_t longest;
  /// A hash of the counts, if all ranks know them all.
  std::uint64_t digest;
  bool in_place;
};

struct Call {
  Collective collective = Collective::barrier;
  Element element = Element::opaque;
  Operation operation = Operation::none;
  int root = 0;
  /// Elements in the vector or, where the collective is `per_rank`, in one rank's part. With
  /// `uneven` parts it is their mean, rounded up, or 0 if not every rank knows them all.
  Count count = 0;
  std::size_t element_size = 1;
  const void* input = nullptr;
  void* output = nullptr;
  /// Set for Operation::user only.
  Combine combine = nullptr;
  void* context = nullptr;
  /// If not, operands must be combined in rank order.
  bool commutes = true;
  const UnevenParts* uneven = nullptr;

  constexpr std::size_t nbyte() const { return static_cast<std::size_t>(count) * element_size; }
  /// The least `c` with `nbyte() <= 2^c`.
  SCMSG_HOST_DEVICE int size_class() const {
    const std::size_t last = nbyte() - (nbyte() > 0);
#ifdef __CUDA_ARCH__
    return 64 - __clzll(static_cast<long long>(last));  // nvcc silently makes 0 of std::bit_width.
#else
    return static_cast<int>(std::bit_width(last));
#endif
  }
};

template <class T>
constexpr Call make_call(Collective collective, Operation operation, const T* in, Count n, T* out,
                         int root = 0) {
  return {collective, element_of<T>(), operation, root, n, sizeof(T), in, out};
}

/// How much of the data a rank's input or output buffer holds.
enum class Holds : std::uint8_t { all, all_at_root, own_part };

struct CollectiveTraits {
  const char* name;
  bool rooted;
  bool combines;
  /// Block `r` is rank `r`'s part. Otherwise the blocks are any even cut of one vector.
  bool per_rank;
  Holds input;
  Holds output;
};

inline constexpr CollectiveTraits collective_traits[ncollective] = {
    {"barrier", false, true, false, Holds::all, Holds::all},
    {"broadcast", true, false, false, Holds::all_at_root, Holds::all},
    {"reduce", true, true, false, Holds::all, Holds::all_at_root},
    {"allreduce", false, true, false, Holds::all, Holds::all},
    {"scan", false, true, false, Holds::all, Holds::all},
    {"exclusive_scan", false, true, false, Holds::all, Holds::all},
    {"gather", true, false, true, Holds::own_part, Holds::all_at_root},
    {"scatter", true, false, true, Holds::all_at_root, Holds::own_part},
    {"allgather", false, false, true, Holds::own_part, Holds::all},
    {"reduce_scatter", false, true, true, Holds::all, Holds::own_part},
    {"alltoall", false, false, true, Holds::all, Holds::all}};

constexpr const CollectiveTraits& traits(Collective collective) {
  return collective_traits[static_cast<int>(collective)];
}

/// The bytes of a rank's input or output, whichever `holds` describes.
constexpr std::size_t bytes_held(const Call& call, Holds holds, int me, int nproc) {
  if (holds == Holds::all_at_root && me != call.root) return 0;
  return call.nbyte() * (traits(call.collective).per_rank && holds != Holds::own_part ? nproc : 1);
}

/// Whether a block of this rank's input is the same memory as that block of its output.
SCMSG_HOST_DEVICE inline bool is_in_place(const Call& call, const CollectiveTraits& shape, int me) {
  const std::size_t before_own = shape.per_rank ? me * call.nbyte() : 0;
  return reinterpret_cast<std::uintptr_t>(call.input) +
             (shape.input == Holds::own_part ? 0 : before_own) ==
         reinterpret_cast<std::uintptr_t>(call.output) +
             (shape.output == Holds::own_part ? 0 : before_own);
}

}  // namespace sc
