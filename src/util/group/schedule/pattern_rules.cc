#include <util/group/schedule/pattern_rules.h>

#include <algorithm>
#include <vector>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

using std::to_string;

/// A vector needs no more blocks than a few for each rank; the bound ends a garbage `nblock_`.
long block_limit(int nproc) { return 1024 + 4L * nproc; }

class StepRules {
 public:
  StepRules(const Pattern& pattern, const Step& step, Collective collective, int nproc, int rank,
            int root)
      : pattern_(pattern),
        step_(step),
        collective_(collective),
        traits_(traits(collective)),
        nproc_(nproc),
        rank_(rank),
        root_(root) {}

  /// Returns the width that the step needs.
  int check() {
    std::vector<int> targets;
    std::vector<int> senders;
    long staged = 0;
    long received = 0;
    for (auto send = step_.sends.begin(); send != step_.sends.end(); ++send) {
      check_peer(send->target, "sends to", targets);
      check_local(send->from, send->blocks, /*written=*/false);
      const auto same_value = [&](const Step::Send& other) {
        return other.from == send->from && other.blocks == send->blocks;
      };
      if (std::none_of(step_.sends.begin(), send, same_value)) staged += send->blocks.count;
    }
    for (const Step::Fold& fold : step_.folds) {
      check_local(fold.to, fold.blocks, /*written=*/true);
      if (fold.operands.empty()) fail("has a fold with no operand");
      if (fold.operands.size() > 1 && !traits_.combines) fail("combines values");
      if (fold.operands.size() > max_peers_per_step + 1) fail("has a fold with too many operands");
      for (const Place operand : fold.operands) {
        if (operand.is_peer()) {
          check_peer(operand.rank(), "receives from", senders);
          received += fold.blocks.count;
        } else {
          check_local(operand, fold.blocks, /*written=*/false);
        }
      }
    }
    return static_cast<int>(std::max({staged, received, uses_scratch_ ? pattern_.nblock : 1L}));
  }

 private:
  [[noreturn]] void fail(const std::string& what) const {
    throw TopologyError(describe_step(step_, rank_) + " " + what);
  }

  void check_peer(int peer, const std::string& verb, std::vector<int>& seen) const {
    if (peer < 0 || peer >= nproc_) {
      fail(verb + " rank " + to_string(peer) + ", but the ranks are 0 to " + to_string(nproc_ - 1));
    }
    if (peer == rank_) fail(verb + " itself");
    if (std::ranges::count(seen, peer) > 0) {
      fail(verb + " rank " + to_string(peer) + " twice; give each message a step of its own");
    }
    seen.push_back(peer);
    if (seen.size() > max_peers_per_step) {
      fail(verb + " more than " + to_string(max_peers_per_step) + " ranks; use several steps");
    }
  }

  void check_local(Place place, BlockSet blocks, bool written) {
    if (blocks.first < 0 || blocks.count < 1 || blocks.stride < 1 ||
        blocks.first + (blocks.count - 1L) * blocks.stride >= pattern_.nblock) {
      fail("names " + to_string(blocks.count) + " blocks from " + to_string(blocks.first) +
           " with stride " + to_string(blocks.stride) + ", but the blocks are 0 to " +
           to_string(pattern_.nblock - 1));
    }
    if (place.is_peer()) fail("names a peer where a buffer is needed");
    if (place == Place::scratch()) {
      uses_scratch_ = true;
      return;
    }
    const bool input = place == Place::input();
    if (input && written) fail("writes to the input");
    for (const int block : {blocks.first, blocks.last()}) {
      if (input ? !has_block(traits_.input, rank_, root_, block)
                : !has_output_block(collective_, rank_, root_, block)) {
        fail("uses block " + to_string(block) + " of the " + (input ? "input" : "output") +
             ", which that rank does not have");
      }
    }
  }

  const Pattern& pattern_;
  const Step& step_;
  Collective collective_;
  const CollectiveTraits& traits_;
  int nproc_;
  int rank_;
  int root_;
  bool uses_scratch_ = false;
};

}  // namespace

std::string describe_step(const Step& step, int rank) {
  return (step.backwards ? "backward step " : "step ") + to_string(step.number) + " of rank " +
         to_string(rank);
}

bool has_block(Holds holds, int rank, int root, int block) {
  return holds == Holds::all || (holds == Holds::all_at_root ? rank == root : block == rank);
}

bool has_output_block(Collective collective, int rank, int root, int block) {
  if (collective == Collective::exclusive_scan && rank == 0) return false;
  return has_block(traits(collective).output, rank, root, block);
}

int check_pattern(const Pattern& pattern, Collective collective, int nproc, int rank, int root) {
  const bool per_rank = traits(collective).per_rank;
  if (per_rank ? pattern.nblock != nproc
               : pattern.nblock < 1 || pattern.nblock > block_limit(nproc)) {
    throw TopologyError("rank " + to_string(rank) + " cuts the data into " +
                        to_string(pattern.nblock) + " blocks; it must be " +
                        (per_rank ? "one for each rank" : "1 to " + to_string(block_limit(nproc))));
  }
  int width = 1;
  for (const Step& step : pattern.steps) {
    width = std::max(width, StepRules(pattern, step, collective, nproc, rank, root).check());
  }
  return width;
}

}  // namespace sc::detail
