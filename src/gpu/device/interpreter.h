// Runs any Schedule on the device: the twin of the host's executor, for one block of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gpu/device/folding.h>
#include <gpu/device/served.h>
#include <gpu/device/waiting.h>
#include <util/group/runtime/call_record.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {

/// Which part of a call a block does. The same block of every member does the same part.
struct Assignment {
  int channel;
  int share;
  int nshare;
};

/// Each peer is looked after by one thread, which alone touches its state: it waits for the peer's
/// flags, finds the addresses, and sets the flags. Between those, all threads sweep.
///
/// A message is staged in the sender's memory, or lent where it stands if that is in the heap. The
/// sending steps use the two halves of the staging area in turn, and a step opens only when the one
/// before last has been consumed. That is the room for two steps that a schedule needs.
class Interpreter {
 public:
  __device__ Interpreter(const TeamState& team, const Call& call, Assignment assignment)
      : team_(team),
        call_(call),
        assignment_(assignment),
        table_(table_in(team.base, team)),
        block_(vendor::block_shared<BlockState>()),
        work_space_(team.work_space + team.step_bytes * 3 * assignment.channel) {}

  /// `fold(sweep)` combines several operands. Returns false, in every thread, if the team has
  /// failed.
  template <class Fold>
  __device__ bool run(Fold fold) {
    if (!is_valid()) return false;
    const CollectiveTraits shape = table_.shapes[static_cast<int>(call_.collective)];
    const DeviceSchedule* const stored = find_schedule(shape);
    const DeviceSchedule schedule = *stored;
    const Pass* const passes = fetch_passes(stored);
    if (!begin(schedule)) return false;
    const Port* const ports = reinterpret_cast<const Port*>(passes + schedule.npass);
    sc::detail::Slices slices(call_, shape, schedule.nblock, team_.me,
                              team_.base + work_space_ + 2 * team_.step_bytes);
    if (assignment_.nshare > 1) slices.take_share(assignment_.share, assignment_.nshare);
    if (slices.piece() * schedule.width > team_.step_bytes / 2) {
      slices.limit(team_.step_bytes / schedule.width / line * line);
    }
    std::uint64_t slice_time = 1;
    do {
      for (int i = 0; i < schedule.npass; ++i) {
        const Pass& pass = passes[i];
        if (!run_pass(
                {pass, ports + pass.first_port, slices, slice_time, slices.bytes_of(pass.blocks)},
                fold))
          return false;
        // A fence is dear, so a step's sends are signalled together, and then its folds.
        const auto is_send = [&](const Pass& one) {
          const Port& sink = ports[one.first_port + one.nsource];
          return sink.place.is_peer() && sink.step == one.step;
        };
        if (i + 1 < schedule.npass && passes[i + 1].step == pass.step &&
            is_send(passes[i + 1]) == is_send(pass))
          continue;
        for_own_ranks([&](int rank) { return signal(rank), true; });
      }
      slice_time += schedule.nstep;
    } while (slices.next());
    return end();
  }

 private:
  static constexpr std::size_t line = sc::detail::line_bytes;
  /// Below this, a copy is quicker than waiting for a loan to come back.
  static constexpr std::size_t shortest_loan = 4 << 10;

  struct Peer {
    PeerCounts counts;
    std::byte* base;
    /// The number of the message lent in the latest sending step, and in the one before; or 0.
    std::uint64_t latest_loan;
    std::uint64_t earlier_loan;
    /// What `signal` is to do.
    bool releases;
    bool posts;
    Cell outgoing;
  };
  struct BlockState {
    Peer peers[most_members];
    Region from[most_ports];
    Region to[most_ports];
    int nto;
    alignas(Pass) std::byte tables[2 << 10];
  };
  struct Work {
    const Pass& pass;
    const Port* sources;
    const sc::detail::Slices& slices;
    std::uint64_t slice_time;
    std::size_t nbyte;

    __device__ const Port* sinks() const { return sources + pass.nsource; }
    __device__ Region local(const Port& port) const {
      return slices.region_of(port.place, pass.blocks);
    }
  };

  /// Calls `attend` for each rank that this thread looks after, while it returns true.
  template <class Attend>
  __device__ bool for_own_ranks(Attend attend) const {
    const int nthread = static_cast<int>(ByBlock::count());
    for (int rank = static_cast<int>(ByBlock::index()); rank < team_.n; rank += nthread) {
      if (!attend(rank)) return false;
    }
    return true;
  }
  __device__ Link& link_in(std::byte* base, int peer) const {
    return *reinterpret_cast<Link*>(base + team_.link_offset(assignment_.channel, peer));
  }

  __device__ bool is_valid() const {
    if (call_.root >= 0 && call_.root < team_.n && assignment_.channel >= 0 &&
        assignment_.channel <= team_.nchannel &&
        device_serves(call_, table_.shapes[static_cast<int>(call_.collective)])) {
      return true;
    }
    if (ByBlock::index() == 0) raise(team_, {Fault::bad_argument, -1, team_.me});
    __syncthreads();
    return false;
  }

