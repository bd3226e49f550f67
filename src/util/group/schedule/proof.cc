#include <util/group/proof.h>

#include <algorithm>
#include <array>
#include <string>

#include <util/group/errors.h>
#include <util/group/schedule/pattern_rules.h>
#include <util/group/schedule/rendezvous.h>
#include <util/group/schedule/terms.h>

namespace sc {
namespace {

using namespace detail;
using std::to_string;

/// Runs the steps on symbolic values and judges the results.
class SymbolicRun {
 public:
  SymbolicRun(int nproc, int nblock, Collective collective, int root, bool in_place)
      : nproc_(nproc),
        nblock_(nblock),
        collective_(collective),
        root_(root),
        in_place_(in_place),
        terms_(nproc, nblock),
        ranks_(nproc) {
    for (int rank = 0; rank < nproc; ++rank) {
      for (int block = 0; block < nblock; ++block) {
        if (has_block(traits(collective).input, rank, root, block)) {
          cell(rank, Place::input(), block).term = terms_.input(rank, block);
        }
      }
    }
  }

  void run(const Rendezvous& rendezvous) {
    for (const RankStep& at : rendezvous) {
      for (const Step::Send& send : at.step->sends) {
        Message& message = ranks_[send.target].inbox.emplace_back(Message{at, send.blocks, {}});
        for (int i = 0; i < send.blocks.count; ++i) {
          message.terms.push_back(read(at, send.from, send.blocks[i]));
        }
      }
    }
    for (const RankStep& at : rendezvous) {
      for (const Step::Fold& fold : at.step->folds) run(at, fold);
      ranks_[at.rank].inbox.clear();
    }
  }

  void check_results(OperandOrder order) {
    const bool scans = collective_ == Collective::scan || collective_ == Collective::exclusive_scan;
    for (int block = 0; block < nblock_; ++block) {
      int proved_rank = -1;
      for (int rank = 0; rank < nproc_; ++rank) {
        if (!has_output_block(collective_, rank, root_, block)) continue;
        if (proved_rank >= 0 && result(rank, block) == result(proved_rank, block)) continue;
        check_result(rank, block, scans ? OperandOrder::rank : order);
        if (proved_rank >= 0) {
          fail(rank, block,
               "has its operands in another order than on rank " + to_string(proved_rank));
        }
        const bool same_on_all = !scans && collective_ != Collective::alltoall;
        if (same_on_all) proved_rank = rank;
      }
    }
  }

 private:
  struct Cell {
    Term term = no_term;
    const Step* written_in = nullptr;
  };
  struct Message {
    RankStep from;
    BlockSet blocks;
    std::vector<Term> terms;
  };
  struct Rank {
    std::array<std::vector<Cell>, 3> buffers;
    std::vector<Message> inbox;
  };

  Cell& cell(int rank, Place place, int block) {
    if (in_place_ && place == Place::input()) place = Place::output();
    std::vector<Cell>& buffer = ranks_[rank].buffers[place.buffer()];
    buffer.resize(nblock_);
    return buffer[block];
  }
  Term result(int rank, int block) { return cell(rank, Place::output(), block).term; }

  Term read(RankStep at, Place place, int block) {
    const Term term = cell(at.rank, place, block).term;
    if (term == no_term) {
      throw TopologyError(describe_step(*at.step, at.rank) + " passes on " + name_of(block) +
                          " before that rank has it");
    }
    return term;
  }

  const Message& message_for(RankStep at, int sender, BlockSet blocks) const {
    const Message& message = *std::ranges::find(ranks_[at.rank].inbox, sender,
                                                [](const Message& m) { return m.from.rank; });
    // The blocks of one vector differ in length, so they must keep their numbers.
    if (traits(collective_).per_rank ? message.blocks.count != blocks.count
                                     : message.blocks != blocks) {
      throw TopologyError(describe_step(*at.step, at.rank) + " expects other blocks than " +
                          describe_step(*message.from.step, sender) + " sends");
    }
    return message;
  }

  void run(RankStep at, const Step::Fold& fold) {
    std::vector<Term> values(fold.blocks.count, no_term);
    for (const Place operand : fold.operands) {
      const Message* message =
          operand.is_peer() ? &message_for(at, operand.rank(), fold.blocks) : nullptr;
      for (int i = 0; i < fold.blocks.count; ++i) {
        const Term term = message ? message->terms[i] : read(at, operand, fold.blocks[i]);
        values[i] = values[i] == no_term ? term : terms_.combine(values[i], term, at);
      }
    }
    for (int i = 0; i < fold.blocks.count; ++i) {
      cell(at.rank, fold.to, fold.blocks[i]) = {values[i], at.step};
    }
  }

  void check_result(int rank, int block, OperandOrder order) {
    const Term term = result(rank, block);
    if (term == no_term) {
      throw TopologyError("no step gives rank " + to_string(rank) + " " + name_of(block));
    }
    const auto from = [&](int first, int last, int their_block) {
      const std::string fault = terms_.fault(term, their_block, first, last, order);
      if (!fault.empty()) fail(rank, block, fault);
    };
    switch (collective_) {
      case Collective::broadcast:
      case Collective::scatter: return from(root_, root_, block);
      case Collective::gather:
      case Collective::allgather: return from(block, block, block);
      case Collective::alltoall: return from(block, block, rank);
      case Collective::scan: return from(0, rank, block);
      case Collective::exclusive_scan: return from(0, rank - 1, block);
      default: return from(0, nproc_ - 1, block);
    }
  }

  std::string name_of(int block) const {
    return nblock_ == 1 ? "the data" : "block " + to_string(block);
  }

  [[noreturn]] void fail(int rank, int block, const std::string& what) {
    const Step* step = cell(rank, Place::output(), block).written_in;
    throw TopologyError(
        (nblock_ == 1 ? "the result" : name_of(block) + " of the result") +
        (step ? " after " + describe_step(*step, rank) : " on rank " + to_string(rank)) + " " +
        what);
  }

  int nproc_;
  int nblock_;
  Collective collective_;
  int root_;
  bool in_place_;
  Terms terms_;
  std::vector<Rank> ranks_;
};

}  // namespace

int prove(std::span<const Pattern> patterns, Collective collective, int root, OperandOrder order) {
  const int nproc = static_cast<int>(patterns.size());
  int width = 1;
  for (int rank = 0; rank < nproc; ++rank) {
    width = std::max(width, check_pattern(patterns[rank], collective, nproc, rank, root));
    if (patterns[rank].nblock != patterns[0].nblock) {
      throw TopologyError("rank 0 cuts the data into " + to_string(patterns[0].nblock) +
                          " blocks and rank " + to_string(rank) + " into " +
                          to_string(patterns[rank].nblock));
    }
  }
  const std::vector<Rendezvous> meetings = order_steps(patterns);
  for (const bool in_place : {true, false}) {
    if (!in_place && collective == Collective::broadcast) continue;
    SymbolicRun run(nproc, patterns.empty() ? 0 : patterns[0].nblock, collective, root, in_place);
    for (const Rendezvous& rendezvous : meetings) run.run(rendezvous);
    run.check_results(order);
  }
  return width;
}

}  // namespace sc
