// Reduction operations, for MessageGrp::reduce.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <typeinfo>
#include <utility>

#include <util/group/call.h>

namespace sc {

/// An operation on elements of a trivially copyable type. It must be associative.
template <class T>
class GrpReduce {
 public:
  virtual ~GrpReduce() = default;

  /// Folds `data`, the right operand, into `target`, element by element. It sees the vector in
  /// pieces of any length.
  virtual void reduce(T* target, T* data, int n) = 0;

  /// The library's own kernel that does the same, if there is one.
  virtual Operation operation() const { return Operation::user; }
  /// If not, the ranks' values are combined in rank order.
  virtual bool commutes() const { return true; }
};

/// A value and where it was found, such as a rank or an index, for `min` and `max`.
template <class T>
struct Located {
  T value;
  Count location;
};

template <class Function>
struct NonCommutative {
  Function function;
};

/// Declares that a function's operands must not change places, so that a reduction with it combines
/// the ranks' values in rank order.
template <class Function>
NonCommutative<Function> non_commutative(Function function) {
  return {std::move(function)};
}

namespace detail {

template <class Op>
inline constexpr bool is_non_commutative = false;
template <class Function>
inline constexpr bool is_non_commutative<NonCommutative<Function>> = true;

template <class Op, class T>
concept IsGrpReduce = std::is_base_of_v<GrpReduce<T>, std::remove_cvref_t<Op>>;
template <class Op, class T>
concept Reduces = IsGrpReduce<Op, T> || is_non_commutative<std::remove_cvref_t<Op>> ||
                  std::is_invocable_r_v<T, Op&, const T&, const T&>;

/// Chooses between two located values as RealMin or RealMax does between their values.
template <bool Greatest>
struct Extreme {
  template <class T>
  static bool beats(T a, T b) {
    if constexpr (std::is_floating_point_v<T>) {
      if (std::isnan(a) || std::isnan(b)) return !std::isnan(b);
      if (a == b) return std::signbit(a) != Greatest && std::signbit(b) == Greatest;
    }
    return Greatest ? a > b : a < b;
  }
  template <class T>
  Located<T> operator()(const Located<T>& a, const Located<T>& b) const {
    return beats(a.value, b.value) || (!beats(b.value, a.value) && a.location <= b.location) ? a
                                                                                             : b;
  }
};

/// Adapts a function of two elements, given as `context`, to Combine.
template <class T, class Function>
void combine_by_function(const std::byte* left, const std::byte* right, std::byte* out,
                         std::byte* also, std::size_t nbyte, void* context) {
  const auto load = [](const std::byte* from) {
    std::array<std::byte, sizeof(T)> bytes;
    std::memcpy(bytes.data(), from, sizeof(T));
    return std::bit_cast<T>(bytes);
  };
  for (std::size_t at = 0; at < nbyte; at += sizeof(T)) {
    const T a = load(left + at);
    const T b = load(right + at);
    const T result = static_cast<T>((*static_cast<Function*>(context))(a, b));
    std::memcpy(out + at, &result, sizeof(T));
  }
  if (also != nullptr && also != out) std::memcpy(also, out, nbyte);
}

/// Adapts a GrpReduce, given as `context`, to Combine. It works on aligned copies, since the
/// operands may be unaligned, or staged for other readers too.
template <class T>
void combine_by_reduce(const std::byte* left, const std::byte* right, std::byte* out,
                       std::byte* also, std::size_t nbyte, void* context) {
  constexpr std::size_t tile_bytes = std::max<std::size_t>(4096 / sizeof(T), 1) * sizeof(T);
  alignas(T) std::byte target[tile_bytes];
  alignas(T) std::byte data[tile_bytes];
  for (std::size_t at = 0; at < nbyte; at += tile_bytes) {
    const std::size_t length = std::min(tile_bytes, nbyte - at);
    std::memcpy(target, left + at, length);
    std::memcpy(data, right + at, length);
    static_cast<GrpReduce<T>*>(context)->reduce(reinterpret_cast<T*>(target),
                                                reinterpret_cast<T*>(data),
                                                static_cast<int>(length / sizeof(T)));
    std::memcpy(out + at, target, length);
    if (also != nullptr) std::memcpy(also + at, target, length);
  }
}

/// `call`, with `op` as its operation.
template <class T, class Op>
Call combined_by(Op& op, Call call) {
  if constexpr (IsGrpReduce<Op, T>) {
    GrpReduce<T>& base = op;
    call.operation = base.operation();
    call.combine = combine_by_reduce<T>;
    call.context = &base;
    call.commutes = base.commutes();
  } else if constexpr (is_non_commutative<std::remove_const_t<Op>>) {
    call = combined_by<T>(op.function, call);
    call.commutes = false;
  } else {
    call.operation = Operation::user;
    call.combine = combine_by_function<T, Op>;
    call.context = const_cast<void*>(static_cast<const void*>(&op));
  }
  return call;
}

/// The library's kernel for an operation; throws ProgrammingError if the element has none.
Combine builtin_kernel(Element element, Operation operation);

template <class T, Operation Builtin>
class BuiltinReduce : public GrpReduce<T> {
 public:
  void reduce(T* target, T* data, int n) override {
    if constexpr (element_of<T>() != Element::opaque) {
      auto* bytes = reinterpret_cast<std::byte*>(target);
      builtin_kernel(element_of<T>(), Builtin)(bytes, reinterpret_cast<std::byte*>(data), bytes,
                                               nullptr, n * sizeof(T), nullptr);
    } else {
      std::transform(target, target + n, data, target, by_operators);
    }
  }

