// Runs any Schedule on the device: the twin of the host's executor, for one block of threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>

#include <gpu/device/folding.h>
#include <gpu/device/job.h>

namespace sc::gpu::detail {

/// It lives in shared memory, so that the threads' registers are free for the sweeps. It takes a
/// batch of passes at a time: a thread for each route and each pass finds addresses and lengths;
/// a thread for each peer, which alone touches that peer's state, waits for its flags; all threads
/// sweep; and the peers' threads set the flags.
///
/// A message is staged in the sender's memory, or lent where it stands if that is in the heap. The
/// sending steps use the two halves of the staging area in turn, and a step opens only when the one
/// before last has been consumed. That is the room for two steps that a schedule needs.
class Interpreter {
 public:
  /// Returns false, in every thread, if the team has failed.
  template <class Arithmetic>
  __device__ static bool run(const Job& job, Arithmetic arithmetic) {
    Interpreter& shared = CallMemory::as<Interpreter>();
    if (ByBlock::index() == ByBlock::count() - 1) new (&shared) Interpreter(job);
    if (!shared.begin(job)) return false;
    while (!shared.is_done_) {
      if (!shared.prepare_batch()) return false;
      shared.sweep_batch(arithmetic);
      share_out(shared.job_.team.n, [&](int rank) { return shared.signal(rank), true; });
    }
    return shared.end();
  }

 private:
  static constexpr std::size_t line = sc::detail::line_bytes;
  /// Below this, a copy is quicker than waiting for a loan to come back.
  static constexpr std::size_t shortest_loan = 4 << 10;

  /// Up to here, independent passes are quicker side by side than one after the other.
  static constexpr std::size_t longest_piece_side_by_side = 64 << 10;

  struct Peer {
    PeerCounts counts;
    std::byte* base;
    /// The number of the message lent in the latest sending step, and in the one before; or 0.
    std::uint64_t latest_loan;
    std::uint64_t earlier_loan;
    /// What `signal` is to post, and whether it is to release a message.
    std::uint64_t offset;
    std::uint64_t pitch;
    std::uint16_t header;
    bool posts;
    bool releases;
  };
  /// A peer's route in the batch, in one direction.
  struct Appointment {
    bool exists;
    std::uint8_t route;
    std::uint8_t pass;
    bool lendable;
    bool writable;
  };
  /// Where a pass's result stands, for a loan, or else is to be staged.
  struct Outlet {
    std::uint32_t home;
    std::uint32_t staging;
  };

  // NOLINTNEXTLINE(*-member-init): the tables are filled in by all threads.
  __device__ explicit Interpreter(const Job& job)
      : job_(job),
        slices_(job.slices()),
        next_batch_(*job.plan.batches()),
        stamp_(job.stamp_after(job.link(job.team.me).stamp)),
        half_(job.link(job.team.me).staging_half),
        is_done_(job.plan.schedule.nbatch == 0) {}

  __device__ bool begin(const Job& job) {
    const DeviceSchedule& schedule = job.plan.schedule;
    const auto can_lend = [&](const void* data) {
      return data == nullptr || job.team.in_heap(data);
    };
    const bool lends_all =
        schedule.lends_all && can_lend(job.call.input) && can_lend(job.call.output);
    share_out<1>(job.team.n, [&](int rank) {
      peers_[rank] = {job.link(rank).counts, job.table().bases[rank], 0, 0, 0, 0, 0, false, false};
      sources_[rank].exists = sinks_[rank].exists = false;
      return true;
    });
    const bool greeted =
        share_out(job.team.n, [&](int rank) { return job.greet(rank, lends_all); });
    // It also makes all that the block has written before the call part of its input.
    if (vendor::block_any(!greeted)) return false;

    // Slices are for the sake of the work space, so they are not cut if no member needs that.
    const bool is_long = staged_pitch() * schedule.width > job.team.step_bytes;
    const bool cuts = is_long && vendor::block_any(!share_out(job.team.n, [&](int rank) {
                        return lends_all && job.await_announcement(rank, stamp_) &&
                               (job.announcement(rank, stamp_) & Stamp::lends_all) != 0;
                      }));
    if (ByBlock::index() == 0) {
      shortest_loan_ = is_long && !cuts ? 1 : shortest_loan;
      if (cuts) slices_.limit(job.team.step_bytes / schedule.width / line * line);
      open_batch();
    }
    return !vendor::block_any(cuts && ByBlock::index() == 0 && has_failed(job.table()));
  }

