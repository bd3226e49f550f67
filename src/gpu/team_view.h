// A team as a kernel sees it: collectives, and one-sided access to the symmetric heap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <gpu/device/team_memory.h>
#include <gpu/portability.h>
#ifdef SCMSG_DEVICE_CODE
#include <gpu/device/arithmetic.h>
#include <gpu/device/interpreter.h>
#include <gpu/device/packet_interpreter.h>
#include <gpu/device/served.h>
#endif

namespace sc::gpu {

/// A word of the symmetric heap that one rank raises and its owner waits on. Zero it first.
using Signal = std::uint64_t;

/// Plain data, to be passed to a kernel by value. It is valid while its Team lives.
///
/// A call that returns false has met the team's sticky error, and its results are undefined; the
/// kernel should return, and Team::check then says what happened.
class TeamView {
 public:
  constexpr explicit TeamView(const detail::TeamState& state) : state_(state) {}

  constexpr int me() const { return state_.me; }
  constexpr int n() const { return state_.n; }
  constexpr int nchannel() const { return state_.nchannel; }
  /// Blocks that make collective calls at the same time need a channel each, from 0 up. A view
  /// starts on channel 0.
  constexpr TeamView on_channel(int channel) const {
    TeamView view = *this;
    view.channel_ = channel < state_.nchannel ? channel : -1;
    return view;
  }

#ifdef SCMSG_DEVICE_CODE
  // Collectives. All threads of one block make the call, with the same arguments, and a block of
  // every other member makes it on the same channel. The buffers may be any memory that the device
  // can write, and mean what they do in MessageGrp.
  /// What any member's block wrote before it, all see after it.
  __device__ bool barrier() const {
    return run<Collective::barrier, Operation::none, std::byte>(nullptr, 0, nullptr);
  }
  template <class T>
  __device__ bool broadcast(T* data, Count n, int root) const {
    return run<Collective::broadcast, Operation::none>(data, n, data, root);
  }
  template <class T>
  __device__ bool allgather(const T* part, Count n, T* whole) const {
    return run<Collective::allgather, Operation::none>(part, n, whole);
  }
  template <class T>
  __device__ bool alltoall(const T* in, Count n, T* out) const {
    return run<Collective::alltoall, Operation::none>(in, n, out);
  }
  template <Operation Op = Operation::sum, class T>
  __device__ bool reduce(const T* in, Count n, T* out, int root) const {
    return run<Collective::reduce, Op>(in, n, out, root);
  }
  template <Operation Op = Operation::sum, class T>
  __device__ bool allreduce(const T* in, Count n, T* out) const {
    return run<Collective::allreduce, Op>(in, n, out);
  }
  template <Operation Op = Operation::sum, class T>
  __device__ bool reduce_scatter(const T* in, Count n, T* out) const {
    return run<Collective::reduce_scatter, Op>(in, n, out);
  }
  template <class T>
  __device__ bool sum(T* data, Count n) const {
    return allreduce(data, n, data);
  }

  /// `rank`'s copy of `n` elements of the symmetric heap; null, with the sticky error, if they are
  /// not in it.
  template <class T>
  __device__ T* remote(T* own, std::size_t n, int rank) const {
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(own) - reinterpret_cast<std::uintptr_t>(state_.base);
    if (!is_member(rank) || offset < state_.heap_begin || offset > state_.heap_end ||
        n > (state_.heap_end - offset) / sizeof(T)) {
      return refuse(), nullptr;
    }
    return reinterpret_cast<T*>(table().bases[rank] + offset);
  }

  /// Copies to `rank`'s `to`, which is in the symmetric heap. The threads of `Strategy` share it.
  template <class Strategy = ByBlock, class T>
  __device__ bool put(T* to, const std::type_identity_t<T>* from, std::size_t n, int rank) const {
    return n == 0 || copy<Strategy>(remote(to, n, rank), from, n);
  }
  /// Copies from `rank`'s `from`, which is in the symmetric heap.
  template <class Strategy = ByBlock, class T>
  __device__ bool get(T* to, const std::type_identity_t<T>* from, std::size_t n, int rank) const {
    return n == 0 || copy<Strategy>(to, remote(from, n, rank), n);
  }

  /// Sets `rank`'s copy of `signal`. Whoever then waits for it sees what the calling threads wrote
  /// before. `Strategy` is ByBlock or ByThread.
  template <class Strategy = ByBlock>
  __device__ bool signal(Signal* signal, Signal value, int rank) const {
    return by_one_of<Strategy>([&] {
      Signal* const theirs = remote(signal, 1, rank);
      if (theirs != nullptr) vendor::store_release(*theirs, value);
      return theirs != nullptr;
    });
  }
  /// Waits until this rank's `signal` is at least `value`. `from` is the rank that is to raise it:
  /// the wait ends if that one goes.
  template <class Strategy = ByBlock>
  __device__ bool wait(Signal* signal, Signal value, int from) const {
    return by_one_of<Strategy>([&] {
      if (!is_member(from)) return refuse();
      return detail::await(table(), from, [&] { return vendor::load_acquire(*signal) >= value; });
    });
  }

 private:
  __device__ bool is_member(int rank) const { return rank >= 0 && rank < state_.n; }
  __device__ bool refuse() const {
    return detail::raise(table(), {detail::Fault::bad_argument, -1, state_.me});
  }
  __device__ detail::TeamTable& table() const { return detail::table_of(state_); }

  template <Collective Kind, Operation Op, class T>
  __device__ bool run(const T* in, Count n, T* out, int root = 0) const {
    using namespace detail;
    constexpr CollectiveTraits shape = traits(Kind);
    static_assert(device_serves(make_call<T>(Kind, Op, nullptr, 0, nullptr), shape),
                  "the device lacks this operation on this type");
    const Call call = make_call(Kind, Op, in, n, out, root);
    if (!is_member(root) || channel_ < 0 || !device_serves(call, shape)) {
      if (ByBlock::index() == 0) refuse();
      __syncthreads();
      return false;
    }
    const Plan plan = state_.plan(call, shape, state_.base + state_.schedules);
    const Job job{{state_, call, plan, {channel_, 0, 1}}};
    return fits_packets(call, plan.schedule, job.slices().piece())
               ? run_with_packets(job, KnownArithmetic<T, Op>())
               : Interpreter::run(job, KnownArithmetic<T, Op>());
  }

  template <class Strategy, class T>
  __device__ static bool copy(T* to, const T* from, std::size_t n) {
    if (to == nullptr || from == nullptr) return false;
    for (std::size_t i = Strategy::index(); i < n; i += Strategy::count()) to[i] = from[i];
    return true;
  }
  template <class Strategy, class Action>
  __device__ static bool by_one_of(Action action) {
    if constexpr (std::is_same_v<Strategy, ByThread>) {
      return action();
    } else {
      static_assert(std::is_same_v<Strategy, ByBlock>,
                    "only a block's threads can wait for each other");
      __syncthreads();
      return !vendor::block_any(ByBlock::index() == 0 && !action());
    }
  }
#endif

 private:
  detail::TeamState state_;
  int channel_ = 0;
};

}  // namespace sc::gpu
