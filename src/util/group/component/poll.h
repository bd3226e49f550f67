// Brings the ranks to one conclusion, or one error, about a component that is being opened.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <util/group/runtime/roll_call.h>
#include <util/group/runtime/supervisor.h>

namespace sc::detail {

/// Every step that involves peers begins with a ballot, so a rank that has thrown meets the others
/// at their next one, wherever they have got to.
class Poll {
 public:
  Poll(RollCall& roll_call, const Supervisor& supervisor, const char* component)
      : roll_call_(roll_call), supervisor_(supervisor), component_(component) {}

  /// Collective. The lowest rank on which `accepts` returns false. If it throws the same message on
  /// all ranks, each gets its own exception; if on fewer, all get a SystemException with the first.
  std::optional<int> first_to_decline(const std::function<bool()>& accepts);
  /// For `accepts`, before it makes a collective call.
  void go_on() { cast({Ballot::goes_on}, {}); }

 private:
  struct Ballot {
    enum Kind : std::uint8_t { accepts, declines, goes_on, threw };
    /// A whole word, so that no padding is sent.
    std::uint64_t kind;
    /// Of the message that was thrown.
    std::uint64_t length = 0;
    std::uint64_t hash = 0;
    bool operator==(const Ballot&) const = default;
  };

  /// Throws unless the error, if there is one, is this rank's too.
  std::vector<Ballot> cast(const Ballot& mine, const std::string& message);
  std::string message_of(int rank, std::size_t length, const std::string& mine);

  RollCall& roll_call_;
  const Supervisor& supervisor_;
  const char* component_;
  /// The error that all ranks have agreed on.
  std::exception_ptr verdict_;
};

}  // namespace sc::detail
