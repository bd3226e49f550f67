#include <algorithm>
#include <cstdint>
#include <span>

#include <util/group/group_checks.h>

namespace sc::test {
namespace {

/// Sums wrap, so any lost, doubled or misplaced value shows.
using Value = std::uint64_t;
constexpr Value untouched = 0xdeadbeef;

class Checker {
 public:
  Checker(MessageGrp& grp, Count n, bool allocated)
      : grp_(grp), me_(grp.me()), nproc_(grp.n()), n_(n) {
    // Each buffer starts off the cache line, and has a guard element at either end.
    const Count room = n * nproc_ + 2;
    if (allocated) {
      shared_ = grp.allocate<Value>(2 * room);
    } else {
      ordinary_.resize(2 * room);
    }
    memory_ = allocated ? std::span<Value>(shared_) : std::span<Value>(ordinary_);
    in_ = memory_.data() + 1;
    out_ = in_ + room;
  }

  void unrooted() {
    GrpSumReduce<Value> add;
    const auto sums = [&](Count i) { return sum_of(nproc_, i); };
    check("sum", in_, n_, in_, n_, sums, [&] { grp_.sum(in_, n_); });
    check("sum out of place", in_, n_, out_, n_, sums, [&] { apart(Collective::allreduce, 0); });
    const auto maxima = [&](Count i) {
      Value largest = 0;
      for (int rank = 0; rank < nproc_; ++rank) largest = std::max(largest, value(rank, i));
      return largest;
    };
    check("max", in_, n_, in_, n_, maxima, [&] { grp_.max(in_, n_); });
    const auto prefixes = [&](Count i) { return sum_of(me_ + 1, i); };
    check("scan", in_, n_, in_, n_, prefixes, [&] { grp_.scan(in_, n_, add); });
    check("scan out of place", in_, n_, out_, n_, prefixes, [&] { apart(Collective::scan, 0); });
    for (const bool in_place : {false, true}) {
      Value* const part = in_place ? out_ + me_ * n_ : in_;
      check(
          "allgather", part, n_, out_, whole(), [&](Count i) { return gathered(i); },
          [&] { grp_.allgather(part, n_, out_); });
      Value* const mine = in_place ? in_ + me_ * n_ : out_;
      check(
          "sum_scatter", in_, whole(), mine, n_, [&](Count i) { return sums(me_ * n_ + i); },
          [&] { grp_.sum_scatter(in_, n_, mine); });
      Value* const dealt = in_place ? in_ : out_;
      check(
          "alltoall", in_, whole(), dealt, whole(),
          [&](Count i) { return value(static_cast<int>(i / n_), me_ * n_ + i % n_); },
          [&] { grp_.alltoall(in_, n_, dealt); });
    }
    grp_.sync();
  }

  void rooted(int root) {
    const bool at_root = me_ == root;
    const auto sums = [&](Count i) { return sum_of(nproc_, i); };
    check(
        "bcast", in_, n_, in_, n_, [&](Count i) { return value(root, i); },
        [&] { grp_.bcast(in_, n_, root); });
    check("sum to a target", in_, n_, in_, at_root ? n_ : 0, sums,
          [&] { grp_.sum(in_, n_, nullptr, root); });
    check("reduce out of place", in_, n_, out_, at_root ? n_ : 0, sums,
          [&] { apart(Collective::reduce, root); });
    for (const bool in_place : {false, true}) {
      Value* const part = in_place && at_root ? out_ + me_ * n_ : in_;
      check(
          "gather", part, n_, out_, at_root ? whole() : 0, [&](Count i) { return gathered(i); },
          [&] { grp_.gather(part, n_, at_root ? out_ : nullptr, root); });
      Value* const mine = in_place && at_root ? in_ + me_ * n_ : out_;
      check(
          "scatter", in_, whole(), mine, n_, [&](Count i) { return value(root, me_ * n_ + i); },
          [&] { grp_.scatter(at_root ? in_ : nullptr, n_, mine, root); });
    }
  }

 private:
  Count whole() const { return n_ * nproc_; }
  Value value(int rank, Count i) const {
    const Value mixed = (ncall_ * 1000003 + i + 1) * 0x9e3779b97f4a7c15 * (2 * Value(rank) + 1);
    return mixed ^ mixed >> 29;
  }
  Value sum_of(int nrank, Count i) const {
    Value sum = 0;
    for (int rank = 0; rank < nrank; ++rank) sum += value(rank, i);
    return sum;
  }
  Value gathered(Count i) const { return value(static_cast<int>(i / n_), i % n_); }
  void apart(Collective collective, int root) {
    grp_.collective(
        {collective, Element::uint64, Operation::sum, root, n_, sizeof(Value), in_, out_});
  }

  /// Everything in memory but the result must stay as it was.
  void check(const char* name, Value* input, Count ninput, const Value* result, Count nresult,
             const std::function<Value(Count)>& answer, const std::function<void()>& call) {
    ++ncall_;
    std::ranges::fill(memory_, untouched);
    for (Count i = 0; i < ninput; ++i) input[i] = value(me_, i);
    std::vector<Value> expected(memory_.begin(), memory_.end());
    for (Count i = 0; i < nresult; ++i) expected[result - memory_.data() + i] = answer(i);
    call();
    const auto wrong = std::ranges::mismatch(memory_, expected).in1;
    if (wrong == memory_.end()) return;
    CPPUNIT_FAIL(std::string(name) + " of " + std::to_string(n_) + " with " +
                 grp_.topology()->class_name() + " is wrong on rank " + std::to_string(me_) +
                 " of " + std::to_string(nproc_) + " at element " +
                 std::to_string(&*wrong - result));
  }

  MessageGrp& grp_;
  int me_;
  int nproc_;
  Count n_;
  Value ncall_ = 0;
  std::vector<Value> ordinary_;
  SharedBuffer<Value> shared_;
  std::span<Value> memory_;
  Value* in_;
  Value* out_;
};

}  // namespace

void check_collectives(MessageGrp& grp, Count n, const std::vector<int>& roots, bool allocated) {
  Checker checker(grp, n, allocated);
  checker.unrooted();
  for (const int root : roots) checker.rooted(root);
}

}  // namespace sc::test