  __device__ bool end() {
    const bool settled = share_out(job_.team.n, [&](int rank) {
      Link& link = job_.link(rank);
      link.counts = peers_[rank].counts;
      if (rank != job_.team.me) return settle(rank, UINT64_MAX);
      link.stamp = stamp_;
      link.staging_half = half_;
      return true;
    });
    return !vendor::block_any(!settled);
  }

  __device__ std::size_t staged_pitch() const {
    return sc::detail::round_up(slices_.piece(), line);
  }

  __device__ void open_batch() {
    batch_ = next_batch_;
    opens_step_ = batch_.sends && slice_time_ + batch_.send_step != latest_time_;
    half_ ^= opens_step_;
  }

  __device__ void close_batch() {
    if (opens_step_) {
      earlier_time_ = latest_time_;
      latest_time_ = slice_time_ + batch_.send_step;
    }
    if (++ibatch_ == job_.plan.schedule.nbatch) {
      ibatch_ = 0;
      slice_time_ += job_.plan.schedule.nstep;
      is_done_ = !slices_.next();
    }
  }

  __device__ bool prepare_batch() {
    const Plan& plan = job_.plan;
    share_out(batch_.nroute, [&](int i) { return place_route(i), true; });
    share_out<2>(batch_.npass, [&](int i) { return measure_pass(i), true; });
    share_out<3>(1, [&](int) {
      next_batch_ = plan.batches()[ibatch_ + 1 < plan.schedule.nbatch ? ibatch_ + 1 : 0];
      return true;
    });
    __syncthreads();
    const bool ready = share_out(job_.team.n, [&](int rank) {
      if (rank == job_.team.me) return true;
      if (batch_.overwrites_loans && !settle(rank, slice_time_ + batch_.step)) return false;
      return (!opens_step_ || open_step(rank)) && meet(rank);
    });
    return !vendor::block_any(!ready);
  }

  __device__ void place_route(int i) {
    const Route route = job_.plan.routes[batch_.first_route + i];
    if (route.place.is_peer()) {
      (route.is_sink ? sinks_ : sources_)[route.place.valid_rank()] = {
          true, static_cast<std::uint8_t>(i), route.pass_in_batch, route.lendable, route.writable};
    } else {
      regions_[i] = slices_.region_of(route.place, route.blocks);
    }
  }

  __device__ void measure_pass(int i) {
    const DevicePass pass = job_.plan.passes()[batch_.first_pass + i];
    sweeps_[i] = {regions_ + (pass.first_route - batch_.first_route),
                  slices_.piece(),
                  slices_.bytes_of(pass.blocks),
                  static_cast<std::int16_t>(pass.nsource),
                  static_cast<std::int16_t>(pass.nsink),
                  0};
    outlets_[i] = {static_cast<std::uint32_t>(pass.home_route - batch_.first_route),
                   static_cast<std::uint32_t>(pass.nblock_staged_before)};
  }

