#include <gpu/host/module.h>

#include <algorithm>
#include <span>

#include <gpu/device/served.h>
#include <util/group/channel/mailbox.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {
namespace {

constexpr std::size_t input = 0;
constexpr std::size_t output = 1;
/// Pinning is slow, so up to this much stays pinned between calls.
constexpr std::size_t most_pinned_bytes_kept = 256 << 20;
/// Staging this much takes about as long as the turns that a call on the device waits for.
constexpr std::size_t least_bytes_despite_turns = 64 << 20;
/// As a vote: the device can do the call, and it is a blocking one.
constexpr int can_and_blocks = 2;
constexpr std::chrono::milliseconds ask_runtime_after{5};

}  // namespace

void Module::foresee(const Call& call) {
  const UsingDevice own(device_);
  Event event = make_event();
  check(hipEventRecord(event.get(), nullptr), "recording an event");
  foreseen_.emplace_back(&call, std::move(event));
}

bool Module::start(const Call& call, std::uint64_t stamp) {
  // Calls that a module above has taken are never started here.
  while (!foreseen_.empty() && foreseen_.front().first != &call) foreseen_.pop_front();
  was_foreseen_ = !foreseen_.empty();
  if (was_foreseen_) {
    producers_done_ = std::move(foreseen_.front().second);
    foreseen_.pop_front();
  }
  if (call.count == 0 && call.uneven == nullptr) return false;
  call_ = staged_ = call;
  stamp_ = stamp;
  buffers_ = buffers_of(call, me_, nproc_);
  device_can_ = own_team_ && call.uneven == nullptr && call.commutes &&
                device_serves(call, traits(call.collective));
  if (device_can_ && own_team_->context->takes_turns() && !pays_despite_turns()) device_can_ = 0;
  Residence residence = Residence::host;
  for (const std::size_t which : {input, output}) {
    const bool exists = buffers_[which].nbyte > 0;
    const bool as_input =
        which == output && on_a_device_[input] && buffers_[output].data == buffers_[input].data;
    if (!exists || !as_input)
      residence = exists ? residence_of(buffers_[which], device_) : Residence::host;
    on_a_device_[which] = residence != Residence::host;
    if (exists && residence != Residence::own_device) device_can_ = 0;
  }
  if (device_can_ && !was_foreseen_) device_can_ = can_and_blocks;
  phase_ = Phase::voting;
  if (own_team_) {
    host_.schedules().start(
        make_call(Collective::allreduce, Operation::min, &device_can_, 1, &device_can_), stamp_);
  } else {
    phase_ = start_next_phase();
  }
  return true;
}

/// Each wait then costs a turn of every process, so the call must be long and need no slices.
bool Module::pays_despite_turns() const {
  const TeamState& team = own_team_->state;
  return std::ranges::all_of(buffers_,
                             [&](const Buffer& buffer) {
                               return buffer.nbyte == 0 || team.in_heap(buffer.data);
                             }) &&
         bytes_held(call_, Holds::all, me_, nproc_) >= least_bytes_despite_turns;
}

Module::Phase Module::start_next_phase() {
  switch (phase_) {
    case Phase::voting:
      // After the vote every rank's producers are on their way, so one rank can wait for them all.
      if (device_can_ == can_and_blocks && !leads_default_stream_) return meet(Phase::meeting);
      if (device_can_) return await_producers();
      return has_device_buffer() ? await_producers() : run_on_host();
    case Phase::awaiting_producers:
      if (!device_can_) return stage_in(), Phase::staging_in;
      return has_thread_ranks_ ? meet(Phase::meeting) : launch();
    case Phase::meeting: return launch();
    case Phase::launching: return Phase::on_device;
    case Phase::on_device: return own_team_->check(), Phase::done;
    case Phase::staging_in: return run_on_host();
    case Phase::on_host: return has_device_buffer() ? stage_out(), Phase::staging_out : Phase::done;
    case Phase::staging_out:
    case Phase::done: break;
  }
  if (pinned_bytes_ > most_pinned_bytes_kept) {
    pinned_.reset();
    pinned_bytes_ = 0;
  }
  return Phase::done;
}

/// The host waits, not the stream: a peer's kernel that spins meanwhile on the same device could
/// leave a producer no room to run.
Module::Phase Module::await_producers() {
  // The default stream comes after all streams that were not made non-blocking.
  const UsingDevice own(device_);
  if (!was_foreseen_) check(hipEventRecord(producers_done_.get(), nullptr), "recording an event");
  return Phase::awaiting_producers;
}

Module::Phase Module::meet(Phase phase) {
  host_.schedules().start(Call{}, stamp_);
  return phase;
}

