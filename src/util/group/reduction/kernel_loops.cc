// The loops of the built-in reductions. The build compiles this file once for each instruction
// set, and gives it SCMSG_KERNEL_TABLE, the table's name, and SCMSG_VECTOR_BYTES.
#include <cfloat>
#include <cstdint>
#include <type_traits>

#include <boost/preprocessor/stringize.hpp>

#include <util/group/reduction/kernels.h>
#include <util/group/reduction/operations.h>
#include <util/group/slices.h>

namespace sc::detail {
namespace {

constexpr std::size_t vector_bytes = SCMSG_VECTOR_BYTES;
/// The second result goes to memory that a peer holds, so its lines are claimed this far ahead.
constexpr std::size_t prefetch_bytes = 4096;

template <class T>
constexpr bool has_vectors = std::is_arithmetic_v<T> && !std::is_same_v<T, long double>;

/// Integers stay vectors even when alone, because a vector's lanes wrap and are never promoted.
template <class T, std::size_t Bytes,
          bool = has_vectors<T> && (Bytes > sizeof(T) || std::is_integral_v<T>)>
struct Lanes {
  using type = T;
};
template <class T, std::size_t Bytes>
struct Lanes<T, Bytes, true> {
  using type [[gnu::vector_size(Bytes)]] = T;
};

template <class V>
V load(const std::byte* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
void store(std::byte* to, V value) {
  if constexpr (std::is_same_v<V, Complex<long double>>) {
    store(to, value.real);
    store(to + sizeof value.real, value.imag);
  } else if constexpr (std::is_same_v<V, long double> && LDBL_MANT_DIG == 64) {
    constexpr std::size_t x87_bytes = 10;  // The rest is padding, which must agree between ranks.
    __builtin_memcpy(to, &value, x87_bytes);
    __builtin_memset(to + x87_bytes, 0, sizeof value - x87_bytes);
  } else {
    __builtin_memcpy(to, &value, sizeof value);
  }
}

/// Combines from offset `at` on, `Bytes` at a time, and what is left over in narrower vectors.
template <class Op, class T, std::size_t Bytes, bool Twice>
[[gnu::always_inline]] inline void sweep(const std::byte* left, const std::byte* right,
                                         std::byte* out, std::byte* also, std::size_t at,
                                         std::size_t nbyte) {
  using V = typename Lanes<T, Bytes>::type;
  for (; at + Bytes <= nbyte; at += Bytes) {
    if (Twice && Bytes == vector_bytes && at + prefetch_bytes < nbyte) {
      __builtin_prefetch(also + at + prefetch_bytes, 1);
    }
    const V result = Op::apply(load<V>(left + at), load<V>(right + at));
    store(out + at, result);
    if constexpr (Twice) store(also + at, result);
  }
  if constexpr (Bytes > sizeof(T)) {
    sweep<Op, T, (Bytes > 16 ? 16 : sizeof(T)), Twice>(left, right, out, also, at, nbyte);
  }
}

template <class Op, class T>
void combine(const std::byte* left, const std::byte* right, std::byte* out, std::byte* also,
             std::size_t nbyte, void*) {
  constexpr std::size_t bytes = has_vectors<T> ? vector_bytes : sizeof(T);
  if (also == nullptr) return sweep<Op, T, bytes, false>(left, right, out, also, 0, nbyte);
  for (std::size_t at = 0; at < nbyte && at < prefetch_bytes; at += line_bytes) {
    __builtin_prefetch(also + at, 1);
  }
  sweep<Op, T, bytes, true>(left, right, out, also, 0, nbyte);
}

struct TableBuilder {
  KernelTable table{BOOST_PP_STRINGIZE(SCMSG_KERNEL_TABLE), {}};

  template <class T>
  constexpr Combine& at(Operation operation) {
    return table.combine[static_cast<int>(element_of<T>())][static_cast<int>(operation)];
  }

  template <class T>
  constexpr void add_integer() {
    using Bits = std::make_unsigned_t<T>;
    at<T>(Operation::sum) = combine<IntegerSum, Bits>;
    at<T>(Operation::product) = combine<IntegerProduct, Bits>;
    at<T>(Operation::min) = combine<IntegerMin, T>;
    at<T>(Operation::max) = combine<IntegerMax, T>;
    at<T>(Operation::bit_and) = combine<BitAnd, std::uint8_t>;
    at<T>(Operation::bit_or) = combine<BitOr, std::uint8_t>;
    at<T>(Operation::bit_xor) = combine<BitXor, std::uint8_t>;
  }

  template <class T>
  constexpr void add_real() {
    at<T>(Operation::sum) = at<std::complex<T>>(Operation::sum) = combine<RealSum, T>;
    at<T>(Operation::product) = combine<RealProduct, T>;
    at<T>(Operation::min) = combine<RealMin, T>;
    at<T>(Operation::max) = combine<RealMax, T>;
    at<std::complex<T>>(Operation::product) = combine<ComplexProduct, Complex<T>>;
  }

  constexpr TableBuilder() {
    add_integer<std::int8_t>();
    add_integer<std::int16_t>();
    add_integer<std::int32_t>();
    add_integer<std::int64_t>();
    add_integer<std::uint8_t>();
    add_integer<std::uint16_t>();
    add_integer<std::uint32_t>();
    add_integer<std::uint64_t>();
    add_real<float>();
    add_real<double>();
    add_real<long double>();
    for (const Operation any : {Operation::sum, Operation::max, Operation::bit_or}) {
      at<bool>(any) = combine<BitOr, std::uint8_t>;
    }
    for (const Operation all : {Operation::product, Operation::min, Operation::bit_and}) {
      at<bool>(all) = combine<BitAnd, std::uint8_t>;
    }
    at<bool>(Operation::bit_xor) = combine<BitXor, std::uint8_t>;
  }
};

}  // namespace

constexpr KernelTable SCMSG_KERNEL_TABLE = TableBuilder().table;

}  // namespace sc::detail
