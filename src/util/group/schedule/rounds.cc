#include <util/group/schedule/rounds.h>

#include <algorithm>

#include <util/group/schedule/rendezvous.h>

namespace sc::detail {

std::vector<TimedMessage> timed_messages(std::span<const Pattern> patterns) {
  std::vector<TimedMessage> messages;
  std::vector<int> clocks(patterns.size());
  for (const Rendezvous& meeting : order_steps(patterns)) {
    const std::size_t nearlier = messages.size();
    for (const auto& [rank, step] : meeting) {
      for (const Step::Send& send : step->sends) {
        messages.push_back({clocks[rank] + 1, rank, send.target, send.blocks});
      }
    }
    for (const TimedMessage& message : std::span(messages).subspan(nearlier)) {
      clocks[message.target] = std::max(clocks[message.target], message.round);
    }
  }
  return messages;
}

int rounds_of(std::span<const TimedMessage> messages) {
  return messages.empty() ? 0 : std::ranges::max(messages, {}, &TimedMessage::round).round;
}

}  // namespace sc::detail