  /// Every acquire empties the first-level cache, so a table that fits is kept in shared memory. It
  /// may be read after the next barrier.
  __device__ const Pass* fetch_passes(const DeviceSchedule* stored) {
    if (stored->nbyte > sizeof block_.tables) return reinterpret_cast<const Pass*>(stored + 1);
    for (std::size_t at = 4 * ByBlock::index(); at < stored->nbyte; at += 4 * ByBlock::count()) {
      memcpy(block_.tables + at, reinterpret_cast<const std::uint32_t*>(stored + 1) + at / 4, 4);
    }
    return reinterpret_cast<const Pass*>(block_.tables);
  }

  __device__ bool begin(const DeviceSchedule& schedule) {
    using sc::detail::CallRecord;
    const Link& own = link_in(team_.base, team_.me);
    hash_ = CallRecord::of(call_, CallRecord::Origin::user).mixed_into(own.hash + 1);
    // A call on other blocks than its peer's cuts the data differently.
    const std::uint64_t particulars =
        team_.nrefused << 44 ^ std::uint64_t(assignment_.nshare) << 32 ^ schedule.fingerprint;
    stamp_ = (hash_ ^ particulars << Cell::stamp_shift) >> Cell::stamp_shift;
    half_ = own.staging_half;
    for_own_ranks([&](int rank) {
      block_.peers[rank] = {
          link_in(team_.base, rank).counts, table_.bases[rank], 0, 0, false, false, {}};
      return true;
    });
    // It also makes all that the block has written before the call part of its input.
    return !vendor::block_any(ByBlock::index() == 0 && has_failed(team_));
  }

  __device__ bool end() {
    const bool settled = for_own_ranks([&](int rank) {
      Link& link = link_in(team_.base, rank);
      link.counts = block_.peers[rank].counts;
      if (rank != team_.me) return settle(rank, UINT64_MAX);
      link.hash = hash_;
      link.staging_half = half_;
      return true;
    });
    return !vendor::block_any(!settled);
  }

  __device__ const DeviceSchedule* find_schedule(const CollectiveTraits& shape) const {
    const std::byte* const schedules = team_.base + team_.schedules;
    const std::size_t entry = team_.index_of(call_.collective, call_.root, call_.size_class(),
                                             is_in_place(call_, shape, team_.me));
    return reinterpret_cast<const DeviceSchedule*>(
        schedules + reinterpret_cast<const std::uint32_t*>(schedules)[entry]);
  }

  __device__ bool await_consumed(int rank, std::uint64_t nmessage) const {
    std::uint64_t& consumed = link_in(team_.base, rank).consumed_by_peer;
    return nmessage == 0 ||
           await(team_, rank, [&] { return vendor::load_acquire(consumed) >= nmessage; });
  }

  /// Waits for what was lent to `rank` before `time`.
  __device__ bool settle(int rank, std::uint64_t time) const {
    const Peer& peer = block_.peers[rank];
    if (latest_time_ < time && peer.latest_loan != 0) return await_consumed(rank, peer.latest_loan);
    return earlier_time_ >= time || await_consumed(rank, peer.earlier_loan);
  }

  template <class Fold>
  __device__ bool run_pass(const Work& work, Fold fold) {
    const Pass& pass = work.pass;
    const std::uint64_t send_time = work.slice_time + work.sinks()[pass.nsink - 1].step;
    const bool opens_step = pass.ntarget > 0 && send_time != latest_time_;
    if (opens_step) {
      half_ ^= 1;
      nbyte_staged_ = 0;
    }
    const bool ready = for_own_ranks([&](int rank) {
      if (rank == team_.me) return find_buffers(work), true;
      if (pass.overwrites_loans && !settle(rank, work.slice_time + pass.step)) return false;
      return (!opens_step || open_step(rank)) && meet(rank, work);
    });
    if (opens_step) {
      earlier_time_ = latest_time_;
      latest_time_ = send_time;
    }
    if (pass.ntarget > 0) nbyte_staged_ += sc::detail::round_up(work.nbyte, line);
    if (vendor::block_any(!ready)) return false;

    if (ByBlock::index() == 0) drop_needless_sinks(pass);
    __syncthreads();
    Sweep sweep{block_.from, pass.nsource, block_.to, block_.nto, 0, 0};
    for (std::size_t left = sweep.nto > 0 ? work.nbyte : 0; left > 0;
         left -= sweep.nbyte, ++sweep.piece) {
      sweep.nbyte = sc::detail::least(work.slices.piece(), left);
      sweep.nfrom == 1 ? copy(sweep) : fold(sweep);
    }
    __syncthreads();
    return true;
  }

  __device__ void find_buffers(const Work& work) {
    for (int i = 0; i < work.pass.nsource; ++i) {
      if (!work.sources[i].place.is_peer()) block_.from[i] = work.local(work.sources[i]);
    }
    if (!work.sinks()[0].place.is_peer()) block_.to[0] = work.local(work.sinks()[0]);
  }

  __device__ bool open_step(int rank) {
    Peer& peer = block_.peers[rank];
    if (!await_consumed(rank, peer.counts.sent_through_earlier)) return false;
    peer.counts.sent_through_earlier = peer.counts.sent_through_latest;
    peer.earlier_loan = peer.latest_loan;
    peer.latest_loan = 0;
    return true;
  }

