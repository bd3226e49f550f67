#include <algorithm>
#include <string>
#include <utility>

#include <util/group/schedule.h>

namespace sc {
namespace {

/// A pass while its ports can still grow.
struct Draft {
  BlockSet blocks;
  std::vector<Place> sources;
  std::vector<Port> sinks;
  int step = 0;
};

PassShape shape_of(const Draft& draft) {
  if (draft.blocks.count > 1 || draft.sinks.size() > 1) return PassShape::general;
  std::string kinds;
  for (const Place source : draft.sources) kinds += source.is_peer() ? 'p' : 'b';
  if (draft.sinks[0].place.is_peer()) return kinds == "b" ? PassShape::send : PassShape::general;
  return kinds == "p"    ? PassShape::receive
         : kinds == "b"  ? PassShape::copy
         : kinds == "pb" ? PassShape::fold_from_left
         : kinds == "bp" ? PassShape::fold_from_right
                         : PassShape::general;
}

bool holds_user_data(Place place) { return place == Place::input() || place == Place::output(); }

bool same_value(const Step::Send& a, const Step::Send& b) {
  return a.from == b.from && a.blocks == b.blocks;
}

/// Whether `next` only sends, to other peers, the one value that `step` only sends.
bool continues_multicast(const Step& step, const Step& next) {
  if (!step.folds.empty() || !next.folds.empty() ||
      step.sends.size() + next.sends.size() > max_peers_per_step) {
    return false;
  }
  const auto same = [&](const Step::Send& send) { return same_value(send, step.sends[0]); };
  const auto to_new_peer = [&](const Step::Send& send) {
    return std::ranges::find(step.sends, send.target, &Step::Send::target) == step.sends.end();
  };
  return std::ranges::all_of(step.sends, same) && std::ranges::all_of(next.sends, same) &&
         std::ranges::all_of(next.sends, to_new_peer);
}

std::vector<Step> merge_steps(std::vector<Step> steps) {
  std::vector<Step> merged;
  for (Step& step : steps) {
    if (step.empty()) continue;
    if (!merged.empty() && continues_multicast(merged.back(), step)) {
      merged.back().sends.insert(merged.back().sends.end(), step.sends.begin(), step.sends.end());
    } else {
      merged.push_back(std::move(step));
    }
  }
  return merged;
}

class Compiler {
 public:
  Compiler(std::vector<Step> steps, bool in_place) : steps_(std::move(steps)), in_place_(in_place) {
    for (int step = 0; step < nstep(); ++step) {
      for (const Step::Send& send : steps_[step].sends) add_send(step, send);
      for (const Step::Fold& fold : steps_[step].folds) {
        drafts_.push_back({fold.blocks, fold.operands, {{fold.to}}, step});
      }
    }
    drop_unread_scratch();
  }

  int nstep() const { return static_cast<int>(steps_.size()); }

  void emit(Schedule& schedule) const {
    // The first step that may have lent the input, and the output.
    int first_loan[2] = {nstep(), nstep()};
    for (const Draft& draft : drafts_) {
      const Place to = draft.sinks[0].place;
      Pass pass{draft.blocks,
                static_cast<int>(schedule.ports.size()),
                static_cast<int>(draft.sources.size()),
                static_cast<int>(draft.sinks.size()),
                static_cast<int>(draft.sinks.size()) - !to.is_peer(),
                draft.step,
                holds_user_data(to) && first_loan[memory_of(to).buffer()] < draft.step,
                shape_of(draft)};
      schedule.passes.push_back(pass);
      for (const Place source : draft.sources) schedule.ports.push_back({source});
      for (const Port& sink : draft.sinks) {
        schedule.ports.push_back(sink);
        if (!sink.lendable) continue;
        int& first = first_loan[memory_of(to.is_peer() ? draft.sources[0] : to).buffer()];
        first = std::min(first, sink.step);
      }
    }
  }

 private:
  Place memory_of(Place place) const {
    return in_place_ && place == Place::input() ? Place::output() : place;
  }
  bool touches(Place place, BlockSet blocks, const Step::Send& send) const {
    return memory_of(place) == memory_of(send.from) && blocks.overlaps(send.blocks);
  }
  bool writes(const Step::Fold& fold, const Step::Send& send) const {
    return touches(fold.to, fold.blocks, send);
  }

