#include <util/group/runtime/group_core.h>

#include <util/group/runtime/arguments.h>
#include <util/group/runtime/backoff.h>

namespace sc::detail {
namespace {

/// A wait that is shorter than this is over before the host's MPI or a sender can be in need.
constexpr std::chrono::microseconds attend_to_others_after{20};
/// Asking whether the peer still lives takes a system call.
constexpr std::chrono::milliseconds ask_after_peer_after{2};

}  // namespace

template <class Attempt, class Awaited>
[[gnu::always_inline]] inline void GroupCore::wait(const char* activity, Attempt attempt,
                                                   Awaited awaited) {
  Backoff backoff(nspin_);
  for (Progress progress = attempt(); progress != Progress::done; progress = attempt()) {
    if (progress == Progress::advanced) backoff = Backoff(nspin_);
    if (backoff.spin()) continue;
    const Backoff::Clock::duration waited = backoff.rest();
    if (waited < attend_to_others_after) continue;

    const Supervisor::Wait stall{activity, awaited(), waited};
    const bool departed = waited >= ask_after_peer_after && supervisor_.has_departed(stall.peer);
    messages_.drain();
    // Whatever happened while this rank rested must count before any verdict.
    progress = attempt();
    if (progress == Progress::done) return;
    if (progress == Progress::advanced) {
      backoff = Backoff(nspin_);
      continue;
    }
    if (departed && awaited() == stall.peer) supervisor_.throw_departure(stall);
    supervisor_.check(stall);
    transport_.progress();
  }
}

void GroupCore::fail_and_rethrow() {
  collective_lane_.abandon();
  message_lane_.abandon();
  for (const Served& served : modules_) served.module->abandon();
  try {
    try {
      throw;
    } catch (const StampMismatch& mismatch) {
      supervisor_.throw_mismatch(mismatch.peer);
    } catch (const LoanRevoked& revoked) {
      supervisor_.throw_departure({"receiving", revoked.peer, {}});
    }
  } catch (...) {
    supervisor_.leave(describe_current_exception());
    throw;
  }
}

void GroupCore::refuse_collective(const std::string& name, const std::string& fault) {
  // If other ranks did make the call, this rank's next one must not be taken for it.
  supervisor_.enter(CallRecord::of(Call{}, CallRecord::Origin::refused));
  throw ProgrammingError(name + " on rank " + std::to_string(me_) + ": " + fault);
}

[[gnu::always_inline]] inline void GroupCore::finish(CollectiveModule& module) {
  wait(nullptr, [&] { return module.advance(); }, [&] { return module.awaited(); });
}

void GroupCore::collective(const Call& call) {
  supervisor_.require_usable();
  if (!is_plainly_valid(call, nproc_)) {
    if (const auto fault = fault_in_call(call, me_, nproc_)) {
      refuse_collective(call_name(call.collective, call.operation), *fault);
    }
  }
  const std::uint64_t stamp = supervisor_.enter(CallRecord::of(call, CallRecord::Origin::user));
  try {
    // The schedules take every call, so the search ends there at the latest.
    const Served* served = modules_.data();
    while (!served->module->start(call, stamp)) ++served;
    finish(*served->module);
  } catch (const TopologyError&) {
    throw;
  } catch (...) {
    fail_and_rethrow();
  }
}

void GroupCore::exchange_bytes(const void* mine, std::size_t nbyte, void* all) {
  supervisor_.require_usable();
  const Call call{Collective::allgather,
                  Element::opaque,
                  Operation::none,
                  0,
                  static_cast<Count>(nbyte),
                  1,
                  mine,
                  all};
  try {
    control_.start(call, supervisor_.enter(CallRecord::of(call, CallRecord::Origin::library)));
    finish(control_);
  } catch (...) {
    fail_and_rethrow();
  }
}

void GroupCore::check_transfer(const char* name, const char* role, int peer, const void* data,
                               Count n, std::size_t element_size) const {
  supervisor_.require_usable();
  std::optional<std::string> fault = fault_in_rank(role, peer, nproc_);
  if (!fault) fault = fault_in_count(n, element_size);
  if (!fault) fault = fault_in_buffer(data, n);
  if (fault) throw ProgrammingError(name + (" on rank " + std::to_string(me_)) + ": " + *fault);
}

void GroupCore::send(int target, const void* data, Count n, std::size_t element_size) {
  check_transfer("send", "target", target, data, n, element_size);
  PointToPoint::Transfer transfer{target, static_cast<std::byte*>(const_cast<void*>(data)),
                                  static_cast<std::size_t>(n) * element_size};
  try {
    wait(
        "send", [&] { return messages_.advance_send(transfer); },
        [&] { return message_lane_.awaited(); });
  } catch (...) {
    fail_and_rethrow();
  }
}

std::size_t GroupCore::recv(int sender, void* data, Count n, std::size_t element_size) {
  check_transfer("recv", "sender", sender, data, n, element_size);
  const auto refuse = [&](const std::string& why) {
    throw ProgrammingError("recv on rank " + std::to_string(me_) + ": " + why);
  };
  if (sender == me_ && !messages_.has_kept_message_from(me_)) {
    refuse("this rank has sent nothing to itself, and would wait for ever");
  }
  const std::size_t room = static_cast<std::size_t>(n) * element_size;
  PointToPoint::Transfer transfer{sender, static_cast<std::byte*>(data), room};
  try {
    wait("recv", [&] { return messages_.advance_recv(transfer); }, [&] { return sender; });
  } catch (...) {
    fail_and_rethrow();
  }
  if (transfer.nbyte > room) {
    refuse("the message from rank " + std::to_string(sender) + " has " +
           std::to_string(transfer.nbyte) + " bytes, but the buffer only " + std::to_string(room));
  }
  return transfer.nbyte;
}

}  // namespace sc::detail
