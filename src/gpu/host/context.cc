#include <gpu/host/context.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <gpu/host/agreement.h>
#include <gpu/host/kernel.h>
#include <gpu/host/schedule_table.h>
#include <util/group/channel/mailbox.h>
#include <util/group/runtime/call_record.h>

namespace sc::gpu::detail {
namespace {

using sc::detail::publish;
using sc::detail::round_up;

constexpr std::size_t alignment = 256;
/// Half of it covers the padding of a message to every member.
constexpr std::size_t least_step_bytes = 16 << 10;

/// How many teams' calls a rank can surely have on its device.
constexpr int calls_at_once = 2;

struct Capacity {
  std::array<char, 32> bus_id;
  /// Blocks of the library's kernel that the device holds at once.
  int nblock;
  int nthread;
  pid_t process;
  bool processes_take_turns;
  std::array<std::size_t, 4> options;
};

}  // namespace

Context::Layout Context::agree_on_layout(MessageGrp& grp, const GPUOptions& options, int device) {
  Capacity own{
      {},
      0,
      0,
      getpid(),
      vendor::processes_take_turns(device),
      {options.heap, options.work_space, std::size_t(options.teams), std::size_t(options.blocks)}};
  const auto failure = first_failure(grp, [&] {
    hipDeviceProp_t properties{};
    check(hipGetDeviceProperties(&properties, device), "asking about the device");
    check(hipDeviceGetPCIBusId(own.bus_id.data(), own.bus_id.size(), device),
          "asking about the device");
    own.nthread = std::min(options.threads, properties.maxThreadsPerBlock);
    check(resident_blocks(&own.nblock, own.nthread), "loading the library's kernel");
    own.nblock *= properties.multiProcessorCount;
  });
  if (failure) throw RuntimeError(*failure);

  // Blocks wait for each other, so those of all calls of all the ranks on a device must fit on it
  // together.
  const std::vector<Capacity> all = from_all_ranks(grp, own);
  auto nchannel = std::min<std::ptrdiff_t>(
      options.blocks, std::ptrdiff_t(options.work_space / (3 * least_step_bytes)) - 1);
  Layout layout{};
  for (const Capacity& other : all) {
    layout.takes_turns |=
        other.processes_take_turns && std::ranges::any_of(all, [&](const Capacity& third) {
          return third.bus_id == other.bus_id && third.process != other.process;
        });
    if (other.options != all[0].options) throw InputError("the ranks' GPU keywords differ");
    nchannel = std::min(nchannel, other.nblock / calls_at_once /
                                      std::ranges::count(all, other.bus_id, &Capacity::bus_id));
  }
  layout.nchannel = static_cast<int>(std::max<std::ptrdiff_t>(nchannel, 1));
  layout.nthread = own.nthread;
  const std::size_t nproc = grp.n();
  const std::size_t nused = layout.nchannel + 1;
  layout.step_bytes =
      std::max(least_step_bytes, options.work_space / (3 * nused) / alignment * alignment);
  layout.links = round_up(sizeof(TeamTable), alignment);
  layout.control = layout.links + nused * nproc * sizeof(Link);
  layout.mailrooms = layout.control + nproc * control_bytes;
  layout.schedules = layout.mailrooms + nused * mailroom_bytes;
  layout.work_space = layout.schedules + (256 << 10) + nproc * nproc * (4 << 10);
  layout.slot_bytes = layout.work_space + nused * 3 * layout.step_bytes;
  layout.heap_begin = (options.teams + nreserved_slot) * layout.slot_bytes;
  layout.heap_end = layout.heap_begin + round_up(options.heap, alignment);
  return layout;
}

Context::Context(MessageGrp& grp, const ComponentHost& host, const GPUOptions& options, int device)
    : slots(options.teams + nreserved_slot),
      grp_(&grp),
      topology_(grp.topology()),
      me_(grp.me()),
      device_(device),
      layout_(agree_on_layout(grp, options, device)),
      memory_(grp, device, layout_.heap_end),
      heap_(layout_.heap_end - layout_.heap_begin),
      stream_(make_stream()),
      beacon_(allocate_pinned(sizeof(Beacon))) {
  constexpr double longest_timeout = 1e12;
  beacon() = {
      1,
      static_cast<std::uint64_t>(std::ceil(std::min(host.timeout(), longest_timeout) * 1000)),
      0,
      0,
      {}};
  // Packets of an earlier group may have been left in this memory. An earlier team's do no harm.
  // It is done now because a memset waits for the kernels that run.
  if (!obstacle()) {
    check(hipMemsetAsync(memory_.base(me_), 0, layout_.heap_begin, stream()), "clearing the teams");
    check(hipStreamSynchronize(stream()), "clearing the teams");
  }
  watchdog_.emplace(host, beacon(), me_, grp.n());
}

void Context::close() noexcept {
  watchdog_.reset();
  grp_ = nullptr;
  for (Beacon::Team& team : beacon().teams) publish(team.cancelled, 1);
}

std::byte* Context::control_buffer(int slot) const {
  return memory_.base(me_) + slot * layout_.slot_bytes + layout_.control;
}

TeamState Context::state_in(int slot, const std::vector<int>& world_ranks) const {
  const std::size_t start = slot * layout_.slot_bytes;
  return {static_cast<int>(std::ranges::find(world_ranks, me_) - world_ranks.begin()),
          static_cast<int>(world_ranks.size()),
          slot,
          layout_.nchannel,
          layout_.step_bytes,
          memory_.base(me_),
          start,
          start + layout_.links,
          start + layout_.mailrooms,
          start + layout_.schedules,
          start + layout_.work_space,
          layout_.heap_begin,
          layout_.heap_end};
}

std::vector<std::byte> Context::prepare_slot(const TeamState& state, std::uint64_t team,
                                             const std::vector<int>& world_ranks) {
  TeamTable table{0, 0, &beacon(), state.slot, state.me, state.n, {}, {}};
  for (int member = 0; member < state.n; ++member) {
    table.world_ranks[member] = world_ranks[member];
    table.bases[member] = memory_.base(world_ranks[member]);
  }
  std::vector<std::byte> schedules = build_schedule_table(*topology_, state, table);
  if (schedules.size() > layout_.work_space - layout_.schedules) {
    throw TopologyError(std::string(topology_->class_name()) + "'s schedules take " +
                        std::to_string(schedules.size()) + " bytes, but a team has room for " +
                        std::to_string(layout_.work_space - layout_.schedules));
  }
  // A hash of the team's number is the stamp of a call 0, so no two teams' stamps run alike.
  Link link{};
  link.stamp = link.announced[0] = sc::detail::CallRecord{team, 0}.mixed_into(0) & Stamp::hash_mask;
  const std::vector<Link> links(std::size_t(state.n) * (state.nchannel + 1), link);

  const UsingDevice own(device_);
  copy_async(state.base + state.table, &table, sizeof table, stream());
  copy_async(state.base + state.links, links.data(), links.size() * sizeof link, stream());
  copy_async(state.base + state.schedules, schedules.data(), schedules.size(), stream());
  check(hipStreamSynchronize(stream()), "setting up a team");
  publish(beacon().teams[state.slot].fault, 0);
  publish(beacon().teams[state.slot].cancelled, grp_ == nullptr);
  slots[state.slot] = {team, world_ranks, true};
  return schedules;
}

std::shared_ptr<void> Context::allocate(std::size_t nbyte) {
  if (grp_ == nullptr)
    throw ProgrammingError("the group of this symmetric heap has been destroyed");
  const std::size_t offset = heap_.take(*grp_, nbyte);
  return {memory_.base(me_) + layout_.heap_begin + offset,
          [context = shared_from_this(), offset](void*) { context->heap_.give_back(offset); }};
}

}  // namespace sc::gpu::detail
