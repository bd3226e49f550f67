// Every kind of operation, in every collective that takes one.
#include <algorithm>
#include <functional>

#include <conformance/trials.h>

namespace sc::conformance {
namespace {

using Fold = Value (*)(Value, Value);

Value least(Value a, Value b) { return std::min(a, b); }
Value greatest(Value a, Value b) { return std::max(a, b); }
/// Associative and commutative, but none of the library's.
Value blend(Value a, Value b) { return a + b + 2 * a * b; }
/// A word is the map x -> (high half, made odd) x + low half. This applies `a`, then `b`.
Value compose(Value a, Value b) {
  const Value slope = b >> 32 | 1;
  return (a >> 32 | 1) * slope << 32 | static_cast<std::uint32_t>(a * slope + b);
}

/// Element `i` of ranks 0 to `nrank - 1`, combined in that order.
Value folded(const Trial& trial, Fold fold, int nrank, Count i) {
  Value result = trial.value(0, i);
  for (int rank = 1; rank < nrank; ++rank) result = fold(result, trial.value(rank, i));
  return result;
}

/// Begins a call in place that gives this rank the fold of `nrank` ranks, or nothing for 0.
Value* begin_in_place(Trials& trials, const std::string& name, Fold fold, int nrank) {
  Trial& trial = trials.begin(name);
  Value* const data = trial.give(trial.in, trials.n());
  trial.expect(data, nrank > 0 ? trials.n() : 0,
               [&](Count i) { return folded(trial, fold, nrank, i); });
  return data;
}

template <class Op>
void check_reductions(Trials& trials, const std::string& name, Op&& op, Fold fold) {
  const int me = trials.me();
  const int nproc = trials.nproc();
  const Count n = trials.n();
  Value* data = begin_in_place(trials, "reduce with " + name, fold, nproc);
  trials.make([&](auto& calls) { return calls.reduce(data, n, op); });
  const int root = nproc / 2;
  data = begin_in_place(trials, "reduce to one rank with " + name, fold, me == root ? nproc : 0);
  trials.make([&](auto& calls) { return calls.reduce(data, n, op, nullptr, root); });
  data = begin_in_place(trials, "scan with " + name, fold, me + 1);
  trials.make([&](auto& calls) { return calls.scan(data, n, op); });
  data = begin_in_place(trials, "exclusive_scan with " + name, fold, me);
  trials.make([&](auto& calls) { return calls.exclusive_scan(data, n, op); });

  for (const Layout::Kind kind : {Layout::Kind::equal, Layout::Kind::scattered}) {
    const Layout layout(kind, nproc, n);
    Trial& trial =
        trials.begin((layout.is_equal() ? "reduce_scatter with " : "reduce_scatterv with ") + name);
    const Value* const whole = trial.give(trial.in, layout.extent);
    Value* const part = trial.expect(trial.out, layout.counts[me], [&](Count i) {
      return folded(trial, fold, nproc, layout.offsets[me] + i);
    });
    trials.make([&](auto& calls) {
      return layout.is_equal() ? calls.reduce_scatter(whole, n, part, op)
                               : calls.reduce_scatterv(whole, layout.parts(), part, op);
    });
  }
}

void check_class(Trials& trials, const char* name, GrpReduce<Value>&& op, Fold fold) {
  check_reductions(trials, name, op, fold);
  trials.finish();  // A non-blocking call only refers to `op`.
}

template <class Functor>
Value apply(Value a, Value b) {
  return Functor()(a, b);
}

void blend_all(Value* target, Value* data, int n) {
  std::transform(target, target + n, data, target, blend);
}

struct Composition : GrpReduce<Value> {
  void reduce(Value* target, Value* data, int n) override {
    std::transform(target, target + n, data, target, compose);
  }
  bool commutes() const override { return false; }
};

/// There are so few values that ranks often tie, and locations fall as ranks rise.
void check_located(MessageGrp& grp, Count n, bool is_max, bool non_blocking) {
  const auto entry = [&](int rank, Count i) {
    return Located<double>{static_cast<double>(scramble(1, rank, i) >> 62) - 1.5, i - rank};
  };
  std::vector<Located<double>> data(n);
  for (Count i = 0; i < n; ++i) data[i] = entry(grp.me(), i);
  const Check check(grp, is_max ? "max with location" : "min with location");
  check.run([&] {
    if (non_blocking) return (is_max ? grp.async().max(data) : grp.async().min(data)).wait();
    is_max ? grp.max(data) : grp.min(data);
  });
  for (Count i = 0; i < n; ++i) {
    Located<double> best = entry(0, i);
    for (int rank = 1; rank < grp.n(); ++rank) {
      const Located<double> next = entry(rank, i);
      if (is_max ? next.value >= best.value : next.value <= best.value) best = next;
    }
    check.equal("the value of element " + std::to_string(i), data[i].value, best.value);
    check.equal("the location of element " + std::to_string(i), data[i].location, best.location);
  }
}

}  // namespace

void check_operations(MessageGrp& grp, Count n, Manner manner) {
  Trials trials(grp, n, Layout::Kind::scattered, manner);
  Value* data = begin_in_place(trials, "min", least, grp.n());
  trials.make([&](auto& calls) { return calls.min(data, n); });
  data = begin_in_place(trials, "max", greatest, grp.n());
  trials.make([&](auto& calls) { return calls.max(data, n); });

  check_class(trials, "GrpSumReduce", GrpSumReduce<Value>(), apply<std::plus<>>);
  check_class(trials, "GrpProductReduce", GrpProductReduce<Value>(), apply<std::multiplies<>>);
  check_class(trials, "GrpMinReduce", GrpMinReduce<Value>(), least);
  check_class(trials, "GrpMaxReduce", GrpMaxReduce<Value>(), greatest);
  check_class(trials, "GrpArithmeticAndReduce", GrpArithmeticAndReduce<Value>(),
              apply<std::bit_and<>>);
  check_class(trials, "GrpArithmeticOrReduce", GrpArithmeticOrReduce<Value>(),
              apply<std::bit_or<>>);
  check_class(trials, "GrpArithmeticXOrReduce", GrpArithmeticXOrReduce<Value>(),
              apply<std::bit_xor<>>);
  check_class(trials, "GrpCompareReduce", GrpCompareReduce<Value, std::less<>>(), greatest);
  check_class(trials, "GrpFunctionReduce", GrpFunctionReduce<Value>(blend_all), blend);
  check_class(trials, "a GrpReduce that does not commute", Composition(), compose);
  const auto lambda = [](Value a, Value b) { return blend(a, b); };
  check_reductions(trials, "a lambda", lambda, blend);
  check_reductions(trials, "a non_commutative function", non_commutative(compose), compose);
  trials.finish();
  for (const bool is_max : {false, true}) check_located(grp, n, is_max, manner.non_blocking);
}

}  // namespace sc::conformance