  /// How many transfers of a step read or write the blocks of `send`.
  int count_uses(const Step& step, const Step::Send& send) const {
    int uses = 0;
    for (const Step::Send& other : step.sends) uses += touches(other.from, other.blocks, send);
    for (const Step::Fold& fold : step.folds) {
      uses += writes(fold, send);
      for (const Place operand : fold.operands) uses += touches(operand, fold.blocks, send);
    }
    return uses;
  }

  /// Whether no other peer can still be reading the sent blocks, and the only thing that next
  /// happens to them is that the target replaces them.
  bool replaced_by_target(int step, const Step::Send& send) const {
    if (step + 1 == nstep()) return false;
    const auto is_reply = [&](const Step::Fold& fold) {
      return fold.operands == std::vector{Place::peer(send.target)} && fold.blocks == send.blocks &&
             writes(fold, send);
    };
    const auto sends_them = [&](const Step& earlier) {
      return std::ranges::any_of(earlier.sends, [&](const Step::Send& other) {
        return touches(other.from, other.blocks, send);
      });
    };
    return std::ranges::any_of(steps_[step + 1].folds, is_reply) &&
           count_uses(steps_[step], send) == 1 && count_uses(steps_[step + 1], send) == 1 &&
           std::none_of(steps_.begin(), steps_.begin() + step, sends_them);
  }

  /// The pass that already has the value of `send` in hand: a send of this step, or the fold of
  /// the step before that made it.
  Draft* pass_holding(int step, const Step::Send& send) {
    for (auto draft = drafts_.rbegin(); draft != drafts_.rend() && draft->step >= step - 1;
         ++draft) {
      const Place to = draft->sinks[0].place;
      const bool same_blocks = draft->blocks == send.blocks;
      if (draft->step == step && same_blocks && draft->sources[0] == send.from) return &*draft;
      if (touches(to, draft->blocks, send)) return same_blocks ? &*draft : nullptr;
    }
    return nullptr;
  }

  void add_send(int step, const Step::Send& send) {
    Draft* draft = pass_holding(step, send);
    if (draft == nullptr) draft = &drafts_.emplace_back(Draft{send.blocks, {send.from}, {}, step});
    Port sink{Place::peer(send.target), step};
    sink.replies = std::ranges::find(draft->sources, sink.place) != draft->sources.end();
    sink.lendable = holds_user_data(send.from) &&
                    std::ranges::none_of(steps_[step].folds, [&](const Step::Fold& fold) {
                      return writes(fold, send);
                    });
    // After a fused send, the rest of the step before may still read the blocks.
    sink.writable = sink.lendable && draft->step == step && replaced_by_target(step, send);
    draft->sinks.push_back(sink);
  }

  /// A value that was put in scratch only to be sent on need not be stored at all.
  void drop_unread_scratch() {
    std::vector<BlockSet> read_later;
    // NOLINTNEXTLINE(modernize-loop-convert): Clang 15 cannot compile GCC 12's views.
    for (auto draft = drafts_.rbegin(); draft != drafts_.rend(); ++draft) {
      const auto overlaps = [&](BlockSet blocks) { return blocks.overlaps(draft->blocks); };
      if (draft->sinks.size() > 1 && draft->sinks[0].place == Place::scratch() &&
          std::none_of(read_later.rbegin(), read_later.rend(), overlaps)) {
        draft->sinks.erase(draft->sinks.begin());
      }
      if (std::ranges::count(draft->sources, Place::scratch()) > 0) {
        read_later.push_back(draft->blocks);
      }
    }
  }

  std::vector<Step> steps_;
  bool in_place_;
  std::vector<Draft> drafts_;
};

}  // namespace

Schedule compile(Pattern pattern, bool in_place) {
  const Compiler compiler(merge_steps(std::move(pattern.steps)), in_place);
  Schedule schedule{pattern.nblock, pattern.width, compiler.nstep(), pattern.fingerprint, {}, {}};
  compiler.emit(schedule);
  return schedule;
}

}  // namespace sc