 private:
  static T by_operators(const T& a, const T& b) {
    if constexpr (Builtin == Operation::sum) return a + b;
    if constexpr (Builtin == Operation::product) return a * b;
    if constexpr (Builtin == Operation::min) return b < a ? b : a;
    if constexpr (Builtin == Operation::max) return a < b ? b : a;
    if constexpr (Builtin == Operation::bit_and) return a & b;
    if constexpr (Builtin == Operation::bit_or) return a | b;
    if constexpr (Builtin == Operation::bit_xor) return a ^ b;
  }
};

}  // namespace detail

// Numbers use the library's kernels, and any other type its own operators.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class's name.
#define SCMSG_BUILTIN_REDUCE(Name, builtin)                                                      \
  template <class T>                                                                             \
  class Name : public detail::BuiltinReduce<T, Operation::builtin> {                             \
   public:                                                                                       \
    Operation operation() const override {                                                       \
      const bool as_built = element_of<T>() != Element::opaque && typeid(*this) == typeid(Name); \
      return as_built ? Operation::builtin : Operation::user;                                    \
    }                                                                                            \
  }
SCMSG_BUILTIN_REDUCE(GrpSumReduce, sum);
SCMSG_BUILTIN_REDUCE(GrpProductReduce, product);
SCMSG_BUILTIN_REDUCE(GrpMinReduce, min);
SCMSG_BUILTIN_REDUCE(GrpMaxReduce, max);
SCMSG_BUILTIN_REDUCE(GrpArithmeticAndReduce, bit_and);
SCMSG_BUILTIN_REDUCE(GrpArithmeticOrReduce, bit_or);
SCMSG_BUILTIN_REDUCE(GrpArithmeticXOrReduce, bit_xor);
#undef SCMSG_BUILTIN_REDUCE
// NOLINTEND(bugprone-macro-parentheses)

/// Of two elements, keeps the second if `Yields()(first, second)`: std::less gives the greatest.
template <class T, class Yields>
class GrpCompareReduce : public GrpReduce<T> {
 public:
  void reduce(T* target, T* data, int n) override {
    std::transform(target, target + n, data, target,
                   [](const T& a, const T& b) { return std::max(a, b, Yields()); });
  }
};

template <class T>
class GrpFunctionReduce : public GrpReduce<T> {
 public:
  using Function = void (*)(T* target, T* data, int n);
  GrpFunctionReduce(Function function) : function_(function) {}
  void reduce(T* target, T* data, int n) override { function_(target, data, n); }

 private:
  Function function_;
};

}  // namespace sc
