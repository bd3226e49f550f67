// Every collective, with equal and with uneven parts.
#include <conformance/trials.h>

namespace sc::conformance {
namespace {

using Kind = Layout::Kind;

Value sum_of(const Trial& trial, int nrank, Count i) {
  Value sum = 0;
  for (int rank = 0; rank < nrank; ++rank) sum += trial.value(rank, i);
  return sum;
}

std::string at_root(int root) { return " with root " + std::to_string(root); }

void check_sum(Trials& trials, Collective collective, int root, bool in_place) {
  const int me = trials.me();
  const Count n = trials.n();
  Trial& trial =
      trials.begin(traits(collective).name + std::string(in_place ? "" : " out of place") +
                   (traits(collective).rooted ? at_root(root) : ""));
  const int nrank = collective == Collective::scan             ? me + 1
                    : collective == Collective::exclusive_scan ? me
                                                               : trials.nproc();
  const bool gets = nrank > 0 && (collective != Collective::reduce || me == root);
  Value* const in = trial.give(trial.in, n);
  Value* const out = in_place ? in : trial.out;
  trial.expect(out, gets ? n : 0, [&](Count i) { return sum_of(trial, nrank, i); });
  trials.make([&](auto& calls) {
    if (in_place && collective == Collective::allreduce) return calls.sum(in, n);
    if (in_place && collective == Collective::reduce) return calls.sum(in, n, nullptr, root);
    return submit(calls, make_call(collective, Operation::sum, in, n, out, root));
  });
}

void check_bcast(Trials& trials, int root) {
  Trial& trial = trials.begin("bcast" + at_root(root));
  Value* const data = trial.give(trial.in, trials.n());
  trial.expect(data, trials.n(), [&](Count i) { return trial.value(root, i); });
  trials.make([&](auto& calls) { return calls.bcast(data, trials.n(), root); });
}

/// The collectives that have a part for each rank.
class PartChecks {
 public:
  PartChecks(Trials& trials, Kind kind, bool in_place)
      : trials_(trials),
        me_(trials.me()),
        in_place_(in_place),
        layout_(kind, trials.nproc(), trials.n()),
        nown_(layout_.counts[me_]),
        own_(layout_.offsets[me_]) {}

  void check(const std::vector<int>& roots) {
    allgather();
    sum_scatter();
    alltoall();
    for (const int root : roots) {
      gather(root);
      scatter(root);
    }
  }

 private:
  Trial& begin(const std::string& name, const std::string& root = "") {
    constexpr const char* kinds[] = {"", "v of packed parts", "v of scattered parts"};
    return trials_.begin(name + kinds[static_cast<int>(layout_.kind)] +
                         (in_place_ ? " in place" : "") + root);
  }

  Value* expect_all_parts(Trial& trial) const {
    for (int rank = 0; rank < trials_.nproc(); ++rank) {
      trial.expect(trial.out + layout_.offsets[rank], layout_.counts[rank],
                   [&](Count i) { return trial.value(rank, i); });
    }
    return layout_.extent > 0 ? trial.out : nullptr;
  }

  void allgather() {
    Trial& trial = begin("allgather");
    const Value* const part = trial.give(in_place_ ? trial.out + own_ : trial.in, nown_);
    Value* const whole = expect_all_parts(trial);
    trials_.make([&](auto& calls) {
      return layout_.is_equal() ? calls.allgather(part, nown_, whole)
                                : calls.allgatherv(part, whole, layout_.parts());
    });
  }

  void gather(int root) {
    Trial& trial = begin("gather", at_root(root));
    const bool is_root = me_ == root;
    const Value* const part = trial.give(in_place_ && is_root ? trial.out + own_ : trial.in, nown_);
    Value* const whole = is_root ? expect_all_parts(trial) : nullptr;
    trials_.make([&](auto& calls) {
      return layout_.is_equal()
                 ? calls.gather(part, nown_, whole, root)
                 : calls.gatherv(part, nown_, whole, is_root ? layout_.parts() : Parts(), root);
    });
  }

