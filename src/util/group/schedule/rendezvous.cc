#include <util/group/schedule/rendezvous.h>

#include <algorithm>
#include <string>
#include <tuple>

#include <boost/pending/disjoint_sets.hpp>

#include <util/group/errors.h>
#include <util/group/schedule/pattern_rules.h>

namespace sc::detail {
namespace {

using std::to_string;

/// One end of a transfer. `step` counts through the steps of all ranks.
struct End {
  int from;
  int to;
  int step;

  auto pair() const { return std::tie(from, to); }
  auto operator<=>(const End&) const = default;
};

class Order {
 public:
  explicit Order(std::span<const Pattern> patterns) {
    for (int rank = 0; rank < static_cast<int>(patterns.size()); ++rank) {
      next_step_.push_back(static_cast<int>(steps_.size()));
      for (const Step& step : patterns[rank].steps) add(rank, step);
      end_step_.push_back(static_cast<int>(steps_.size()));
    }
    match();
  }

  std::vector<Rendezvous> run() {
    boost::disjoint_sets_with_storage<> tied(steps_.size());
    for (std::size_t i = 0; i < sends_.size(); ++i) tied.union_set(sends_[i].step, recvs_[i].step);
    std::vector<Rendezvous> members(steps_.size());
    for (std::size_t step = 0; step < steps_.size(); ++step) {
      members[tied.find_set(step)].push_back(steps_[step]);
    }

    std::vector<std::size_t> narrived(steps_.size());
    std::vector<std::size_t> ready;
    const auto arrive = [&](int rank) {
      if (next_step_[rank] == end_step_[rank]) return;
      const std::size_t meeting = tied.find_set(next_step_[rank]);
      if (++narrived[meeting] == members[meeting].size()) ready.push_back(meeting);
    };
    for (int rank = 0; rank < static_cast<int>(next_step_.size()); ++rank) arrive(rank);
    std::vector<Rendezvous> order;
    for (std::size_t i = 0; i < ready.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      order.push_back(members[ready[i]]);
      for (const RankStep& member : order.back()) {
        ++next_step_[member.rank];
        arrive(member.rank);
      }
    }
    if (next_step_ != end_step_) report_deadlock();
    return order;
  }

 private:
  void add(int rank, const Step& step) {
    const int index = static_cast<int>(steps_.size());
    steps_.push_back({rank, &step});
    for (const Step::Send& send : step.sends) sends_.push_back({rank, send.target, index});
    for (const Step::Fold& fold : step.folds) {
      for (const Place operand : fold.operands) {
        if (operand.is_peer()) recvs_.push_back({operand.rank(), rank, index});
      }
    }
  }

  std::string describe(int step) const {
    return describe_step(*steps_[step].step, steps_[step].rank);
  }

  /// Sorts both ends so that `sends_[i]` meets `recvs_[i]`.
  void match() {
    std::sort(sends_.begin(), sends_.end());
    std::sort(recvs_.begin(), recvs_.end());
    const auto [send, recv] = std::ranges::mismatch(sends_, recvs_, {}, &End::pair, &End::pair);
    if (send != sends_.end() && (recv == recvs_.end() || send->pair() < recv->pair())) {
      throw TopologyError(describe(send->step) + " sends to rank " + to_string(send->to) +
                          ", which never receives that message");
    }
    if (recv != recvs_.end()) {
      throw TopologyError(describe(recv->step) + " receives from rank " + to_string(recv->from) +
                          ", which never sends that message");
    }
  }

  [[noreturn]] void report_deadlock() const {
    constexpr int most_listed = 4;
    std::string text = "deadlock";
    int listed = 0;
    for (std::size_t i = 0; i < sends_.size() && listed < most_listed; ++i) {
      const auto [from, to, send_step] = sends_[i];
      const bool sender_waits = next_step_[from] == send_step;
      if (sender_waits == (next_step_[to] == recvs_[i].step)) continue;
      text += listed++ == 0 ? ": " : "; ";
      text += sender_waits ? describe(send_step) + " waits to send to rank " + to_string(to)
                           : describe(recvs_[i].step) + " waits for rank " + to_string(from);
      text += ", which is held in " + describe(next_step_[sender_waits ? to : from]);
    }
    throw TopologyError(text);
  }

  std::vector<RankStep> steps_;
  std::vector<End> sends_;
  std::vector<End> recvs_;
  std::vector<int> next_step_;
  std::vector<int> end_step_;
};

}  // namespace

std::vector<Rendezvous> order_steps(std::span<const Pattern> patterns) {
  return Order(patterns).run();
}

}  // namespace sc::detail
