// Non-blocking calls, the help that groups give each other, and failure.
#include <util/group/runtime/group_core.h>

#include <util/group/runtime/group_wait.h>

namespace sc {

void MessageHandle::wait(MessageInfo* info) const { complete(/*waits=*/true, info); }
bool MessageHandle::test(MessageInfo* info) const { return complete(/*waits=*/false, info); }

bool MessageHandle::complete(bool waits, MessageInfo* info) const {
  if (!request_) return true;
  detail::Request& request = *request_;
  if (request.core && !request.core->complete(request, waits)) return false;
  request.core = nullptr;
  request.core_owner = nullptr;
  request.group = nullptr;
  if (request.queued && request.queued->error) std::rethrow_exception(request.queued->error);
  if (!request.transfer || request.is_send) return true;
  const MessageInfo found = detail::GroupCore::outcome(*request.transfer, request.me);
  if (info != nullptr) *info = found;
  return true;
}

namespace detail {

Request::~Request() {
  if (core) core->drop(*this);
}

MessageHandle GroupCore::issue(std::shared_ptr<Request> request) {
  request->me = me_;
  if (!request->is_done()) {
    request->core = this;
    if (is_owned_by_refs(*owner_)) {
      request->group = owner_;
    } else {
      request->core_owner = shared_from_this();
    }
  }
  publish_business();
  if (is_busy()) family_->adopt();
  return MessageHandle(std::move(request));
}

bool GroupCore::complete(Request& request, bool waits) {
  const Visit visit(*this);
  if (request.is_done()) return true;
  supervisor_.require_usable();
  Transfer* const transfer = request.transfer ? &*request.transfer : nullptr;
  if (waits && transfer != nullptr) return finish(*transfer, request.is_send), true;
  const auto attempt = [&] {
    const bool advanced = !request.is_done() && advance_own();
    return progress_of(request.is_done(), advanced);
  };
  const auto awaited = [&] {
    return transfer != nullptr ? transfer->heading.peer : awaited_in_queue();
  };
  try {
    if (waits) {
      wait(nullptr, attempt, awaited);
    } else if (attempt() == Progress::blocked) {
      const char* const activity = request.is_send ? "send" : "recv";
      note_idle_poll(transfer != nullptr ? activity : nullptr, awaited(),
                     [&] { return attempt() != Progress::blocked; });
    }
  } catch (...) {
    fail_and_rethrow();
  }
  return request.is_done();
}

void GroupCore::drop(Request& request) noexcept {
  // Another thread may be in a call of the group, and must be out of it first.
  while (!occupancy_.enter()) std::this_thread::yield();
  if (!supervisor_.has_ended() && !request.is_done() &&
      !(request.transfer && PointToPoint::withdraw(*request.transfer))) {
    end("the handle of a non-blocking call was dropped before that call had ended");
  }
  publish_business();
  occupancy_.exit();
}

void GroupCore::publish_business() {
  const bool has_calls = messages_.is_busy() || !queue_.empty();
  if (has_calls != is_busy()) family_->count_busy(has_calls ? 1 : -1);
  needs_help.store(has_calls, std::memory_order_relaxed);
}

bool GroupCore::advance_own() {
  bool advanced = messages_.is_busy() && messages_.advance();
  advanced |= !queue_.empty() && advance_queue();
  publish_business();
  return advanced;
}

bool GroupCore::advance_all_busy() {
  bool advanced = is_busy() && advance_own();
  // Going through all the members takes longer than a short call does.
  constexpr unsigned turns_between_help = 16;
  if (family_->nbusy() > static_cast<int>(is_busy()) && ++nturn_ % turns_between_help == 0) {
    advanced |= family_->help(/*stalled=*/false);
  }
  return advanced;
}

bool GroupCore::help(bool stalled) noexcept {
  if (!occupancy_.try_to_help()) return false;
  bool advanced = false;
  try {
    try {
      if (stalled && !supervisor_.has_ended()) messages_.drain();
      advanced = !supervisor_.has_ended() && advance_own();
    } catch (...) {
      fail_and_rethrow();
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): the group's next call says what it has met.
  }
  occupancy_.exit();
  return advanced;
}

bool GroupCore::attend_to_others() {
  messages_.drain();
  const bool advanced = family_->help(/*stalled=*/true);
  return family_->help_strangers() || advanced;
}

void GroupCore::note_idle_poll(const char* activity, int awaited,
                               const std::function<bool()>& attempt) {
  advance_all();
  if (nspin_ == 0) std::this_thread::yield();
  const auto now = Backoff::Clock::now();
  if (now - helped_at_ < std::chrono::microseconds(20)) return;
  helped_at_ = now;
  attend_to_others();
  transport_.progress();
  if (now - checked_at_ < std::chrono::milliseconds(50)) return;
  checked_at_ = now;
  Supervisor::Wait stall{activity, awaited, {}};
  const bool departed = (awaited >= 0 || activity != nullptr) && has_departed(stall.peer);
  if (attempt()) return;
  if (departed) supervisor_.throw_departure(stall);
  supervisor_.check_agreement();
}

bool GroupCore::has_departed(int& rank) const {
  if (rank == me_) return false;
  if (rank >= 0) return supervisor_.has_departed(rank) || messages_.has_left(rank);
  bool all_gone = true;
  for (int other = 0; other < nproc_; ++other) {
    if (other == me_) continue;
    if (supervisor_.has_failed(other)) return rank = other, true;
    all_gone = all_gone && has_departed(other);
  }
  if (all_gone) rank = (me_ + 1) % nproc_;
  return all_gone && nproc_ > 1;
}

void GroupCore::fail_and_rethrow() {
  try {
    try {
      throw;
    } catch (const StampMismatch& mismatch) {
      supervisor_.throw_mismatch(mismatch.peer, mismatch.lengths);
    } catch (const LoanRevoked& revoked) {
      supervisor_.throw_departure({"receiving", revoked.peer, {}});
    }
  } catch (...) {
    end(describe_current_exception());
    throw;
  }
}

void GroupCore::refuse_second_thread() const {
  throw ProgrammingError("on rank " + std::to_string(me_) +
                         ", a call began while another was under way in the same message group; "
                         "give each thread a clone");
}

}  // namespace detail
}  // namespace sc