Module::Phase Module::launch() {
  launched_ = std::chrono::steady_clock::now();
  nblock_left_ =
      own_team_->launch(call_, stream_.get(), static_cast<std::uint64_t*>(finished_.get()));
  // No rank may return, and perhaps free memory, before all have launched: in one process, freeing
  // waits for the kernels that run and can hold up those to come.
  return has_thread_ranks_ ? meet(Phase::launching) : Phase::on_device;
}

Module::Phase Module::run_on_host() {
  host_.schedules().start(staged_, stamp_);
  return Phase::on_host;
}

/// Asking the runtime is slower than the flags, and takes a lock that other ranks need. But only
/// the runtime knows of a kernel that has crashed.
bool Module::kernel_has_finished() {
  auto* const finished = static_cast<std::uint64_t*>(finished_.get());
  while (nblock_left_ > 0 && sc::detail::acquire(finished[nblock_left_ - 1]) != 0) {
    sc::detail::publish(finished[--nblock_left_], 0);
  }
  if (nblock_left_ > 0 && std::chrono::steady_clock::now() - launched_ > ask_runtime_after) {
    static_cast<void>(is_complete(hipStreamQuery(stream_.get())));
  }
  return nblock_left_ == 0 &&
         (vendor::release_covers_all_memory || is_complete(hipStreamQuery(stream_.get())));
}

/// The whole message is staged: cutting it would move elements to other blocks, and change the
/// bits.
void Module::stage_in() {
  const auto& [in, out] = buffers_;
  // Buffers that overlap must do so in their copy too.
  const bool overlap = on_a_device_[input] && on_a_device_[output] &&
                       in.data < out.data + out.nbyte && out.data < in.data + in.nbyte;
  const std::byte* const outer = std::min(in.data, out.data);
  const std::size_t in_offset = overlap ? in.data - outer : 0;
  const std::size_t out_offset =
      overlap ? out.data - outer
              : sc::detail::round_up(on_a_device_[input] ? in.nbyte : 0, sc::detail::line_bytes);
  const std::size_t nbyte = std::max(on_a_device_[input] ? in_offset + in.nbyte : 0,
                                     on_a_device_[output] ? out_offset + out.nbyte : 0);
  const UsingDevice own(device_);
  if (nbyte > pinned_bytes_) {
    pinned_.reset();
    pinned_bytes_ = 0;
    pinned_ = allocate_pinned(nbyte);
    pinned_bytes_ = nbyte;
  }
  auto* const pinned = static_cast<std::byte*>(pinned_.get());
  if (on_a_device_[output]) staged_.output = pinned + out_offset;
  if (on_a_device_[input]) {
    staged_.input = pinned + in_offset;
    copy_async(pinned + in_offset, in.data, in.nbyte, stream_.get());
  }
  if (call_.collective == Collective::broadcast) staged_.input = staged_.output;
}

void Module::stage_out() {
  const bool unchanged = (call_.collective == Collective::broadcast && call_.root == me_) ||
                         (call_.collective == Collective::exclusive_scan && me_ == 0);
  if (!on_a_device_[output] || unchanged) return;
  const UsingDevice own(device_);
  const Extent whole{0, buffers_[output].nbyte};
  const Extent* const parts = call_.uneven ? call_.uneven->extents[output] : &whole;
  for (const auto& [offset, nbyte] : std::span(parts, call_.uneven ? nproc_ : 1)) {
    if (nbyte == 0) continue;
    copy_async(buffers_[output].data + offset, static_cast<std::byte*>(staged_.output) + offset,
               nbyte, stream_.get());
  }
}

bool Module::is_with_host() const {
  return phase_ == Phase::voting || phase_ == Phase::meeting || phase_ == Phase::launching ||
         phase_ == Phase::on_host;
}

Progress Module::advance_phase() {
  if (is_with_host()) return host_.schedules().advance();
  const bool complete = phase_ == Phase::on_device ? kernel_has_finished()
                        : phase_ == Phase::awaiting_producers
                            ? is_complete(hipEventQuery(producers_done_.get()))
                            : is_complete(hipStreamQuery(stream_.get()));
  return complete ? Progress::done : Progress::blocked;
}

Progress Module::advance() {
  if (const Progress progress = advance_phase(); progress != Progress::done) return progress;
  phase_ = start_next_phase();
  return phase_ == Phase::done ? Progress::done : Progress::advanced;
}

int Module::awaited() const { return is_with_host() ? host_.schedules().awaited() : -1; }

void Module::abandon() noexcept {
  if (own_team_) own_team_->cancel();
  static_cast<void>(hipStreamSynchronize(stream_.get()));
}

}  // namespace sc::gpu::detail
