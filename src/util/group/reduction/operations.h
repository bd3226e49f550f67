// What each built-in operation makes of two values. One definition serves scalars, vectors and
// kernels.
// Results do not depend on which operand is which NaN or which zero.
#pragma once

#include <util/group/call.h>

namespace sc::detail {

// NOLINTBEGIN(misc-redundant-expression): x != x is the test for NaN that also works on vectors.
// Everything is inlined, so that no copy compiled for a wider instruction set can be linked in.

template <class V>
[[gnu::always_inline]] constexpr V canonical_nan() {
  // A subtraction of zero spreads a scalar over a vector and changes no bit of it.
  return __builtin_nanf("") - V{};
}

template <class V>
[[gnu::always_inline]] constexpr V canonical(V value) {
  return value != value ? canonical_nan<V>() : value;
}

struct RealSum {
  template <class V>
  [[gnu::always_inline]] static constexpr V apply(V a, V b) {
    return canonical<V>(a + b);
  }
};

struct RealProduct {
  template <class V>
  [[gnu::always_inline]] static constexpr V apply(V a, V b) {
    return canonical<V>(a * b);
  }
};

/// NaN wins, and +0 is greater than -0: the sum of two zeros is -0 only if both are.
struct RealMax {
  template <class V>
  [[gnu::always_inline]] static constexpr V apply(V a, V b) {
    const V larger = a > b ? a : b;
    const V ordered = a == V{} && b == V{} ? a + b : larger;
    return a != a || b != b ? canonical_nan<V>() : ordered;
  }
};

struct RealMin {
  template <class V>
  [[gnu::always_inline]] static constexpr V apply(V a, V b) {
    return canonical<V>(-RealMax::apply<V>(-a, -b));
  }
};

// NOLINTEND(misc-redundant-expression)

template <class T>
struct Complex {
  T real;
  T imag;
};

/// A product that is rounded before it is added to anything, whatever the caller's compiler flags.
template <class T>
[[gnu::always_inline]] SCMSG_HOST_DEVICE inline T rounded_product(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == sizeof(float)) {
    return __fmul_rn(a, b);
  } else {
    return __dmul_rn(a, b);
  }
#else
#ifdef __clang__
#pragma clang fp contract(off)
#endif
  return a * b;
#endif
}

/// The schoolbook product, with no fused multiply-add and no rescue of infinities.
struct ComplexProduct {
  template <class T>
  [[gnu::always_inline]] SCMSG_HOST_DEVICE static Complex<T> apply(Complex<T> a, Complex<T> b) {
    return {canonical<T>(rounded_product(a.real, b.real) - rounded_product(a.imag, b.imag)),
            canonical<T>(rounded_product(a.real, b.imag) + rounded_product(a.imag, b.real))};
  }
};

#define SCMSG_INTEGER_OPERATION(Name, expression)               \
  struct Name {                                                 \
    template <class V>                                          \
    [[gnu::always_inline]] static constexpr V apply(V a, V b) { \
      return expression;                                        \
    }                                                           \
  }
SCMSG_INTEGER_OPERATION(IntegerSum, (a + b));
SCMSG_INTEGER_OPERATION(IntegerProduct, (a * b));
SCMSG_INTEGER_OPERATION(IntegerMin, (a < b ? a : b));
SCMSG_INTEGER_OPERATION(IntegerMax, (a > b ? a : b));
SCMSG_INTEGER_OPERATION(BitAnd, (a & b));
SCMSG_INTEGER_OPERATION(BitOr, (a | b));
SCMSG_INTEGER_OPERATION(BitXor, (a ^ b));
#undef SCMSG_INTEGER_OPERATION

}  // namespace sc::detail
