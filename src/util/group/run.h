// sc::run: one way to start a program's ranks, whether they are processes or threads.
#pragma once

#include <functional>
#include <type_traits>

#include <util/ref/ref.h>

namespace sc {

class MessageGrp;

namespace detail {
using RankFunction = std::function<void(const Ref<MessageGrp>&)>;
void run_ranks(const Ref<MessageGrp>& grp, const RankFunction& fn);
/// Calls `fn` with `grp` as this thread's default group; if it throws, `grp` fails.
void run_as_rank(const Ref<MessageGrp>& grp, const RankFunction& fn);
}  // namespace detail

/// Calls `fn` once for each rank of `grp` that lives in this process: `n` times at once for a
/// ThreadMessageGrp, and otherwise once. `fn` takes that rank's own group, as a Ref, a pointer or
/// a reference, or takes nothing and uses the default group. An exception that leaves `fn` fails
/// the group, so that no rank waits for ever, and the first one is thrown again here.
template <class Function>
void run(const Ref<MessageGrp>& grp, Function&& fn) {
  detail::run_ranks(grp, [&fn]([[maybe_unused]] const auto& own) {
    if constexpr (std::is_invocable_v<Function&, const Ref<MessageGrp>&>) {
      fn(own);
    } else if constexpr (std::is_invocable_v<Function&, MessageGrp&>) {
      fn(*own);
    } else {
      fn();
    }
  });
}

}  // namespace sc
