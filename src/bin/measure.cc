#include <bin/measure.h>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include <boost/align/aligned_allocator.hpp>

#include <bin/device_buffer.h>

namespace sc::command {
namespace {

constexpr std::size_t line_doubles = 8;
/// Short calls are timed in batches, which must outlast the clock but fit the cache.
constexpr std::size_t batch_doubles = (128 << 10) / sizeof(double);
constexpr std::size_t longest_batch = 256;

/// Small integers of either sign, so that sums are exact in any order.
double sequence(std::uint32_t position) {
  return static_cast<std::int32_t>(position * 2654435761U) >> 16;
}

/// The buffers of one batch of calls.
class Batch {
 public:
  Batch(MessageGrp& grp, const Plan& plan, const Cell& cell, Buffers buffers)
      : grp_(grp),
        plan_(plan),
        cell_(cell),
        shape_(traits(cell.workload->shape)),
        uneven_(cell.ndouble, grp.me(), grp.n()) {
    if (cell.workload->name.ends_with('v') && length() * (grp.n() - 1) > INT_MAX) {
      throw std::runtime_error(std::string(cell.workload->name) + " of " +
                               std::to_string(cell.nbyte()) +
                               " bytes has offsets that MPI cannot count");
    }
    const auto room = [&](Holds holds) {
      return (nparts(holds) * length() + plan.offset + line_doubles) / line_doubles * line_doubles;
    };
    const std::size_t out_offset = shape_.per_rank ? room(shape_.input) : 0;
    const std::size_t pitch = out_offset + room(shape_.output);
    const std::size_t ncall = std::clamp(batch_doubles / pitch, std::size_t{1}, longest_batch);
    require_memory(ncall * pitch * sizeof(double));
    ndouble_ = ncall * pitch;
    if (buffers == Buffers::ordinary) {
      ordinary_.resize(ndouble_);
      host_ = ordinary_.data();
    } else if (buffers == Buffers::allocated) {
      shared_ = grp.allocate<double>(static_cast<Count>(ndouble_));
      host_ = shared_.data();
    } else {
      device_ = make_device_buffer(grp, ndouble_, buffers == Buffers::heap);
      host_ = device_->host();
    }
    double* const first = host_ + plan.offset;
    for (std::size_t i = 0; i < ncall; ++i) {
      calls_.push_back(
          {first + i * pitch, first + i * pitch + out_offset, cell.ndouble, 0, &uneven_});
    }
  }

  void call_ours(const Arguments& call) const { cell_.workload->ours(grp_, where_kept(call)); }

  /// With device memory, the usual way: copy to the host, call MPI, copy back.
  void call_mpi(MPI_Comm comm, const Arguments& call) const {
    if (plan_.gpu_aware_mpi)
      return cell_.workload->mpi(comm, grp_.me(), grp_.n(), where_kept(call));
    const auto ndouble = [&](Holds holds) {
      return holds == Holds::all_at_root && grp_.me() != call.root ? 0 : nparts(holds) * length();
    };
    if (device_) device_->to_host(call.in - host_, ndouble(shape_.input));
    cell_.workload->mpi(comm, grp_.me(), grp_.n(), call);
    if (device_) device_->to_device(call.out - host_, ndouble(shape_.output));
  }

  /// Returns the slowest rank's seconds a call.
  template <class MakeCall>
  double time(MakeCall make_call, const char* contender, std::size_t repeat) {
    write_inputs(repeat);
    if (device_) device_->to_device(0, ndouble_);
    grp_.sync();
    grp_.sync();  // A rank may have fallen asleep in the first.
    const auto start = std::chrono::steady_clock::now();
    for (const Arguments& arguments : calls_) make_call(arguments);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    // No rank competes for memory, or for a core, with one that is still being timed.
    double slowest = taken.count() / static_cast<double>(calls_.size());
    grp_.max(slowest);
    if (device_) device_->to_host(0, ndouble_);
    int wrong_rank = results_are_right() ? -1 : grp_.me();
    grp_.max(wrong_rank);
    if (wrong_rank >= 0) {
      throw std::runtime_error(std::string(contender) + " " + std::string(cell_.workload->name) +
                               " of " + std::to_string(cell_.nbyte()) +
                               " bytes gave a wrong result on rank " + std::to_string(wrong_rank));
    }
    ndone_ += static_cast<std::uint32_t>(calls_.size());
    return slowest;
  }

