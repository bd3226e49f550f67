#include <conformance/trials.h>

#include <algorithm>

namespace sc::conformance {
namespace {

constexpr Value untouched = 0xdeadbeef;
constexpr Count gap = 2;

}  // namespace

Layout::Layout(Kind kind, int nproc, Count n, const std::function<Count(int)>& length)
    : kind(kind), counts(nproc), offsets(nproc) {
  for (int place = 0; place < nproc; ++place) {
    // Scattered parts run downwards from the middle rank, and wrap round.
    const int rank = kind == Kind::scattered ? (nproc + nproc / 2 - place) % nproc : place;
    counts[rank] = is_equal() ? n : length(rank);
    offsets[rank] = extent + (kind == Kind::scattered ? gap : 0);
    extent = offsets[rank] + counts[rank];
  }
}

Layout::Layout(Kind kind, int nproc, Count n)
    : Layout(kind, nproc, n,
             [&](int rank) { return uneven_length(n, rank + static_cast<int>(kind)); }) {}

Count Layout::uneven_length(Count n, int number) {
  return n == 0 || number % 3 == 0 ? 0 : 1 + static_cast<Count>(scramble(0, 0, number) % (2 * n));
}

Trial::Trial(Check check, Value number, int me, std::span<Value> memory)
    : in(memory.data() + 1),
      out(in + memory.size() / 2),
      check_(std::move(check)),
      number_(number),
      me_(me),
      memory_(memory),
      expected_(memory.size(), untouched) {
  std::ranges::fill(memory, untouched);
}

Value* Trial::give(Value* at, Count n, Count first) {
  return expect(at, n, [&](Count i) { return at[i] = value(me_, first + i); });
}

void Trial::verify() const {
  if (std::equal(expected_.begin(), expected_.end(), memory_.data())) return;
  const auto [found, expected] = std::ranges::mismatch(memory_, expected_);
  const bool is_out = &*found >= out - 1;
  check_.equal("element " + std::to_string(&*found - (is_out ? out : in)) + " of the " +
                   (is_out ? "second" : "first") + " buffer" +
                   (*expected == untouched ? ", which is no part of the call," : ""),
               *found, *expected);
}

Trials::Trials(MessageGrp& grp, Count n, Layout::Kind kind, Manner manner)
    : grp_(grp),
      n_(n),
      manner_(manner),
      trial_size_(2 * ((kind == Layout::Kind::equal ? n : 2 * n + gap) * grp.n() + 2)) {
  if (manner.allocated) {
    shared_ = grp.allocate<Value>(static_cast<Count>(depth() * trial_size_));
  } else {
    ordinary_.resize(depth() * trial_size_);
  }
}

Trial& Trials::begin(const std::string& name) {
  Value* const memory = manner_.allocated ? shared_.data() : ordinary_.data();
  Check check(grp_, (manner_.non_blocking ? "non-blocking " : "") + name +
                        ", n = " + std::to_string(n_) + (manner_.allocated ? ", allocated" : ""));
  return open_.emplace_back(std::move(check), ++ntrial_, me(),
                            std::span(memory + open_.size() * trial_size_, trial_size_));
}

void Trials::finish() {
  // The ranks take turns at waiting and at polling.
  const bool polls = manner_.non_blocking && (ntrial_ / depth() + me()) % 2 == 1;
  for (; !open_.empty(); open_.pop_back()) {
    const Trial& trial = open_.back();
    trial.check_.run([&] {
      polls ? trial.check_.poll("its end", [&] { return trial.handle_.test(); })
            : trial.handle_.wait();
    });
    trial.verify();
  }
}

}  // namespace sc::conformance
