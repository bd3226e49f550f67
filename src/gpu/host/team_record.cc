#include <gpu/host/team_record.h>

#include <algorithm>
#include <string>
#include <utility>

#include <gpu/device/served.h>
#include <gpu/host/kernel.h>
#include <util/group/channel/mailbox.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {
namespace {

using std::to_string;

/// A block with less than this to do spends its time on flags.
constexpr std::size_t least_bytes_a_block = 16 << 10;
/// Of each block of the data, while there are channels left: a packet for each thread.
constexpr std::size_t most_packet_bytes_a_block = most_packet_threads * packet_payload;

}  // namespace

TeamRecord::TeamRecord(std::shared_ptr<Context> owner, int slot, std::uint64_t number,
                       std::vector<int> in_parent, std::vector<int> in_world)
    : context(std::move(owner)),
      parent_ranks(std::move(in_parent)),
      world_ranks(std::move(in_world)),
      state(context->state_in(slot, world_ranks)),
      schedules_(context->prepare_slot(state, number, world_ranks)) {}

int TeamRecord::launch_on(int first_channel, int nchannel, const Call& call, hipStream_t stream,
                          std::uint64_t* finished) const {
  using namespace sc::detail;
  const Plan plan = state.plan(call, traits(call.collective), schedules_.data());
  const auto nshare_for = [&](std::size_t n) {
    return static_cast<int>(std::clamp<std::size_t>(n, 1, nchannel));
  };
  const std::size_t block_bytes =
      Slices(call, plan.shape, plan.schedule.nblock, 0, nullptr).piece();
  const std::size_t packet_share =
      std::clamp<std::size_t>(plan.schedule.packet_bytes, 1, most_packet_bytes_a_block);
  int nshare = nshare_for(divide_up(block_bytes, packet_share));
  const std::size_t share = round_up(divide_up(block_bytes, nshare), line_bytes);
  int nthread = context->nthread();
  const bool as_packets = fits_packets(call, plan.schedule, share);
  if (as_packets) {
    nthread = std::min(nthread, share > most_packet_bytes_a_block / 2 ? most_packet_threads
                                                                      : most_packet_threads / 2);
  } else {
    nshare = nshare_for(bytes_held(call, Holds::all, state.me, state.n) / least_bytes_a_block);
  }
  const UsingDevice own(context->device());
  gpu::check(launch_collective({state, call, plan, {first_channel, 0, nshare}, finished},
                               as_packets, nthread, stream),
             "starting a collective's kernel");
  return nshare;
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
  launch_on(state.nchannel, 1, call, stream, nullptr);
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
