#include <gpu/host/team_record.h>

#include <algorithm>
#include <string>
#include <utility>

#include <gpu/host/kernel.h>
#include <util/group/channel/mailbox.h>

namespace sc::gpu::detail {
namespace {

using std::to_string;

/// A block with less than this to do spends its time on flags.
constexpr std::size_t least_bytes_a_block = 32 << 10;

}  // namespace

TeamRecord::TeamRecord(std::shared_ptr<Context> owner, int slot, std::uint64_t number,
                       std::vector<int> in_parent, std::vector<int> in_world)
    : context(std::move(owner)),
      parent_ranks(std::move(in_parent)),
      world_ranks(std::move(in_world)),
      state(context->prepare_slot(slot, number, world_ranks)) {}

void TeamRecord::launch(const Call& call, hipStream_t stream) const {
  const std::size_t nbyte = bytes_held(call, Holds::all, state.me, state.n);
  const auto nblock =
      static_cast<int>(std::clamp<std::size_t>(nbyte / least_bytes_a_block, 1, state.nchannel));
  const UsingDevice own(context->device());
  gpu::check(launch_collective(state, call, {0, nblock, context->nthread()}, stream),
             "starting a collective's kernel");
}

std::vector<std::vector<std::uint64_t>> TeamRecord::exchange(
    const std::vector<std::uint64_t>& words) const {
  auto* const whole = reinterpret_cast<std::uint64_t*>(context->control_buffer(state.slot));
  std::uint64_t* const own = whole + state.me * words.size();
  const std::size_t nbyte = words.size() * sizeof words[0];
  const hipStream_t stream = context->stream();
  const UsingDevice device(context->device());
  copy_async(own, words.data(), nbyte, stream);
  const Call call =
      make_call(Collective::allgather, Operation::none, own, std::ssize(words), whole);
  gpu::check(launch_collective(state, call, {state.nchannel, 1, context->nthread()}, stream),
             "starting a collective's kernel");
  // A copy to pageable memory may hold a lock of the runtime's while it waits, so it comes after.
  gpu::check(hipStreamSynchronize(stream), "a collective's kernel");
  check();
  std::vector<std::uint64_t> flat(state.n * words.size());
  copy_async(flat.data(), whole, state.n * nbyte, stream);
  gpu::check(hipStreamSynchronize(stream), "a copy");
  std::vector<std::vector<std::uint64_t>> all;
  for (auto part = flat.begin(); part != flat.end(); part += std::ssize(words))
    all.emplace_back(part, part + std::ssize(words));
  return all;
}

void TeamRecord::check() const {
  const std::uint64_t word = sc::detail::acquire(context->beacon().teams[state.slot].fault);
  if (word == 0) return;
  const FaultReport report = FaultReport::unpack(word);
  const auto name = [&](int rank) {
    return "rank " + to_string(rank) +
           (world_ranks[rank] == rank ? "" : " (world rank " + to_string(world_ranks[rank]) + ")");
  };
  const std::string where =
      "in a team of " + to_string(state.n) + ", a kernel of " + name(report.origin);
  if (report.fault == Fault::bad_argument) {
    throw ProgrammingError(where +
                           " gave a count, rank or channel that is out of range, or an address "
                           "outside the symmetric heap");
  }
  if (report.fault == Fault::disagreement) {
    throw CommunicationError("calls disagree: " + where + " met another call of " +
                             name(report.peer) +
                             "; all members must make the same calls in the same order");
  }
  const std::string waited = where + " waited for " + name(report.peer);
  if (report.fault == Fault::timeout) {
    throw Timeout(waited +
                  "; check that every member makes this call, or raise \"timeout\" in the input");
  }
  throw CommunicationError(waited + (report.fault == Fault::departed
                                         ? ", which has left, failed or died"
                                         : " until its host cancelled the wait"));
}

void TeamRecord::cancel() const {
  sc::detail::publish(context->beacon().teams[state.slot].cancelled, 1);
}

}  // namespace sc::gpu::detail
