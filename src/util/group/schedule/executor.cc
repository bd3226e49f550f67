#include <util/group/schedule/executor.h>

#include <algorithm>
#include <memory>
#include <string>

namespace sc::detail {
namespace {

constexpr int most_ports = max_peers_per_step + 1;

[[noreturn, gnu::noinline]] void throw_mismatch(int sender) { throw StampMismatch(sender); }

}  // namespace

Executor::Executor(Lane& lane, int me)
    : lane_(lane), me_(me), step_bytes_(lane.sizes().step_bytes), scratch_(step_bytes_) {}

void Executor::limit_step(std::size_t nbyte) { step_bytes_ = std::min(step_bytes_, nbyte); }

void Executor::start(const Schedule& schedule, const Call& call, std::uint64_t stamp) {
  std::construct_at(&slices_, call, traits(call.collective), schedule.nblock, me_, scratch_.data());
  if (slices_.piece() * schedule.width > step_bytes_) cut_into_slices(schedule);
  folder_.select(call);
  schedule_ = &schedule;
  ports_ = schedule.ports.data();
  pass_ = schedule.passes.data();
  end_ = pass_ + schedule.passes.size();
  stamp_ = stamp ^ schedule.fingerprint;
  slice_time_ = 0;
}

void Executor::cut_into_slices(const Schedule& schedule) {
  const std::size_t granule = slices_.granule();
  const auto width = static_cast<std::size_t>(schedule.width);
  if (granule * width > lane_.sizes().step_bytes) {
    throw TopologyError("a step holds " + std::to_string(width) + " elements of " +
                        std::to_string(granule) + " bytes, but may hold at most " +
                        std::to_string(lane_.sizes().step_bytes) + " bytes");
  }
  slices_.limit(step_bytes_ / width);
}

bool Executor::next_slice() {
  if (!slices_.next()) return false;
  slice_time_ += schedule_->nstep;
  pass_ = schedule_->passes.data();
  return true;
}

/// For a named shape the compiler knows every port's kind, and leaves of this one code only what
/// that pass needs. That is most of the cost of a short message.
template <PassShape Shape>
[[gnu::noinline]] bool Executor::attempt(const Pass& pass) {
  using enum PassShape;
  constexpr bool known = Shape != general;
  constexpr int known_sources = Shape == fold_from_left || Shape == fold_from_right ? 2 : 1;
  const int nsource = known ? known_sources : pass.nsource;
  const int nsink = known ? 1 : pass.nsink;
  const Port* const sources = ports_ + pass.first_port;
  const Port* const sinks = sources + nsource;
  const auto receives = [&](int i) {
    return known ? Shape != send && i == (Shape == fold_from_right) : sources[i].place.is_peer();
  };
  const bool stores = known ? Shape != send : !sinks[0].place.is_peer();
  const BlockSet blocks = known ? BlockSet{pass.blocks.first} : pass.blocks;
  const std::size_t nbyte = slices_.bytes_of(blocks);
  const std::size_t piece = known ? nbyte : slices_.piece();

  for (int i = 0; i < nsource; ++i) {
    if (!receives(i)) continue;
    std::uint64_t stamp = 0;
    if (!lane_.head(sources[i].place.valid_rank(), nbyte, stamp)) return false;
    if (stamp != stamp_) [[unlikely]]
      throw_mismatch(sources[i].place.valid_rank());
  }
  if (stores && pass.overwrites_loans && !lane_.settle(slice_time_ + pass.step)) return false;

  const Region store = stores ? slices_.region_of(sinks[0].place, blocks) : Region{};
  const Region landing = nsource == 1 ? store : Region{};
  Region from[known ? known_sources : most_ports];
  bool arrived = true;
  for (int i = 0; i < nsource; ++i) {
    if (receives(i)) {
      arrived &= lane_.body(sources[i].place.valid_rank(), nbyte, piece, landing, from[i]);
    } else {
      from[i] = slices_.region_of(sources[i].place, blocks);
    }
  }
  if (!arrived) return false;

  Parcel parcel{stamp_, nbyte, piece, {}, 0, pass.ntarget, false, false};
  const auto address = [&](const Port& sink) {
    parcel.home = !sink.lendable ? Region{} : stores ? store : from[0];
    parcel.time = slice_time_ + sink.step;
    parcel.replies = sink.replies;
    parcel.writable = sink.writable;
  };
  Region to[known ? 1 : most_ports];
  int nto = 0;
  if (stores) to[nto++] = store;
  for (int i = stores; i < nsink; ++i) {
    Region room{};
    address(sinks[i]);
    if (!lane_.reserve(sinks[i].place.valid_rank(), parcel, room)) return false;
    const auto is_room = [&](const Region& other) { return other.data == room.data; };
    if (room.data != nullptr && std::none_of(to, to + nto, is_room)) to[nto++] = room;
  }

  if (nto > 0) folder_.fold({from, from + nsource}, {to, to + nto}, nbyte, piece);

  for (int i = 0; i < nsource; ++i) {
    if (receives(i)) lane_.release(sources[i].place.valid_rank());
  }
  for (int i = stores; i < nsink; ++i) lane_.post(sinks[i].place.valid_rank(), parcel);
  return true;
}

inline bool Executor::attempt_any(const Pass& pass) {
  using enum PassShape;
  if (pass.shape == send) return attempt<send>(pass);
  if (pass.shape == receive) return attempt<receive>(pass);
  if (pass.shape == fold_from_left) return attempt<fold_from_left>(pass);
  if (pass.shape == fold_from_right) return attempt<fold_from_right>(pass);
  return attempt<general>(pass);
}

Progress Executor::advance() {
  Progress progress = Progress::blocked;
  do {
    for (; pass_ != end_; ++pass_) {
      if (!attempt_any(*pass_)) return progress;
      progress = Progress::advanced;
    }
  } while (next_slice());
  return lane_.settle() ? Progress::done : progress;
}

}  // namespace sc::detail
