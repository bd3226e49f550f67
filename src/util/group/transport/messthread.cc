#include <util/group/messthread.h>

#include <exception>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include <util/group/runtime/placement.h>
#include <util/group/transport/thread_hub.h>

namespace sc {
namespace {

using detail::ThreadHub;

ClassDesc ThreadMessageGrp_cd(typeid(ThreadMessageGrp), "ThreadMessageGrp", 1, "public MessageGrp",
                              ClassDoc{"Ranks as threads of one process, with no launcher.",
                                       {{"n", "2", "The number of ranks, from 1 to 1024."}}},
                              nullptr, create<ThreadMessageGrp>);

ThreadHub::End* end_of(Transport::Request request) {
  return reinterpret_cast<ThreadHub::End*>(request);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

ThreadMessageGrp::ThreadMessageGrp(int n, const GroupOptions& options) : MessageGrp(options) {
  if (n < 1 || n > most_ranks) {
    throw ProgrammingError("the number of thread ranks must be from 1 to " +
                           std::to_string(most_ranks) + ", not " + std::to_string(n));
  }
  initialize_inert(0, std::make_shared<detail::Placement>(detail::Placement::one_node(n)),
                   "this ThreadMessageGrp only describes its ranks; start them with "
                   "sc::run(grp, fn), and communicate through the group that fn is given");
}

ThreadMessageGrp::ThreadMessageGrp(const Ref<KeyVal>& keyval)
    : ThreadMessageGrp(keyval->get_bounded("n", 2, 1, most_ranks), GroupOptions(keyval)) {}

ThreadMessageGrp::ThreadMessageGrp(std::shared_ptr<ThreadHub> hub, int me, int n,
                                   const GroupOptions& options)
    : MessageGrp(options), hub_(std::move(hub)) {
  on_failure([this, me] { hub_->end_rank(me); });
  initialize(me, n, 0);
}

void ThreadMessageGrp::start_ranks(const detail::RankFunction& fn) {
  const auto hub = std::make_shared<ThreadHub>(n());
  GroupOptions shared = options();
  shared.topology = topology_;
  std::vector<std::exception_ptr> escaped(n());
  const auto live = [&](int rank) {
    try {
      const Ref<ThreadMessageGrp> own = new ThreadMessageGrp(hub, rank, n(), shared);
      detail::run_as_rank(own, fn);
      own->leave();
      hub->end_rank(rank, /*failed=*/false);
    } catch (...) {
      escaped[rank] = std::current_exception();
      hub->end_rank(rank);
    }
  };
  {
    std::vector<std::jthread> threads;
    try {
      for (int rank = 0; rank < n(); ++rank) threads.emplace_back(live, rank);
    } catch (...) {
      for (auto rank = static_cast<int>(threads.size()); rank < n(); ++rank) hub->end_rank(rank);
      throw;
    }
  }
  // The rank that ended first has the cause; the others may only have been told of it.
  int first = -1;
  for (int rank = 0; rank < n(); ++rank) {
    if (escaped[rank] && (first < 0 || hub->end_order(rank) < hub->end_order(first))) first = rank;
  }
  if (first >= 0) std::rethrow_exception(escaped[first]);
}

void detail::run_ranks(const Ref<MessageGrp>& grp, const RankFunction& fn) {
  if (grp.null()) throw ProgrammingError("sc::run: the group is null");
  auto* threads = dynamic_cast<ThreadMessageGrp*>(grp.pointer());
  threads != nullptr && !threads->hub_ ? threads->start_ranks(fn) : run_as_rank(grp, fn);
}

Transport::Request ThreadMessageGrp::start_send(int target, int tag, const void* data,
                                                std::size_t nbyte) {
  return reinterpret_cast<Request>(
      hub_->start(me(), target, tag, /*is_send=*/true, const_cast<void*>(data), nbyte));
}

Transport::Request ThreadMessageGrp::start_recv(int sender, int tag, void* data,
                                                std::size_t nbyte) {
  return reinterpret_cast<Request>(hub_->start(sender, me(), tag, /*is_send=*/false, data, nbyte));
}

bool ThreadMessageGrp::test(Request request) { return hub_->test(end_of(request)); }

void ThreadMessageGrp::cancel(Request request) noexcept { hub_->cancel(end_of(request)); }

}  // namespace sc