 private:
  Arguments where_kept(const Arguments& call) const {
    if (!device_) return call;
    return {device_->device() + (call.in - host_), device_->device() + (call.out - host_), call.n,
            call.root, call.uneven};
  }
  std::size_t length() const { return cell_.ndouble; }
  int nparts(Holds holds) const {
    return shape_.per_rank && holds != Holds::own_part ? grp_.n() : 1;
  }
  /// Each call has its own stretch of the sequence, so that stale data cannot pass.
  std::uint32_t position(std::size_t call, std::size_t part) const {
    return static_cast<std::uint32_t>((ndone_ + call) * 7919 + part * length());
  }

  /// Refuses what would bring out the system's killer. Two batches may be alive at a time.
  void require_memory(std::size_t nbyte) const {
    const int nlocal = (grp_.n() + grp_.nnode() - 1) / grp_.nnode();
    double excess =
        static_cast<double>(nbyte) * nlocal * (cell_.buffers == Buffers::allocated ? 2 : 1) -
        static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    grp_.max(excess);
    if (excess < 0) return;
    throw std::runtime_error(std::string(cell_.workload->name) + " of " +
                             std::to_string(cell_.nbyte()) + " bytes on " + std::to_string(nlocal) +
                             " ranks a node needs more memory than a node has");
  }

  void write_inputs(std::size_t repeat) {
    const double factor = grp_.me() + 1.0;
    const std::size_t ndouble = nparts(shape_.input) * length();
    for (std::size_t call = 0; call < calls_.size(); ++call) {
      calls_[call].root =
          plan_.root.value_or(static_cast<int>((repeat * calls_.size() + call) % grp_.n()));
      double* const in = calls_[call].in;
      const std::uint32_t first = position(call, 0);
      for (std::size_t i = 0; i < ndouble; ++i) {
        in[i] = factor * sequence(first + static_cast<std::uint32_t>(i));
      }
    }
  }

  bool results_are_right() const {
    std::size_t nwrong = 0;
    for (std::size_t call = 0; call < calls_.size(); ++call) {
      const int root = calls_[call].root;
      if (shape_.per_rank && shape_.output == Holds::all_at_root && grp_.me() != root) continue;
      for (int part = 0; part < nparts(shape_.output); ++part) {
        const Source source = cell_.workload->source({grp_.me(), grp_.n(), root, part});
        const double* const out = calls_[call].out + part * length();
        const std::uint32_t first = position(call, source.part);
        const std::size_t nwritten = source.is_half ? UnevenCounts::half(cell_.ndouble) : length();
        for (std::size_t i = 0; i < nwritten; ++i) {
          const double value = sequence(first + static_cast<std::uint32_t>(i));
          nwrong += out[i] != std::max(value, 0.0) * source.if_positive +
                                  std::min(value, 0.0) * source.if_negative;
        }
      }
    }
    return nwrong == 0;
  }

  MessageGrp& grp_;
  const Plan& plan_;
  const Cell& cell_;
  const CollectiveTraits& shape_;
  UnevenCounts uneven_;
  std::vector<double, boost::alignment::aligned_allocator<double, line_doubles * sizeof(double)>>
      ordinary_;
  SharedBuffer<double> shared_;
  std::unique_ptr<DeviceBuffer> device_;
  /// The start of whichever of those is used; of the device's, its copy on the host.
  double* host_;
  std::size_t ndouble_;
  std::vector<Arguments> calls_;
  std::uint32_t ndone_ = 0;
};

/// The first time is left out: it includes building the schedule and touching new pages.
double median_after_first(std::vector<double> times) {
  std::sort(times.begin() + 1, times.end());
  return times[1 + (times.size() - 1) / 2];
}

}  // namespace

Timing measure(MessageGrp& grp, std::optional<MPI_Comm> comm, const Plan& plan, const Cell& cell) {
  Batch ours(grp, plan, cell, cell.buffers);
  std::optional<Batch> ordinary;
  Batch& theirs = comm && cell.buffers == Buffers::allocated
                      ? ordinary.emplace(grp, plan, cell, Buffers::ordinary)
                      : ours;
  std::vector<double> our_times;
  std::vector<double> mpi_times;
  for (int repeat = 0; repeat <= plan.repeats; ++repeat) {
    our_times.push_back(
        ours.time([&](const Arguments& call) { ours.call_ours(call); }, "scmsg's", repeat));
    if (!comm) continue;
    mpi_times.push_back(
        theirs.time([&](const Arguments& call) { theirs.call_mpi(*comm, call); }, "MPI's", repeat));
  }
  return {median_after_first(our_times),
          comm ? std::optional(median_after_first(mpi_times)) : std::nullopt};
}

}  // namespace sc::command
