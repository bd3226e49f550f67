// Which of the host's operations, on which type of lane, combines a call's elements.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include <gpu/portability.h>
#include <util/group/reduction/operations.h>

namespace sc::gpu::detail {

/// Does sums and products in a type that neither overflows nor is promoted to one that does.
template <class Op>
struct Wrapping {
  template <class T>
  __device__ static T apply(T a, T b) {
    using Wide = std::conditional_t<(sizeof(T) > 4), std::uint64_t, std::uint32_t>;
    return static_cast<T>(Op::apply(Wide{a}, Wide{b}));
  }
};

/// Calls `visit(Op(), Lane())`. The operation must be one that `device_combines`.
template <class T, class Visit>
__device__ void visit_arithmetic(Operation operation, Visit visit) {
  using namespace sc::detail;
  if constexpr (std::is_integral_v<T>) {
    using Bits = std::make_unsigned_t<T>;
    if (operation == Operation::sum) return visit(Wrapping<IntegerSum>(), Bits());
    if (operation == Operation::product) return visit(Wrapping<IntegerProduct>(), Bits());
    if (operation == Operation::min) return visit(IntegerMin(), T());
    if (operation == Operation::max) return visit(IntegerMax(), T());
    if (operation == Operation::bit_and) return visit(BitAnd(), Bits());
    if (operation == Operation::bit_or) return visit(BitOr(), Bits());
    visit(BitXor(), Bits());
  } else if constexpr (std::is_floating_point_v<T>) {
    if (operation == Operation::sum) return visit(RealSum(), T());
    if (operation == Operation::product) return visit(RealProduct(), T());
    if (operation == Operation::min) return visit(RealMin(), T());
    visit(RealMax(), T());
  } else {
    if (operation == Operation::sum) return visit(RealSum(), typename T::value_type());
    visit(ComplexProduct(), Complex<typename T::value_type>());
  }
}

/// For a call in a user's kernel, which then holds no other type's code.
template <class T, Operation Op>
struct KnownArithmetic {
  template <class Visit>
  __device__ void operator()([[maybe_unused]] Visit visit) const {
    if constexpr (Op != Operation::none) visit_arithmetic<T>(Op, visit);
  }
};

/// For the library's kernels, which serve every type.
struct AnyArithmetic {
  Element element;
  Operation operation;

  template <class Visit>
  __device__ void operator()(Visit visit) const {
    if (element == Element::float64) return visit_arithmetic<double>(operation, visit);
    switch (element) {
      case Element::int8: return visit_arithmetic<std::int8_t>(operation, visit);
      case Element::int16: return visit_arithmetic<std::int16_t>(operation, visit);
      case Element::int32: return visit_arithmetic<std::int32_t>(operation, visit);
      case Element::int64: return visit_arithmetic<std::int64_t>(operation, visit);
      case Element::uint8: return visit_arithmetic<std::uint8_t>(operation, visit);
      case Element::uint16: return visit_arithmetic<std::uint16_t>(operation, visit);
      case Element::uint32: return visit_arithmetic<std::uint32_t>(operation, visit);
      case Element::uint64: return visit_arithmetic<std::uint64_t>(operation, visit);
      case Element::float32: return visit_arithmetic<float>(operation, visit);
      case Element::complex_float32: return visit_arithmetic<std::complex<float>>(operation, visit);
      case Element::complex_float64:
        return visit_arithmetic<std::complex<double>>(operation, visit);
      default: return;  // A barrier.
    }
  }
};

}  // namespace sc::gpu::detail
