// The collective calls, written once for MessageGrp and for its non-blocking face.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include <util/group/call.h>
#include <util/group/parts.h>
#include <util/group/reduce.h>

namespace sc::detail {

template <class T>
concept Ordered = std::is_arithmetic_v<T> && element_of<T>() != Element::opaque;
template <class T>
concept Number = !std::is_const_v<T> && element_of<T>() != Element::opaque;
template <class T>
concept Plain = std::is_trivially_copyable_v<T>;
/// A contiguous range. A built-in array is not one, so that `sum(array, 3)` means three elements.
template <class R>
concept Values = requires(R range) {
  requires Plain<std::remove_pointer_t<decltype(range.data())>>;
  range.size();
};
template <class R>
using ValueOf = std::remove_pointer_t<decltype(std::declval<R&>().data())>;
/// Not deduced, so that callers may pass a literal 0.
template <class T>
using Optional = std::type_identity_t<T>*;

inline Count count_of(const auto& range) { return static_cast<Count>(range.size()); }

/// `Self` supplies `Result submit(call)` and `submit(call, division)`. If `Result` is not void, a
/// call outlasts its arguments, and `submit` takes an owner for the operation too.
template <class Self, class Result>
class Collectives {
 public:
  /// As the `target` of a reduction: every rank gets the result.
  static constexpr int AllRanks = -1;

  /// Ends once every rank has called it.
  Result sync() { return self().submit(Call{}); }

  template <Plain T>
  Result bcast(T* data, Count n, int from = 0) {
    return self().submit(moving(Collective::broadcast, data, n, data, from));
  }
  Result raw_bcast(void* data, Count nbyte, int from = 0) {
    return bcast(static_cast<std::byte*>(data), nbyte, from);
  }

  // Reductions work in place. With a `target`, only that rank's data changes. They need no scratch.
  template <Number T>
  Result sum(T* data, Count n, Optional<T> = nullptr, int target = AllRanks) {
    return self().submit(reduction(Operation::sum, data, n, target));
  }
  /// NaN wins, and -0 is less than +0.
  template <Ordered T>
  Result min(T* data, Count n, Optional<T> = nullptr, int target = AllRanks) {
    return self().submit(reduction(Operation::min, data, n, target));
  }
  template <Ordered T>
  Result max(T* data, Count n, Optional<T> = nullptr, int target = AllRanks) {
    return self().submit(reduction(Operation::max, data, n, target));
  }
  /// The same order. Of equal values, or of NaNs, the lowest location wins.
  template <Ordered T>
  Result min(Located<T>* data, Count n, Optional<Located<T>> = nullptr, int target = AllRanks) {
    return reduce(data, n, Extreme<false>(), nullptr, target);
  }
  template <Ordered T>
  Result max(Located<T>* data, Count n, Optional<Located<T>> = nullptr, int target = AllRanks) {
    return reduce(data, n, Extreme<true>(), nullptr, target);
  }

  // An `op` is a GrpReduce<T>, or a function that makes one T of two; see <util/group/reduce.h>.
  template <Plain T, Reduces<T> Op>
  Result reduce(T* data, Count n, Op&& op, Optional<T> = nullptr, int target = AllRanks) {
    return submit_with<T>(std::forward<Op>(op), reduction(Operation::user, data, n, target));
  }
  /// Rank `r` gets the values of ranks 0 to `r`, combined in that order.
  template <Plain T, Reduces<T> Op>
  Result scan(T* data, Count n, Op&& op) {
    return submit_with<T>(std::forward<Op>(op), moving(Collective::scan, data, n, data));
  }
  /// Rank `r` gets those of ranks 0 to `r` - 1. Rank 0's data stays as it was.
  template <Plain T, Reduces<T> Op>
  Result exclusive_scan(T* data, Count n, Op&& op) {
    return submit_with<T>(std::forward<Op>(op), moving(Collective::exclusive_scan, data, n, data));
  }

  // In these, `n` elements go to or come from each rank. A part may be the caller's own place in
  // the whole, and `in` may be `out` in alltoall; any other overlap is an error.
  template <Plain T>
  Result allgather(const T* part, Count n, T* whole) {
    return self().submit(moving(Collective::allgather, part, n, whole));
  }
  /// Only the root needs a `whole`.
  template <Plain T>
  Result gather(const T* part, Count n, Optional<T> whole, int root) {
    return self().submit(moving(Collective::gather, part, n, whole, root));
  }
  template <Plain T>
  Result scatter(Optional<const T> whole, Count n, T* part, int root) {
    return self().submit(moving(Collective::scatter, whole, n, part, root));
  }
  template <Plain T>
  Result alltoall(const T* in, Count n, T* out) {
    return self().submit(moving(Collective::alltoall, in, n, out));
  }
  /// Rank `r` gets part `r` of the sum of all ranks' `in`.
  template <Number T>
  Result sum_scatter(const T* in, Count n, T* out) {
    return self().submit(make_call(Collective::reduce_scatter, Operation::sum, in, n, out));
  }
  template <Plain T, Reduces<T> Op>
  Result reduce_scatter(const T* in, Count n, T* out, Op&& op) {
    return submit_with<T>(std::forward<Op>(op), moving(Collective::reduce_scatter, in, n, out));
  }

