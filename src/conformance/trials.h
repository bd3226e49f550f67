// Collective calls on known data, compared with known answers.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include <conformance/check.h>

namespace sc::conformance {

/// Sums wrap, so any lost, doubled or misplaced value shows.
using Value = std::uint64_t;

/// Where each rank's part lies in a buffer.
struct Layout {
  enum class Kind { equal, packed, scattered };

  /// Unless they are `equal`, `length(rank)` says how long the parts are.
  Layout(Kind kind, int nproc, Count n, const std::function<Count(int)>& length);
  /// The same lengths on every rank.
  Layout(Kind kind, int nproc, Count n);

  /// 0 for every third number, and otherwise 1 to 2 `n`.
  static Count uneven_length(Count n, int number);
  Parts parts() const { return kind == Kind::scattered ? Parts(counts, offsets) : Parts(counts); }
  bool is_equal() const { return kind == Kind::equal; }

  Kind kind;
  std::vector<Count> counts;
  std::vector<Count> offsets;
  Count extent = 0;
};

/// The memory of one call. All of it but the result must stay as it was.
class Trial {
 public:
  Trial(Check check, Value number, int me, std::span<Value> memory);

  /// Element `i` of a rank's input.
  Value value(int rank, Count i) const { return scramble(number_, rank, i); }
  /// Writes `n` of this rank's input, from element `first` on. Returns `at`, or null if `n` is 0.
  Value* give(Value* at, Count n, Count first = 0);
  /// After all `give`s: element `i` is to become `answer(i)`. Returns the same.
  template <class Answer>
  Value* expect(Value* at, Count n, Answer answer) {
    for (Count i = 0; i < n; ++i) expected_[at - memory_.data() + i] = answer(i);
    return n > 0 ? at : nullptr;
  }

  /// Two buffers, each with a guard element at either end, which also takes it off the cache line.
  Value* const in;
  Value* const out;

 private:
  friend class Trials;
  void verify() const;

  Check check_;
  Value number_;
  int me_;
  std::span<Value> memory_;
  std::vector<Value> expected_;
  MessageHandle handle_;
};

/// Makes calls in a Manner.
class Trials {
 public:
  /// Collective. Each buffer has room for any Layout of this `kind` and `n`.
  Trials(MessageGrp& grp, Count n, Layout::Kind kind, Manner manner);

  /// The next call's memory.
  Trial& begin(const std::string& name);
  /// Makes that call as `call(calls)`, where `calls` is the group or its `async()`.
  template <class Function>
  void make(Function call) {
    Trial& trial = open_.back();
    trial.check_.run([&] {
      if (!manner_.non_blocking) return call(grp_);
      AsyncCollectives calls = grp_.async();
      trial.handle_ = call(calls);
    });
    if (open_.size() == depth()) finish();
  }
  /// Ends the calls in flight, the last first, and checks their results.
  void finish();

  int me() const { return grp_.me(); }
  int nproc() const { return grp_.n(); }
  Count n() const { return n_; }

 private:
  std::size_t depth() const { return manner_.non_blocking ? 4 : 1; }

  MessageGrp& grp_;
  Count n_;
  Manner manner_;
  std::size_t trial_size_;
  Value ntrial_ = 0;
  std::vector<Value> ordinary_;
  SharedBuffer<Value> shared_;
  std::deque<Trial> open_;
};

/// For the calls that have only a byte-level form.
inline void submit(MessageGrp& grp, const Call& call) { grp.collective(call); }
inline MessageHandle submit(AsyncCollectives& calls, const Call& call) {
  return calls.submit(call);
}

}  // namespace sc::conformance
