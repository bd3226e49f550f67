// Reduction operations, for MessageGrp::reduce.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <typeinfo>

#include <util/group/call.h>

namespace sc {

/// An operation on elements of a trivially copyable type. It must be associative and commute.
template <class T>
class GrpReduce {
 public:
  virtual ~GrpReduce() = default;

  /// Folds `data` into `target`, element by element. It sees the vector in pieces of any length.
  virtual void reduce(T* target, T* data, int n) = 0;

  /// The library's own kernel that does the same, if there is one.
  virtual Operation operation() const { return Operation::user; }
};

namespace detail {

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
