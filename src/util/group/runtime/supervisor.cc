#include <util/group/runtime/supervisor.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

using namespace std::chrono_literals;
using std::to_string;

/// Reading the peers' logs disturbs them, so a wait does it only this often.
constexpr auto check_interval = 50ms;
constexpr auto report_after = 10min;
constexpr const char* same_calls =
    "; all ranks must make the same collective calls in the same order";

}  // namespace

void Supervisor::watch(std::vector<std::pair<int, RankStatus*>> statuses) {
  statuses_ = std::move(statuses);
  own_ = status_of(me_);
  own_->begin();
}

RankStatus* Supervisor::status_of(int rank) const {
  const auto found =
      std::ranges::lower_bound(statuses_, rank, {}, &std::pair<int, RankStatus*>::first);
  return found != statuses_.end() && found->first == rank ? found->second : nullptr;
}

void Supervisor::leave(const std::optional<std::string>& cause) noexcept {
  if (std::exchange(ended_, true)) return;
  failure_ = cause;
  if (!cause) return own_->end(RankStatus::State::gone, "");
  own_->end(RankStatus::State::failed,
            first_cause_.value_or("on rank " + to_string(me_) + ", " + *cause));
}

void Supervisor::refuse() const {
  throw CommunicationError(failure_ ? "the message group has failed: " + *failure_
                                    : "rank " + to_string(me_) + " has left this message group");
}

bool Supervisor::has_departed(int peer) const {
  RankStatus* status = status_of(peer);
  return status != nullptr && status->state() != RankStatus::State::running;
}

bool Supervisor::has_failed(int peer) const {
  RankStatus* status = status_of(peer);
  return status != nullptr && status->state() >= RankStatus::State::failed;
}

bool Supervisor::is_ahead(int peer) const {
  RankStatus* status = status_of(peer);
  return status != nullptr && status->find(ncall_ + 1);
}

std::optional<std::string> Supervisor::disagreement_with(int rank, RankStatus& theirs) const {
  for (auto number = ncall_ - std::min(ncall_, RankStatus::ncall_kept) + 1; number <= ncall_;
       ++number) {
    const std::optional<CallRecord> mine = own_->find(number);
    const std::optional<CallRecord> other = theirs.find(number);
    if (mine && other && *mine != *other) {
      return "calls disagree: rank " + to_string(me_) + " called " + mine->describe() +
             " where rank " + to_string(rank) + " called " + other->describe() + same_calls;
    }
  }
  return std::nullopt;
}

std::string Supervisor::describe(const Wait& wait) const {
  std::ostringstream text;
  text.precision(3);
  if (wait.activity != nullptr) {
    text << wait.activity << ": ";
  } else if (const std::optional<CallRecord> latest = own_->find(ncall_)) {
    text << latest->describe() << ": ";
  }
  text << "rank " << me_ << " of " << nproc_ << " waited ";
  if (wait.length >= check_interval) text << std::defaultfloat << wait.length.count() << " s ";
  text << "for " << (wait.peer < 0 ? "its peers" : "rank " + to_string(wait.peer));
  return text.str();
}

void Supervisor::check(const Wait& wait) {
  if (timeout_ > 0 && wait.length.count() >= timeout_) {
    throw Timeout(describe(wait) +
                  "; check that every rank makes this call, or raise \"timeout\" in the input");
  }
  if (wait.length < checked_at_) checked_at_ = {};
  if (wait.length < checked_at_ + check_interval) return;
  if (checked_at_ < report_after && wait.length >= report_after) {
    std::cerr << "scmsg: " + describe(wait) + ", and goes on waiting\n";
  }
  checked_at_ = wait.length;
  check_agreement();
}

void Supervisor::check_agreement() const {
  for (const auto& [rank, status] : statuses_) {
    if (auto text = disagreement_with(rank, *status)) throw CommunicationError(*text);
  }
}

void Supervisor::throw_departure(const Wait& wait) {
  if (!has_departed(wait.peer))
    throw CommunicationError(describe(wait) + ", which has left the group");
  RankStatus& status = *status_of(wait.peer);
  if (auto text = disagreement_with(wait.peer, status)) throw CommunicationError(*text);
  const RankStatus::State state = status.state();
  if (state == RankStatus::State::dead)
    throw CommunicationError(describe(wait) + ", whose process has ended");
  if (state == RankStatus::State::failed) first_cause_ = status.cause();
  throw CommunicationError(describe(wait) + (first_cause_ ? ", which has failed: " + *first_cause_
                                             : state == RankStatus::State::gone
                                                 ? ", which has left the group"
                                                 : ", which has failed"));
}

void Supervisor::throw_mismatch(int peer,
                                const std::optional<std::array<std::uint64_t, 2>>& lengths) const {
  if (RankStatus* status = status_of(peer)) {
    if (auto text = disagreement_with(peer, *status)) throw CommunicationError(*text);
  }
  const std::optional<CallRecord> latest = own_->find(ncall_);
  if (latest && lengths) {
    // Any other difference between the stamps makes a length that no memory holds, as a rule.
    constexpr std::uint64_t longest_likely = std::uint64_t{1} << largest_size_class;
    const auto [expected, sent] = *lengths;
    throw CommunicationError("calls disagree: in " + latest->describe() + ", rank " +
                             to_string(me_) + " expects " + to_string(expected) +
                             " bytes from rank " + to_string(peer) + ", which " +
                             (sent < longest_likely ? "sends " + to_string(sent)
                                                    : "gives other counts or is in another call"));
  }
  throw CommunicationError("calls disagree: rank " + to_string(me_) + " is in " +
                           (latest ? latest->describe() : "a call") +
                           ", and this or an earlier call of rank " + to_string(peer) +
                           " was a different one, or had another schedule" + same_calls);
}

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

}  // namespace sc::detail
