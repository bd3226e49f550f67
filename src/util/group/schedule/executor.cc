#include <util/group/schedule/executor.h>

#include <algorithm>
#include <memory>
#include <string>

namespace sc::detail {
namespace {

constexpr int most_ports = max_peers_per_step + 1;

[[noreturn, gnu::noinline]] void throw_mismatch(int sender, StampMismatch::Lengths lengths) {
  throw StampMismatch(sender, lengths);
}

}  // namespace

Executor::Executor(Lane& lane, int me)
    : lane_(lane),
      me_(me),

      step_bytes_(lane.sizes().step_bytes),
      scratch_(step_bytes_) {}

void Executor::limit_step(std::size_t nbyte) { step_bytes_ = std::min(step_bytes_, nbyte); }

void Executor::start(const Schedule& schedule, const Call& call, std::uint64_t stamp) {
  is_uneven_ = call.uneven != nullptr;
  if (is_uneven_) [[unlikely]] {
    // What fits with a line to spare is one slice for a peer that cuts, too.
    std::size_t piece = call.uneven->longest;
    if ((piece + line_bytes) * schedule.width > step_bytes_) {
      slices_ = {call, traits(call.collective), schedule.nblock, me_, nullptr};
      piece = slices_.longest_cut(room_for_block(schedule));
    }
    std::construct_at(&uneven_, call, piece, scratch_.data());
    stamp ^= call.uneven->digest >> (64 - stamp_bits);
  } else {
    std::construct_at(&slices_, call, traits(call.collective), schedule.nblock, me_,
                      scratch_.data());
    if (slices_.piece() * schedule.width > step_bytes_) slices_.limit(room_for_block(schedule));
  }
  folder_.select(call);
  schedule_ = &schedule;
  ports_ = schedule.ports.data();
  pass_ = schedule.passes.data();
  end_ = pass_ + schedule.passes.size();
  stamp_ = stamp ^ schedule.fingerprint;
  slice_time_ = 0;
}

std::size_t Executor::room_for_block(const Schedule& schedule) const {
  const std::size_t granule = slices_.granule();
  const auto width = static_cast<std::size_t>(schedule.width);
  if (granule * width > lane_.sizes().step_bytes) {
    throw TopologyError("a step holds " + std::to_string(width) + " elements of " +
                        std::to_string(granule) + " bytes, but may hold at most " +
                        std::to_string(lane_.sizes().step_bytes) + " bytes");
  }
  return step_bytes_ / width;
}

bool Executor::next_slice() {
  if (!(is_uneven_ ? uneven_.next() : slices_.next())) return false;
  slice_time_ += schedule_->nstep;
  pass_ = schedule_->passes.data();
  return true;
}

/// For a named shape the compiler knows every port's kind, and leaves of this one code only what
/// that pass needs. That is most of the cost of a short message.
template <PassShape Shape, bool Uneven>
[[gnu::noinline]] bool Executor::attempt(const Pass& pass) {
  using enum PassShape;
  constexpr bool known = Shape != general;
  constexpr int known_sources = Shape == fold_from_left || Shape == fold_from_right ? 2 : 1;
  const int nsource = known ? known_sources : pass.nsource;
  const int nsink = known ? 1 : pass.nsink;
  const Port* const sources = ports_ + pass.first_port;
  const Port* const sinks = sources + nsource;
  const auto receives = [&](int i) {
    return known ? Shape != send && Shape != copy && i == (Shape == fold_from_right)
                 : sources[i].place.is_peer();
  };
  const bool stores = known ? Shape != send : !sinks[0].place.is_peer();
  const BlockSet blocks = known ? BlockSet{pass.blocks.first} : pass.blocks;
  std::size_t nbyte = Uneven ? 0 : slices_.bytes_of(blocks);
  // Uneven lengths go into the stamp, so that the two ends find out if theirs differ.
  std::uint64_t whole_bytes = 0;
  for (int i = 0; Uneven && i < blocks.count; ++i) {
    nbyte += uneven_.bytes_of(blocks[i], sources[0].place);
    whole_bytes += uneven_.whole_bytes_of(blocks[i], sources[0].place);
  }
  if (Uneven && nbyte == 0 && !uneven_.is_first()) return true;
  const std::uint64_t own_stamp = stamp_ ^ whole_bytes;
  const std::size_t piece = known || Uneven ? nbyte : slices_.piece();
  // Several uneven blocks are no region, and can be neither lent nor landed in.
  const bool is_scattered = Uneven && blocks.count > 1;
  const auto local = [&](Place place) {
    if (!Uneven) return slices_.region_of(place, blocks);
    return Region{is_scattered ? nullptr : uneven_.address_of(place, blocks.first), nbyte};
  };

  for (int i = 0; i < nsource; ++i) {
    if (!receives(i)) continue;
    std::uint64_t stamp = 0;
    if (!lane_.head(sources[i].place.valid_rank(), nbyte, nsource > 1, stamp)) return false;
    if (stamp != own_stamp) [[unlikely]] {
      throw_mismatch(sources[i].place.valid_rank(),
                     Uneven ? StampMismatch::Lengths({whole_bytes, stamp ^ stamp_}) : std::nullopt);
    }
  }
  if (stores && pass.overwrites_loans && !lane_.settle(slice_time_ + pass.step)) return false;

  const Region store = stores ? local(sinks[0].place) : Region{};
  const Region landing = nsource == 1 ? store : Region{};
  Region from[known ? known_sources : most_ports];
  bool arrived = true;
  for (int i = 0; i < nsource; ++i) {
    if (receives(i)) {
      arrived &= lane_.body(sources[i].place.valid_rank(), nbyte, piece, landing, from[i]);
    } else {
      from[i] = local(sources[i].place);
    }
  }
  if (!arrived) return false;

  Parcel parcel{own_stamp, nbyte, piece, {}, 0, pass.ntarget, false, false};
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

  if (is_scattered) {
    fold_uneven(pass, from, {to, to + nto});
  } else if (nto > 0) {
    folder_.fold({from, from + nsource}, {to, to + nto}, nbyte, piece);
  }

  for (int i = 0; i < nsource; ++i) {
    if (receives(i)) lane_.release(sources[i].place.valid_rank());
  }
  for (int i = stores; i < nsink; ++i) lane_.post(sinks[i].place.valid_rank(), parcel);
  return true;
}

/// `from` and `to` have the packed messages, and null in place of this rank's buffers.
void Executor::fold_uneven(const Pass& pass, const Region* from, std::span<const Region> to) {
  const Port* const ports = ports_ + pass.first_port;
  Region sources[most_ports];
  Region sinks[most_ports];
  std::size_t offset = 0;
  for (int i = 0; i < pass.blocks.count; ++i) {
    const int block = pass.blocks[i];
    const std::size_t nbyte = uneven_.bytes_of(block, ports[0].place);
    const auto stretch = [&](const Region& message, Place place) {
      return Region{message.data ? message.data + offset : uneven_.address_of(place, block), 0};
    };
    if (nbyte == 0) continue;
    for (int j = 0; j < pass.nsource; ++j) sources[j] = stretch(from[j], ports[j].place);
    for (std::size_t j = 0; j < to.size(); ++j)
      sinks[j] = stretch(to[j], ports[pass.nsource].place);
    folder_.fold({sources, sources + pass.nsource}, {sinks, to.size()}, nbyte, nbyte);
    offset += nbyte;
  }
}

template <bool Uneven>
inline bool Executor::attempt_any(const Pass& pass) {
  using enum PassShape;
  if (pass.shape == send) return attempt<send, Uneven>(pass);
  if (pass.shape == receive) return attempt<receive, Uneven>(pass);
  if (pass.shape == fold_from_left) return attempt<fold_from_left, Uneven>(pass);
  if (pass.shape == fold_from_right) return attempt<fold_from_right, Uneven>(pass);
  if (pass.shape == copy) return attempt<copy, Uneven>(pass);
  return attempt<general, Uneven>(pass);
}

Progress Executor::advance() {
  Progress progress = Progress::blocked;
  do {
    for (; pass_ != end_; ++pass_) {
      if (!(is_uneven_ ? attempt_any<true>(*pass_) : attempt_any<false>(*pass_))) return progress;
      progress = Progress::advanced;
    }
  } while (next_slice());
  return lane_.settle() ? Progress::done : progress;
}

}  // namespace sc::detail
