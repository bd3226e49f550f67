// Symbolic values for the checker.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <util/group/proof.h>
#include <util/group/schedule/rendezvous.h>

namespace sc::detail {

/// Equal terms have the same operands in the same order and grouping.
using Term = int;
inline constexpr Term no_term = -1;

class Terms {
 public:
  Terms(int nproc, int nblock) : nproc_(nproc), nblock_(nblock), ninput_(nproc * nblock) {}

  /// A block of a rank's input.
  Term input(int rank, int block) const { return rank * nblock_ + block; }
  /// `made_in` is kept for error messages.
  Term combine(Term left, Term right, RankStep made_in);

  /// Empty if `term` holds `block` of ranks `first` to `last`, each once, and nothing else, in
  /// the given order. Otherwise what is wrong with it.
  std::string fault(Term term, int block, int first, int last, OperandOrder order) const;

 private:
  struct Sum {
    Term left;
    Term right;
    RankStep made_in;
  };

  /// For a term that holds no rank twice.
  std::string fault_in_order(Term term, OperandOrder order) const;

  int nproc_;
  int nblock_;
  int ninput_;
  std::vector<Sum> sums_;
  std::unordered_map<std::uint64_t, Term> known_;
};

}  // namespace sc::detail