  template <class Arithmetic>
  __device__ void sweep_batch(Arithmetic arithmetic) {
    const auto npass = static_cast<unsigned>(batch_.npass);
    const Crew all{static_cast<unsigned>(ByBlock::index()),
                   static_cast<unsigned>(ByBlock::count())};
    const bool side_by_side = batch_.independent && npass > 1 && npass <= all.count &&
                              slices_.piece() <= longest_piece_side_by_side;
    share_out(batch_.npass, [&](int i) { return tidy(sweeps_[i]), true; });
    __syncthreads();
    if (all.index + 1 == all.count) {
      close_batch();
      if (!is_done_) open_batch();
    }
    const auto sweep = [&](const Sweep& pass, Crew crew) {
      if (pass.nto == 0) return;
      if (pass.nfrom == 1) return copy(pass, crew);
      arithmetic([&](auto operation, auto lane) {
        fold<decltype(operation), decltype(lane)>(pass, crew);
      });
    };
    unsigned size = side_by_side ? all.count / npass : all.count;
    if (side_by_side && size > 32) size -= size % 32;
    for (unsigned pass = all.index / size; pass < npass; pass += side_by_side ? npass : 1) {
      sweep(sweeps_[pass], {all.index % size, size});
      if (!side_by_side && pass + 1 < npass) __syncthreads();
    }
    __syncthreads();
  }

  template <class Ready>
  __device__ bool await(int rank, Ready ready) const {
    return job_.await_in_call(stamp_, [=] { return rank; }, ready);
  }

  __device__ bool await_consumed(int rank, std::uint64_t nmessage) const {
    std::uint64_t& consumed = job_.link(rank).consumed_by_peer;
    return nmessage == 0 || await(rank, [&] { return vendor::load_acquire(consumed) >= nmessage; });
  }

  /// Waits for what was lent to `rank` before `time`.
  __device__ bool settle(int rank, std::uint64_t time) const {
    const Peer& peer = peers_[rank];
    if (latest_time_ < time && peer.latest_loan != 0) return await_consumed(rank, peer.latest_loan);
    return earlier_time_ >= time || await_consumed(rank, peer.earlier_loan);
  }

  __device__ bool open_step(int rank) {
    Peer& peer = peers_[rank];
    if (!await_consumed(rank, peer.counts.sent_through_earlier)) return false;
    peer.counts.sent_through_earlier = peer.counts.sent_through_latest;
    peer.earlier_loan = peer.latest_loan;
    peer.latest_loan = 0;
    return true;
  }

  /// Waits for the message from `rank`, and finds room for the one to it, if the batch has those.
  __device__ bool meet(int rank) {
    Peer& peer = peers_[rank];
    const Appointment source = sources_[rank];
    const Appointment sink = sinks_[rank];
    sources_[rank].exists = sinks_[rank].exists = false;
    peer.releases = source.exists;
    peer.posts = sink.exists;
    Cell incoming{};
    if (source.exists) {
      if (!receive(rank, incoming)) return false;
      regions_[source.route] = {
          (incoming.header & Cell::returned ? job_.team.base : peer.base) + incoming.offset,
          incoming.pitch};
    }
    if (sink.exists) {
      const bool returns = incoming.header & Cell::writable && source.pass == sink.pass;
      regions_[sink.route] = returns ? give_back(peer, incoming) : find_room(peer, sink);
    }
    return true;
  }

  __device__ bool receive(int rank, Cell& incoming) const {
    const std::uint64_t number = peers_[rank].counts.received + 1;
    Cell& cell = job_.link(rank).inbox[number % 2];
    const auto arrived = [&] {
      incoming.header = vendor::load_acquire(cell.header);
      return ((incoming.header ^ number) & Cell::number_mask) == 0;
    };
    if (!await(rank, arrived)) return false;
    if (((incoming.header ^ stamp_) & Stamp::hash_mask) != 0)
      return raise(job_.table(), {Fault::disagreement, rank, job_.team.me});
    incoming.offset = cell.offset;
    incoming.pitch = cell.pitch;
    return true;
  }