  void scatter(int root) {
    Trial& trial = begin("scatter", at_root(root));
    const bool is_root = me_ == root;
    const Value* const whole = trial.give(trial.in, is_root ? layout_.extent : 0);
    Value* const part = trial.expect(in_place_ && is_root ? trial.in + own_ : trial.out, nown_,
                                     [&](Count i) { return trial.value(root, own_ + i); });
    trials_.make([&](auto& calls) {
      return layout_.is_equal()
                 ? calls.scatter(whole, nown_, part, root)
                 : calls.scatterv(whole, is_root ? layout_.parts() : Parts(), part, nown_, root);
    });
  }

  void sum_scatter() {
    Trial& trial = begin("sum_scatter");
    const Value* const whole = trial.give(trial.in, layout_.extent);
    Value* const part = trial.expect(in_place_ ? trial.in + own_ : trial.out, nown_, [&](Count i) {
      return sum_of(trial, trials_.nproc(), own_ + i);
    });
    trials_.make([&](auto& calls) {
      return layout_.is_equal() ? calls.sum_scatter(whole, nown_, part)
                                : calls.sum_scatterv(whole, layout_.parts(), part);
    });
  }

  void alltoall() {
    const Count n = trials_.n();
    // In place, two ranks must send each other equally much.
    const auto length = [&](int from, int to) {
      return Layout::uneven_length(n, in_place_ ? from + to : 4 * from + to + 1);
    };
    const Layout sent(layout_.kind, trials_.nproc(), n, [&](int to) { return length(me_, to); });
    const Layout got(layout_.kind, trials_.nproc(), n, [&](int from) { return length(from, me_); });
    Trial& trial = begin("alltoall");
    Value* const in = sent.extent > 0 ? trial.in : nullptr;
    Value* const out = in_place_ ? in : trial.out;
    for (int rank = 0; rank < trials_.nproc(); ++rank) {
      trial.give(in + sent.offsets[rank], sent.counts[rank], 2 * n * rank);
      trial.expect(out + got.offsets[rank], got.counts[rank],
                   [&](Count i) { return trial.value(rank, 2 * n * me_ + i); });
    }
    trials_.make([&](auto& calls) {
      return layout_.is_equal() ? calls.alltoall(in, n, out)
                                : calls.alltoallv(in, sent.parts(), out, got.parts());
    });
  }

  Trials& trials_;
  int me_;
  bool in_place_;
  Layout layout_;
  Count nown_;
  Count own_;
};

/// Its lengths are in bytes.
void check_collect(Trials& trials) {
  const Layout layout(Kind::packed, trials.nproc(), trials.n());
  Trial& trial = trials.begin("collect");
  const Value* const part = trial.give(trial.in, layout.counts[trials.me()]);
  std::vector<int> lengths(trials.nproc());
  for (int rank = 0; rank < trials.nproc(); ++rank) {
    lengths[rank] = static_cast<int>(layout.counts[rank] * sizeof(Value));
    trial.expect(trial.out + layout.offsets[rank], layout.counts[rank],
                 [&](Count i) { return trial.value(rank, i); });
  }
  trials.make([&](auto& calls) {
    return calls.collect(reinterpret_cast<const double*>(part), lengths.data(),
                         reinterpret_cast<double*>(trial.out));
  });
}

}  // namespace

void check_collectives(MessageGrp& grp, Count n, const std::vector<int>& roots, Manner manner) {
  Trials trials(grp, n, Kind::equal, manner);
  for (const bool in_place : {true, false}) {
    for (const Collective collective :
         {Collective::allreduce, Collective::scan, Collective::exclusive_scan}) {
      check_sum(trials, collective, 0, in_place);
    }
    for (const int root : roots) check_sum(trials, Collective::reduce, root, in_place);
    PartChecks(trials, Kind::equal, in_place).check(roots);
  }
  for (const int root : roots) check_bcast(trials, root);
  trials.begin("sync");
  trials.make([](auto& calls) { return calls.sync(); });
  trials.finish();
}

void check_uneven_parts(MessageGrp& grp, Count n, const std::vector<int>& roots, Manner manner) {
  Trials trials(grp, n, Kind::scattered, manner);
  for (const Kind kind : {Kind::packed, Kind::scattered}) {
    for (const bool in_place : {true, false}) PartChecks(trials, kind, in_place).check(roots);
  }
  check_collect(trials);
  trials.finish();
}

}  // namespace sc::conformance