  // The same, with a count for each rank. All ranks give the same counts to `allgatherv` and to the
  // reductions; only the root's `parts` are read in `gatherv` and `scatterv`.
  template <Plain T>
  Result allgatherv(Optional<const T> part, T* whole, const Parts& parts) {
    return self().submit(moving(Collective::allgather, part, 0, whole), Division{nullptr, &parts});
  }
  template <Plain T>
  Result gatherv(const T* part, Count n, Optional<T> whole, const Parts& parts, int root) {
    return self().submit(moving(Collective::gather, part, n, whole, root),
                         Division{nullptr, &parts});
  }
  template <Plain T>
  Result scatterv(Optional<const T> whole, const Parts& parts, T* part, Count n, int root) {
    return self().submit(moving(Collective::scatter, whole, n, part, root),
                         Division{&parts, nullptr});
  }
  template <Plain T>
  Result alltoallv(const T* in, const Parts& sent, T* out, const Parts& received) {
    return self().submit(moving(Collective::alltoall, in, 0, out), Division{&sent, &received});
  }
  template <Number T>
  Result sum_scatterv(const T* in, const Parts& parts, Optional<T> out) {
    return self().submit(make_call(Collective::reduce_scatter, Operation::sum, in, 0, out),
                         Division{&parts, nullptr});
  }
  template <Plain T, Reduces<T> Op>
  Result reduce_scatterv(const T* in, const Parts& parts, Optional<T> out, Op&& op) {
    return submit_with<T>(std::forward<Op>(op), moving(Collective::reduce_scatter, in, 0, out),
                          Division{&parts, nullptr});
  }

  /// The SC Toolkit's `allgatherv`. There is a length for each rank, and they are in bytes.
  Result collect(const double* part, const int* lengths, double* whole) {
    return raw_collect(part, lengths, whole);
  }
  Result raw_collect(const void* part, const int* lengths, void* whole,
                     [[maybe_unused]] int bytes_per_datum = 1) {
    return allgatherv(static_cast<const std::byte*>(part), static_cast<std::byte*>(whole),
                      Counts(lengths, self().n()));
  }

  // clang-format off
  // One value.
  template <Number T> Result bcast(T& value, int from = 0) { return bcast(&value, 1, from); }
  template <Number T> Result sum(T& value) { return sum(&value, 1); }
  template <Ordered T> Result min(T& value) { return min(&value, 1); }
  template <Ordered T> Result max(T& value) { return max(&value, 1); }
  template <Ordered T> Result min(Located<T>& value) { return min(&value, 1); }
  template <Ordered T> Result max(Located<T>& value) { return max(&value, 1); }

  // A whole contiguous range, such as a std::vector, a std::span or a SharedBuffer.
  Result bcast(Values auto&& r, int from = 0) { return bcast(r.data(), count_of(r), from); }
  Result sum(Values auto&& r, int target = AllRanks) { return sum(r.data(), count_of(r), {}, target); }
  Result min(Values auto&& r, int target = AllRanks) { return min(r.data(), count_of(r), {}, target); }
  Result max(Values auto&& r, int target = AllRanks) { return max(r.data(), count_of(r), {}, target); }
  // clang-format on
  /// A function is applied to a range's elements, never to a std::array as a whole.
  template <Plain T, class Op>
    requires(IsGrpReduce<Op, T> || (!Values<T> && Reduces<Op, T>))
  Result reduce(T& value, Op&& op) {
    return reduce(&value, 1, std::forward<Op>(op));
  }
  template <Values R, Reduces<ValueOf<R>> Op>
  Result reduce(R&& r, Op&& op, int target = AllRanks) {
    return reduce(r.data(), count_of(r), std::forward<Op>(op), {}, target);
  }

 private:
  friend Self;
  Collectives() = default;
  Self& self() { return static_cast<Self&>(*this); }

  template <class T>
  static Call moving(Collective collective, const T* in, Count n, T* out, int root = 0) {
    return make_call(collective, Operation::none, in, n, out, root);
  }
  template <class T>
  static Call reduction(Operation operation, T* data, Count n, int target) {
    return target == AllRanks ? make_call(Collective::allreduce, operation, data, n, data, 0)
                              : make_call(Collective::reduce, operation, data, n, data, target);
  }
  template <class T, class Op>
  Result submit_with(Op&& op, const Call& call, auto... division) {
    if constexpr (std::is_function_v<std::remove_reference_t<Op>>) {
      return submit_with<T>(&op, call, division...);
    } else if constexpr (std::is_void_v<Result> ||
                         (IsGrpReduce<Op, T> && std::is_reference_v<Op>)) {
      return self().submit(combined_by<T>(op, call), division...);
    } else {
      const auto kept = std::make_shared<std::decay_t<Op>>(std::forward<Op>(op));
      return self().submit(combined_by<T>(*kept, call), division..., kept);
    }
  }
};

}  // namespace sc::detail