  /// Waits for the message from `rank`, and finds room for the one to it, if the pass has those.
  __device__ bool meet(int rank, const Work& work) {
    Peer& peer = block_.peers[rank];
    Cell incoming{};
    for (int i = 0; i < work.pass.nsource; ++i) {
      if (work.sources[i].place != Place::peer(rank)) continue;
      if (!receive(rank, incoming)) return false;
      block_.from[i] = {
          (incoming.header & Cell::returned ? team_.base : peer.base) + incoming.offset,
          incoming.pitch};
      peer.releases = true;
    }
    for (int i = 0; i < work.pass.nsink; ++i) {
      if (work.sinks()[i].place != Place::peer(rank)) continue;
      block_.to[i] = find_room(peer, work, work.sinks()[i], incoming);
      peer.posts = true;
    }
    return true;
  }

  __device__ bool receive(int rank, Cell& incoming) const {
    const std::uint64_t number = block_.peers[rank].counts.received + 1;
    Cell& cell = link_in(team_.base, rank).inbox[number % 2];
    const auto arrived = [&] {
      incoming.header = vendor::load_acquire(cell.header);
      return ((incoming.header ^ number) & Cell::number_mask) == 0;
    };
    if (!await(team_, rank, arrived)) return false;
    if (incoming.header >> Cell::stamp_shift != stamp_)
      return raise(team_, {Fault::disagreement, rank, team_.me});
    incoming.offset = cell.offset;
    incoming.pitch = cell.pitch;
    return true;
  }

  /// Drafts the peer's cell, and returns where the sweep is to write: nowhere, for a loan.
  __device__ Region find_room(Peer& peer, const Work& work, const Port& sink,
                              const Cell& incoming) const {
    if (incoming.header & Cell::writable) {
      peer.outgoing = {Cell::returned, incoming.offset, incoming.pitch, 0};
      return {peer.base + incoming.offset, incoming.pitch};
    }
    if (sink.lendable && work.nbyte >= shortest_loan) {
      const Region home =
          work.local(work.sinks()[0].place.is_peer() ? work.sources[0] : work.sinks()[0]);
      const std::size_t offset = reinterpret_cast<std::uintptr_t>(home.data) -
                                 reinterpret_cast<std::uintptr_t>(team_.base);
      if (offset >= team_.heap_begin && offset < team_.heap_end) {
        peer.outgoing = {sink.writable ? Cell::writable : 0, offset, home.pitch, 0};
        peer.latest_loan = peer.counts.sent + 1;
        return {nullptr, 0};
      }
    }
    peer.outgoing = {0, work_space_ + half_ * team_.step_bytes + nbyte_staged_, work.slices.piece(),
                     0};
    return {team_.base + peer.outgoing.offset, peer.outgoing.pitch};
  }

  /// Leaves out loans, all but one of the peers that read the same staged copy, and a copy onto
  /// itself.
  __device__ void drop_needless_sinks(const Pass& pass) {
    int nto = 0;
    for (int i = 0; i < pass.nsink; ++i) {
      const Region sink = block_.to[i];
      bool needed = sink.data != nullptr && (pass.nsource > 1 || sink.data != block_.from[0].data);
      for (int kept = 0; kept < nto && needed; ++kept) needed = block_.to[kept].data != sink.data;
      if (needed) block_.to[nto++] = sink;
    }
    block_.nto = nto;
  }

  /// The barrier before it has made the whole block's reads and writes part of these releases.
  __device__ void signal(int rank) {
    Peer& peer = block_.peers[rank];
    if (!peer.posts && !peer.releases) return;
    Link& theirs = link_in(peer.base, team_.me);
    PeerCounts& counts = peer.counts;
    counts.received += peer.releases;
    counts.sent += peer.posts;
    Cell& cell = theirs.inbox[counts.sent % 2];
    if (peer.posts) {
      counts.sent_through_latest = counts.sent;
      cell.offset = peer.outgoing.offset;
      cell.pitch = peer.outgoing.pitch;
    }
    const std::uint64_t header =
        stamp_ << Cell::stamp_shift | peer.outgoing.header | (counts.sent & Cell::number_mask);
    vendor::store_release_both(peer.posts ? &cell.header : nullptr, header,
                               peer.releases ? &theirs.consumed_by_peer : nullptr, counts.received);
    peer.posts = peer.releases = false;
  }

  const TeamState& team_;
  const Call& call_;
  Assignment assignment_;
  TeamTable& table_;
  BlockState& block_;
  std::size_t work_space_;
  // Every thread keeps these, and all keep the same.
  std::uint64_t hash_ = 0;
  std::uint64_t stamp_ = 0;
  std::uint64_t half_ = 0;
  std::size_t nbyte_staged_ = 0;
  /// When the latest sending step of this call is taken, and the one before; 0 for none.
  std::uint64_t latest_time_ = 0;
  std::uint64_t earlier_time_ = 0;
};

}  // namespace sc::gpu::detail
