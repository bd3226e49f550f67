// One rank's part in a collective, as a topology describes it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <util/group/blocks.h>

namespace sc {

/// First every send reads its blocks; then the folds run in order. A step ends when all of its
/// transfers have been met, and it holds at most one message to and one from each peer.
struct Step {
  struct Send {
    int target;
    BlockSet blocks;
    Place from;
    bool operator==(const Send&) const = default;
  };
  /// `to` = `operands[0]` combined with `operands[1]`, that with `operands[2]`, and so on.
  /// With one operand it is a plain receive or a local copy.
  struct Fold {
    BlockSet blocks;
    std::vector<Place> operands;
    Place to;
    bool operator==(const Fold&) const = default;
  };

  std::vector<Send> sends;
  std::vector<Fold> folds;
  /// What an error calls this step: the iterator's step number, and whether it ran backwards.
  int number = 0;
  bool backwards = false;

  bool empty() const { return sends.empty() && folds.empty(); }
  bool operator==(const Step&) const = default;
};

struct Pattern {
  /// How many blocks the data is cut into. The same on all ranks.
  int nblock = 1;
  /// The most blocks that any rank stages or receives in a step, or keeps in scratch. The same on
  /// all ranks. A user's pattern need not set it: its proof measures it.
  int width = 1;
  std::vector<Step> steps;
  /// Set by the proof of a user's pattern: a hash of all ranks' steps, which their messages carry.
  std::uint32_t fingerprint = 0;
  /// For people: the algorithm, such as "recursive doubling", and why the topology chose it, such
  /// as "at most 32 KiB". Either may be empty. Equality and fingerprints ignore them.
  std::string name = {};
  std::string reason = {};

  Pattern named(std::string algorithm) && {
    name = std::move(algorithm);
    return std::move(*this);
  }
  /// Puts `why` in front of the reason that a topology further in may have given.
  Pattern because(std::string why) && {
    if (!reason.empty()) why.append("; ").append(reason);
    reason = std::move(why);
    return std::move(*this);
  }

  /// Appends an empty step, numbered by its position.
  Step& add_step() {
    steps.emplace_back();
    steps.back().number = static_cast<int>(steps.size()) - 1;
    return steps.back();
  }
  bool operator==(const Pattern& other) const {
    return nblock == other.nblock && width == other.width && steps == other.steps &&
           fingerprint == other.fingerprint;
  }
};

}  // namespace sc
