#include <util/group/schedule/executor.h>

#include <algorithm>
#include <string>

namespace sc::detail {
namespace {

std::size_t divide_up(std::size_t n, std::size_t by) { return (n + by - 1) / by; }

/// Cuts fall on cache lines where elements allow it.
std::size_t cut_unit(std::size_t granule) {
  return line_bytes % granule == 0 ? line_bytes : granule;
}

}  // namespace

Executor::Executor(Lane& lane, int me)
    : lane_(lane), me_(me), step_bytes_(lane.sizes().step_bytes), scratch_(step_bytes_) {}

void Executor::limit_step(std::size_t nbyte) { step_bytes_ = std::min(step_bytes_, nbyte); }

void Executor::start(const Schedule& schedule, const Call& call, std::uint64_t stamp) {
  const CollectiveTraits& shape = traits(call.collective);
  const auto nblock = static_cast<std::size_t>(schedule.nblock);
  const std::size_t granule = shape.combines ? call.element_size : 1;
  total_bytes_ = block_bytes_ = call.nbyte();
  if (shape.per_rank) {
    total_bytes_ *= nblock;
  } else if (nblock > 1) {
    block_bytes_ = round_up(divide_up(total_bytes_, nblock), cut_unit(granule));
  }
  offset_ = 0;
  piece_ = block_bytes_;
  if (piece_ * schedule.width > step_bytes_) cut_into_slices(schedule, granule);

  const auto view = [&](const void* data, Holds holds) {
    // Only passes that the checker allows reach a buffer, and none of those writes the input.
    return View{static_cast<std::byte*>(const_cast<void*>(data)), block_bytes_,
                holds == Holds::own_part ? me_ : 0};
  };
  views_[Place::input().buffer()] = view(call.input, shape.input);
  views_[Place::output().buffer()] = view(call.output, shape.output);
  views_[Place::scratch().buffer()] = {scratch_.data(), piece_, 0};
  folder_.select(call);
  schedule_ = &schedule;
  pass_ = schedule.passes.data();
  stamp_ = stamp;
  slice_time_ = 0;
}

void Executor::cut_into_slices(const Schedule& schedule, std::size_t granule) {
  const auto width = static_cast<std::size_t>(schedule.width);
  if (granule * width > lane_.sizes().step_bytes) {
    throw TopologyError("a step holds " + std::to_string(width) + " elements of " +
                        std::to_string(granule) + " bytes, but may hold at most " +
                        std::to_string(lane_.sizes().step_bytes) +
                        " bytes; use smaller elements, or a topology that is a plain tree");
  }
  const std::size_t room = step_bytes_ / width;
  const std::size_t unit = room >= cut_unit(granule) ? cut_unit(granule) : granule;
  const std::size_t longest = std::max(room / unit, std::size_t{1}) * unit;
  // Even slices, so that no round is spent on a remnant.
  piece_ = round_up(divide_up(block_bytes_, divide_up(block_bytes_, longest)), unit);
}

bool Executor::next_slice() {
  if (offset_ + piece_ >= block_bytes_) return false;
  for (const Place place : {Place::input(), Place::output()}) {
    if (std::byte*& data = views_[place.buffer()].data) data += piece_;
  }
  offset_ += piece_;
  piece_ = std::min(piece_, block_bytes_ - offset_);
  slice_time_ += schedule_->nstep;
  pass_ = schedule_->passes.data();
  return true;
}

/// Only a vector's last blocks are short or empty, so the pieces of a set are full but for its end.
inline std::size_t Executor::bytes_of(BlockSet blocks) const {
  for (int i = blocks.count - 1; i >= 0; --i) {
    const std::size_t begin = blocks[i] * block_bytes_ + offset_;
    if (begin < total_bytes_) return i * piece_ + std::min(piece_, total_bytes_ - begin);
  }
  return 0;
}

inline Region Executor::region_of(Place place, BlockSet blocks) const {
  const View& view = views_[place.buffer()];
  return {view.data + (blocks.first - view.first_block) * view.pitch, blocks.stride * view.pitch};
}

/// A count of 0 stands for the pass's own. The fixed counts are the same code with its loops
/// unrolled, which is most of the cost of a short message.
template <int NSource, int NSink>
[[gnu::always_inline]] inline bool Executor::attempt(const Pass& pass) {
  constexpr int most_ports = max_peers_per_step + 1;
  const int nsource = NSource ? NSource : pass.nsource;
  const int nsink = NSink ? NSink : pass.nsink;
  const Port* const sources = schedule_->ports.data() + pass.first_port;
  const Port* const sinks = sources + nsource;
  const std::size_t nbyte = bytes_of(pass.blocks);

  for (int i = 0; i < nsource; ++i) {
    if (!sources[i].place.is_peer()) continue;
    std::uint64_t stamp = 0;
    if (!lane_.head(sources[i].place.valid_rank(), nbyte, stamp)) return false;
    if (stamp != stamp_) [[unlikely]]
      throw StampMismatch(sources[i].place.valid_rank());
  }
  if (pass.overwrites_loans && !lane_.settle(slice_time_ + pass.step)) return false;

  const bool stores = !sinks[0].place.is_peer();
  const Region store = stores ? region_of(sinks[0].place, pass.blocks) : Region{};
  Region from[NSource ? NSource : most_ports];
  bool arrived = true;
  for (int i = 0; i < nsource; ++i) {
    const Place source = sources[i].place;
    if (source.is_peer()) {
      arrived &=
          lane_.body(source.valid_rank(), nbyte, piece_, nsource == 1 ? store : Region{}, from[i]);
    } else {
      from[i] = region_of(source, pass.blocks);
    }
  }
  if (!arrived) return false;

  const auto parcel_for = [&](const Port& sink) {
    const Region home = !sink.lendable ? Region{} : stores ? store : from[0];
    return Parcel{stamp_,       nbyte,        piece_,       home, slice_time_ + sink.step,
                  pass.ntarget, sink.replies, sink.writable};
  };
  Region to[NSink ? NSink : most_ports];
  int nto = 0;
  if (stores) to[nto++] = store;
  for (int i = nto; i < nsink; ++i) {
    Region room{};
    if (!lane_.reserve(sinks[i].place.valid_rank(), parcel_for(sinks[i]), room)) return false;
    const auto is_room = [&](const Region& other) { return other.data == room.data; };
    if (room.data != nullptr && std::none_of(to, to + nto, is_room)) to[nto++] = room;
  }

  if (nto > 0)
    folder_.fold({from, from + nsource}, {to, to + (NSink == 1 ? 1 : nto)}, nbyte, piece_);

  for (int i = 0; i < nsource; ++i) {
    if (sources[i].place.is_peer()) lane_.release(sources[i].place.valid_rank());
  }
  for (int i = stores; i < nsink; ++i)
    lane_.post(sinks[i].place.valid_rank(), parcel_for(sinks[i]));
  return true;
}

Progress Executor::advance() {
  Progress progress = Progress::blocked;
  const Pass* const end = schedule_->passes.data() + schedule_->passes.size();
  do {
    for (; pass_ != end; ++pass_) {
      const Pass& pass = *pass_;
      const bool ran = pass.nsink == 1 && pass.nsource == 1   ? attempt<1, 1>(pass)
                       : pass.nsink == 1 && pass.nsource == 2 ? attempt<2, 1>(pass)
                                                              : attempt<0, 0>(pass);
      if (!ran) return progress;
      progress = Progress::advanced;
    }
  } while (next_slice());
  return lane_.settle() ? Progress::done : progress;
}

}  // namespace sc::detail