  // These draft the peer's cell, and return where the sweep is to write: nowhere, for a loan.
  __device__ static Region give_back(Peer& peer, const Cell& incoming) {
    draft(peer, Cell::returned, incoming.offset, incoming.pitch);
    return {peer.base + incoming.offset, incoming.pitch};
  }
  __device__ Region find_room(Peer& peer, const Appointment& sink) const {
    const TeamState& team = job_.team;
    const Outlet outlet = outlets_[sink.pass];
    if (sink.lendable && sweeps_[sink.pass].nbyte >= shortest_loan_) {
      if (const Region home = regions_[outlet.home]; team.in_heap(home.data)) {
        draft(peer, sink.writable ? Cell::writable : 0, home.data - team.base, home.pitch);
        peer.latest_loan = peer.counts.sent + 1;
        return {nullptr, 0};
      }
    }
    const std::size_t pitch = staged_pitch();
    draft(peer, 0, job_.work_space() + half_ * team.step_bytes + outlet.staging * pitch, pitch);
    return {team.base + peer.offset, pitch};
  }
  __device__ static void draft(Peer& peer, std::uint64_t flags, std::uint64_t offset,
                               std::uint64_t pitch) {
    peer.header = static_cast<std::uint16_t>(flags);
    peer.offset = offset;
    peer.pitch = pitch;
  }

  /// Leaves out loans, all but one of the peers that read the same staged copy, and a copy onto
  /// itself. Notes the alignment of the rest.
  __device__ void tidy(Sweep& sweep) const {
    const std::byte* const work_space = job_.team.base + job_.work_space();
    const std::size_t staging_bytes = 2 * job_.team.step_bytes;
    const std::byte* const itself = sweep.nfrom == 1 ? sweep.regions[0].data : nullptr;
    const std::uintptr_t pitch_mask = sweep.nbyte > sweep.piece_bytes ? UINTPTR_MAX : 0;
    const int nfrom = sweep.nfrom;
    const int nregion = nfrom + sweep.nto;
    Region* const regions = sweep.regions;
    std::uintptr_t bits = 0;
    bool has_staged = false;
    int nkept = 0;
    for (int i = 0; i < nregion; ++i) {
      const Region region = regions[i];
      const auto address = reinterpret_cast<std::uintptr_t>(region.data);
      if (i >= nfrom) {
        const bool is_staged =
            address - reinterpret_cast<std::uintptr_t>(work_space) < staging_bytes;
        if (region.data == nullptr || region.data == itself || (is_staged && has_staged)) continue;
        has_staged |= is_staged;
      }
      regions[nkept++] = region;
      bits |= address | (region.pitch & pitch_mask);
    }
    sweep.nto = static_cast<std::int16_t>(nkept - nfrom);
    sweep.misalignment = static_cast<std::uint32_t>(bits);
  }

  /// The barrier before it has made the whole block's reads and writes part of these releases.
  __device__ void signal(int rank) {
    Peer& peer = peers_[rank];
    if (!peer.posts && !peer.releases) return;
    Link& theirs = job_.link_in(peer.base, job_.team.me);
    PeerCounts& counts = peer.counts;
    counts.received += peer.releases;
    counts.sent += peer.posts;
    Cell& cell = theirs.inbox[counts.sent % 2];
    if (peer.posts) {
      counts.sent_through_latest = counts.sent;
      cell.offset = peer.offset;
      cell.pitch = peer.pitch;
    }
    vendor::fence();
    if (peer.posts) {
      vendor::store_relaxed(cell.header, (stamp_ & Stamp::hash_mask) | peer.header |
                                             (counts.sent & Cell::number_mask));
    }
    if (peer.releases) vendor::store_relaxed(theirs.consumed_by_peer, counts.received);
  }

  Job job_;
  sc::detail::Slices slices_;
  Batch next_batch_;
  std::uint64_t stamp_;
  std::uint64_t half_;
  bool is_done_;
  bool opens_step_ = false;
  int ibatch_ = 0;
  std::size_t shortest_loan_ = 0;
  std::uint64_t slice_time_ = 1;
  /// When the latest sending step of this call is taken, and the one before; 0 for none.
  std::uint64_t latest_time_ = 0;
  std::uint64_t earlier_time_ = 0;
  Batch batch_;
  Peer peers_[most_members];
  Appointment sources_[most_members];
  Appointment sinks_[most_members];
  Region regions_[most_routes];
  Sweep sweeps_[most_batch_passes];
  Outlet outlets_[most_batch_passes];
};

}  // namespace sc::gpu::detail
