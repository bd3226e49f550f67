#include <util/group/schedule/rounds.h>

#include <algorithm>

#include <util/group/schedule/rendezvous.h>

namespace sc::detail {

std::vector<TimedMessage> timed_messages(std::span<const Pattern> patterns) {
  std::vector<TimedMessage> messages;
  std::vector<int> clocks(patterns.size());
  std::vector<int> steps_done(patterns.size());
  for (const Rendezvous& meeting : order_steps(patterns)) {
    const std::size_t nearlier = messages.size();
    int latest = 0;
    for (const RankStep& member : meeting) latest = std::max(latest, steps_done[member.rank]);
    for (const auto& [rank, step] : meeting) {
      for (const Step::Send& send : step->sends) {
        messages.push_back({clocks[rank] + 1, latest + 1, rank, send.target, send.blocks});
      }
    }
    for (const TimedMessage& message : std::span(messages).subspan(nearlier)) {
      clocks[message.target] = std::max(clocks[message.target], message.round);
      steps_done[message.sender] = steps_done[message.target] = message.step;
    }
  }
  return messages;
}

int steps_of(std::span<const TimedMessage> messages) {
  return messages.empty() ? 0 : std::ranges::max(messages, {}, &TimedMessage::step).step;
}

int rounds_of(std::span<const TimedMessage> messages) {
  return messages.empty() ? 0 : std::ranges::max(messages, {}, &TimedMessage::round).round;
}

}  // namespace sc::detail
