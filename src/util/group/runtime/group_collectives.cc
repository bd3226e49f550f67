// A GroupCore's collective calls, blocking and queued.
#include <algorithm>

#include <util/group/runtime/arguments.h>
#include <util/group/runtime/group_wait.h>

namespace sc::detail {

using Origin = CallRecord::Origin;

void GroupCore::refuse_collective(const std::string& name, const std::string& fault) {
  // If other ranks did make the call, this rank's next one must not be taken for it.
  if (queue_.empty()) {
    supervisor_.enter(CallRecord::of(Call{}, Origin::refused));
  } else {
    ++queue_.back().nrefused_after;
  }
  throw ProgrammingError(name + " on rank " + std::to_string(me_) + ": " + fault);
}

[[gnu::always_inline]] inline void GroupCore::check_call(const Call& call) {
  modules_->before_collective();
  supervisor_.require_usable();
  if (is_plainly_valid(call, nproc_)) return;
  if (const auto fault = fault_in_call(call, me_, nproc_)) {
    refuse_collective(call_name(call.collective, call.operation), *fault);
  }
}

void GroupCore::describe_parts(Call& call, const Division& division, UnevenLayout& layout) {
  modules_->before_collective();
  supervisor_.require_usable();
  const auto refuse = [&](const std::string& fault) {
    refuse_collective(call_name(call.collective, call.operation, /*uneven=*/true), fault);
  };
  if (!layout.describe(call, division, me_, nproc_)) refuse(layout.fault());
  if (!traits(call.collective).combines) return;
  if (const auto fault = fault_in_operation(call)) refuse(*fault);
}

[[gnu::always_inline]] inline CollectiveModule& GroupCore::begin(const Call& call, bool blocks) {
  lane_.lend_to_transport(blocks && supervisor_.timeout() == 0);
  if (logs_calls_) [[unlikely]]
    began_ = CallLog::Clock::now();
  return modules_->start(call, supervisor_.enter(CallRecord::of(call, Origin::user)));
}

void GroupCore::log(const Call& call) {
  const auto held = [&](int side, Holds holds) {
    if (call.uneven == nullptr) return bytes_held(call, holds, me_, nproc_);
    std::size_t nbyte = 0;
    for (int rank = 0; rank < nproc_; ++rank) nbyte += call.uneven->extents[side][rank].nbyte;
    return nbyte;
  };
  const CollectiveTraits& shape = traits(call.collective);
  family_->log().add(call, std::max(held(0, shape.input), held(1, shape.output)), began_);
}

[[gnu::always_inline]] inline void GroupCore::run(const Call& call) {
  try {
    if (!queue_.empty()) [[unlikely]]
      finish_queue();
    CollectiveModule& module = begin(call, /*blocks=*/true);
    wait(nullptr, [&] { return module.advance(); }, [&] { return module.awaited(); });
  } catch (const TopologyError&) {
    throw;
  } catch (...) {
    fail_and_rethrow();
  }
  if (logs_calls_) [[unlikely]]
    log(call);
}

void GroupCore::collective(const Call& call) {
  const Visit visit(*this);
  check_call(call);
  run(call);
}

void GroupCore::collective(Call& call, const Division& division) {
  const Visit visit(*this);
  describe_parts(call, division, layout_);
  run(call);
}

MessageHandle GroupCore::start(const Call& call, const Division* division,
                               std::shared_ptr<void> kept) {
  const Visit visit(*this);
  auto request = std::make_shared<Request>(std::move(kept));
  QueuedCall& queued = request->queued.emplace();
  queued.call = call;
  division != nullptr ? describe_parts(queued.call, *division, queued.layout) : check_call(call);
  queue_.push_back(queued);
  try {
    modules_->foresee(queued.call);
    advance_queue();
  } catch (...) {
    fail_and_rethrow();
  }
  return issue(std::move(request));
}

bool GroupCore::advance_queue() {
  bool advanced = false;
  for (; !queue_.empty(); queue_.pop_front(), advanced = true) {
    QueuedCall& first = queue_.front();
    try {
      if (serving_ == nullptr) serving_ = &begin(first.call, /*blocks=*/false);
      const Progress progress = serving_->advance();
      if (progress != Progress::done) return advanced || progress == Progress::advanced;
      if (logs_calls_) log(first.call);
    } catch (const TopologyError&) {
      first.error = std::current_exception();
    }
    serving_ = nullptr;
    first.done = true;
    for (int i = 0; i < first.nrefused_after; ++i) {
      supervisor_.enter(CallRecord::of(Call{}, Origin::refused));
    }
  }
  return advanced;
}

void GroupCore::finish_queue() {
  const auto attempt = [&] {
    const bool advanced = advance_own();
    return progress_of(queue_.empty(), advanced);
  };
  wait(nullptr, attempt, [&] { return awaited_in_queue(); });
}

void GroupCore::exchange_bytes(const void* mine, std::size_t nbyte, void* all) {
  supervisor_.require_usable();
  const Call call =
      make_call(Collective::allgather, Operation::none, static_cast<const std::byte*>(mine),
                static_cast<Count>(nbyte), static_cast<std::byte*>(all));
  try {
    if (!queue_.empty()) finish_queue();
    executor_.start(control_.find(call, 0), call,
                    supervisor_.enter(CallRecord::of(call, Origin::library)));
    wait(nullptr, [&] { return executor_.advance(); }, [&] { return lane_.awaited(); });
  } catch (...) {
    fail_and_rethrow();
  }
}

}  // namespace sc::detail
