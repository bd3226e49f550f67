#include <util/group/schedule/terms.h>

#include <algorithm>

#include <util/group/schedule/pattern_rules.h>

namespace sc::detail {

using std::to_string;

Term Terms::combine(Term left, Term right, RankStep made_in) {
  const auto key = static_cast<std::uint64_t>(left) << 32 | static_cast<std::uint64_t>(right);
  const auto [entry, is_new] = known_.try_emplace(key, ninput_ + static_cast<int>(sums_.size()));
  if (is_new) sums_.push_back({left, right, made_in});
  return entry->second;
}

std::string Terms::fault(Term term, int block, int first, int last, OperandOrder order) const {
  // The term unfolded into a tree, parents before children. It ends at the first rank met twice.
  struct Visit {
    Term term;
    int parent;
  };
  std::vector<Visit> visits{{term, -1}};
  std::vector<int> pending{0};
  std::vector<int> visit_of_rank(nproc_, -1);
  while (!pending.empty()) {
    int here = pending.back();
    pending.pop_back();
    const Term part = visits[here].term;
    if (part >= ninput_) {
      for (const Term operand : {sums_[part - ninput_].left, sums_[part - ninput_].right}) {
        pending.push_back(static_cast<int>(visits.size()));
        visits.push_back({operand, here});
      }
      continue;
    }
    const int rank = part / nblock_;
    if (part % nblock_ != block || rank < first || rank > last) {
      return "holds block " + to_string(part % nblock_) + " of rank " + to_string(rank) +
             ", which does not belong there";
    }
    if (int before = visit_of_rank[rank]; before >= 0) {
      while (before != here) {
        int& later = before > here ? before : here;
        later = visits[later].parent;
      }
      const RankStep join = sums_[visits[here].term - ninput_].made_in;
      return "counts rank " + to_string(rank) + " twice, since " +
             describe_step(*join.step, join.rank);
    }
    visit_of_rank[rank] = here;
  }
  for (int rank = first; rank <= last; ++rank) {
    if (visit_of_rank[rank] < 0) return "lacks the data of rank " + to_string(rank);
  }
  return order == OperandOrder::any ? std::string() : fault_in_order(term, order);
}

std::string Terms::fault_in_order(Term term, OperandOrder order) const {
  std::vector<Term> pending{term};
  int previous = -1;
  while (!pending.empty()) {
    const Term part = pending.back();
    pending.pop_back();
    if (part < ninput_) {
      const int rank = part / nblock_;
      if (rank < previous) {
        return "is not in rank order: rank " + to_string(previous) + " stands before rank " +
               to_string(rank);
      }
      previous = rank;
      continue;
    }
    const Sum& sum = sums_[part - ninput_];
    if (order == OperandOrder::left_fold && sum.right >= ninput_) {
      return "is no left fold: in " + describe_step(*sum.made_in.step, sum.made_in.rank) +
             " a right operand holds several ranks";
    }
    pending.insert(pending.end(), {sum.right, sum.left});
  }
  return {};
}

}  // namespace sc::detail
