// When a collective's messages can travel.
#pragma once

#include <span>
#include <vector>

#include <util/group/pattern.h>

namespace sc::detail {

struct TimedMessage {
  /// From 1: one more than the latest of the messages that its sender has waited for.
  int round;
  /// From 1, and at least `round`: when it travels if a sender must wait for its target too.
  int step;
  int sender;
  int target;
  BlockSet blocks;
};

/// All messages of `patterns`, which has one for each rank. Throws as `order_steps` does.
std::vector<TimedMessage> timed_messages(std::span<const Pattern> patterns);

int steps_of(std::span<const TimedMessage> messages);
/// The most messages that wait one for the other.
int rounds_of(std::span<const TimedMessage> messages);
inline int rounds_of(std::span<const Pattern> patterns) {
  return rounds_of(timed_messages(patterns));
}

}  // namespace sc::detail
