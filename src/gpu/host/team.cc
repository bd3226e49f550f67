#include <gpu/team.h>

#include <algorithm>
#include <string>

#include <gpu/device/served.h>
#include <gpu/host/module.h>
#include <gpu/host/team_record.h>
#include <util/group/runtime/arguments.h>
#include <util/group/runtime/call_record.h>

namespace sc::gpu {
namespace {

std::optional<Span> span_of(const std::vector<int>& ranks) {
  const Span span{ranks[0], ranks.size() > 1 ? ranks[1] - ranks[0] : 1,
                  static_cast<int>(ranks.size())};
  const auto uneven = [&](int before, int after) { return after - before != span.stride; };
  return std::ranges::adjacent_find(ranks, uneven) == ranks.end() ? std::optional(span)
                                                                  : std::nullopt;
}

std::optional<std::string> fault_in_device_call(const Call& call, const detail::TeamRecord& team) {
  const detail::TeamState& state = team.state;
  if (auto fault = sc::detail::fault_in_call(call, state.me, state.n)) return fault;
  if (!detail::device_serves(call, traits(call.collective)))
    return "the device lacks this operation on this type";
  for (const detail::Buffer& buffer : detail::buffers_of(call, state.me, state.n)) {
    if (buffer.nbyte > 0 &&
        detail::residence_of(buffer, team.context->device()) != detail::Residence::own_device) {
      return "a buffer is not memory of this rank's device";
    }
  }
  return std::nullopt;
}

const detail::Module& module_of(const MessageGrp& grp) {
  for (const CollectiveModule* module : grp.modules()) {
    if (const auto* found = dynamic_cast<const detail::Module*>(module)) return *found;
  }
  throw ProgrammingError(
      "this group has no GPU: give it topology<GPUIPCTopology>: (), or components: [ "
      "<GPUComponent>: () ]");
}

}  // namespace

detail::TeamRecord& Team::record() const {
  if (!record_) throw ProgrammingError("this rank is not in the team, or has destroyed it");
  return *record_;
}

int Team::me() const { return record().state.me; }
int Team::n() const { return record().state.n; }
int Team::device() const { return record().context->device(); }
Team Team::parent() const { return Team(record().parent.lock()); }
std::optional<Span> Team::span_in_parent() const { return span_of(record().parent_ranks); }
std::optional<Span> Team::span_in_world() const { return span_of(record().world_ranks); }
TeamView Team::view() const { return TeamView(record().state); }
void Team::check() const { record().check(); }
void Team::cancel() const { record().cancel(); }

int Team::translate(int rank, const Team& other) const {
  if (const auto fault = sc::detail::fault_in_rank("rank", rank, n()))
    throw ProgrammingError("translate: " + *fault);
  if (other.record().context != record().context)
    throw ProgrammingError("translate: the teams belong to different groups");
  const std::vector<int>& members = other.record().world_ranks;
  const auto found = std::ranges::find(members, record().world_ranks[rank]);
  return found == members.end() ? -1 : static_cast<int>(found - members.begin());
}

Team Team::split(const std::vector<int>& ranks) const {
  check();
  return Team(detail::split_team(record_, ranks));
}

Team Team::split_strided(int start, int stride, int size) const {
  // One rank too many, or one out of range, is enough for `split` to refuse on every member.
  std::vector<int> ranks(std::clamp(size, 0, n() + 1));
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    ranks[i] = static_cast<int>(std::clamp<long>(start + static_cast<long>(i) * stride, -1, n()));
  }
  return split(ranks);
}

void Team::enqueue(const Call& call, hipStream_t stream) const {
  detail::TeamRecord& team = record();
  team.check();
  if (const auto fault = fault_in_device_call(call, team)) {
    ++team.state.nrefused;
    throw ProgrammingError(sc::detail::call_name(call.collective, call.operation) + " on rank " +
                           std::to_string(me()) + " of a team: " + *fault);
  }
  team.launch(call, stream);
}

void Team::synchronize(hipStream_t stream) const {
  gpu::check(hipStreamSynchronize(stream), "work on the stream");
  check();
}

int device_of(const MessageGrp& grp) { return module_of(grp).device(); }
Team world(const MessageGrp& grp) { return Team(module_of(grp).world()); }

}  // namespace sc::gpu
