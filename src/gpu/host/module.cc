#include <gpu/host/module.h>

#include <algorithm>

#include <gpu/device/served.h>
#include <util/group/slices.h>

namespace sc::gpu::detail {
namespace {

constexpr std::size_t input = 0;
constexpr std::size_t output = 1;
/// Pinning is slow, so up to this much stays pinned between calls.
constexpr std::size_t most_pinned_bytes_kept = 256 << 20;

}  // namespace

bool Module::start(const Call& call, std::uint64_t stamp) {
  if (call.count == 0) return false;
  call_ = call;
  stamp_ = stamp;
  buffers_ = buffers_of(call, me_, nproc_);
  device_can_ = own_team_ && device_serves(call, traits(call.collective));
  for (const std::size_t which : {input, output}) {
    const bool exists = buffers_[which].nbyte > 0;
    const Residence residence = exists ? residence_of(buffers_[which], device_) : Residence::host;
    on_a_device_[which] = residence != Residence::host;
    if (exists && residence != Residence::own_device) device_can_ = 0;
  }
  if (on_a_device_[input] || on_a_device_[output]) {
    // The default stream comes after all streams that were not made non-blocking.
    const UsingDevice own(device_);
    check(hipEventRecord(producers_done_.get(), nullptr), "recording an event");
    phase_ = Phase::awaiting_producers;
  } else {
    start_vote();
  }
  return true;
}

void Module::start_vote() {
  if (!own_team_) return follow_vote();
  host_.schedules().start(
      make_call(Collective::allreduce, Operation::min, &device_can_, 1, &device_can_), stamp_);
  phase_ = Phase::voting;
}

void Module::follow_vote() {
  staged_ = call_;
  if (device_can_) {
    own_team_->launch(call_, stream_.get());
    // No rank may return, and perhaps free memory, before all have launched: in one process,
    // freeing waits for the kernels that run and can hold up those to come.
    host_.schedules().start(Call{}, stamp_);
    phase_ = Phase::launching;
  } else if (on_a_device_[input] || on_a_device_[output]) {
    stage_in();
    phase_ = Phase::staging_in;
  } else {
    host_.schedules().start(staged_, stamp_);
    phase_ = Phase::on_host;
  }
}

/// The whole message is staged: cutting it would move elements to other blocks, and change the
/// bits.
void Module::stage_in() {
  const auto& [in, out] = buffers_;
  const bool in_place =
      in.nbyte > 0 && out.nbyte > 0 && is_in_place(call_, traits(call_.collective), me_);
  // In place, the shorter buffer lies within the longer, and so must its copy.
  const std::byte* const outer = in.nbyte > out.nbyte ? in.data : out.data;
  const std::size_t in_offset = in_place ? in.data - outer : 0;
  const std::size_t out_offset =
      in_place ? out.data - outer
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
  const bool unchanged = call_.collective == Collective::broadcast && call_.root == me_;
  if (!on_a_device_[output] || unchanged) return;
  const UsingDevice own(device_);
  copy_async(buffers_[output].data, staged_.output, buffers_[output].nbyte, stream_.get());
}

Progress Module::advance() {
  switch (phase_) {
    case Phase::awaiting_producers:
      if (!is_complete(hipEventQuery(producers_done_.get()))) return Progress::blocked;
      start_vote();
      return Progress::advanced;
    case Phase::voting:
      if (const Progress progress = host_.schedules().advance(); progress != Progress::done)
        return progress;
      follow_vote();
      return Progress::advanced;
    case Phase::staging_in:
      if (!is_complete(hipStreamQuery(stream_.get()))) return Progress::blocked;
      host_.schedules().start(staged_, stamp_);
      phase_ = Phase::on_host;
      return Progress::advanced;
    case Phase::on_host:
      if (const Progress progress = host_.schedules().advance(); progress != Progress::done)
        return progress;
      if (!on_a_device_[input] && !on_a_device_[output]) return Progress::done;
      stage_out();
      phase_ = Phase::staging_out;
      return Progress::advanced;
    case Phase::launching:
      if (const Progress progress = host_.schedules().advance(); progress != Progress::done)
        return progress;
      phase_ = Phase::on_device;
      return Progress::advanced;
    case Phase::on_device:
    case Phase::staging_out: break;
  }
  if (!is_complete(hipStreamQuery(stream_.get()))) return Progress::blocked;
  if (phase_ == Phase::on_device) own_team_->check();
  if (pinned_bytes_ > most_pinned_bytes_kept) {
    pinned_.reset();
    pinned_bytes_ = 0;
  }
  return Progress::done;
}

int Module::awaited() const {
  return phase_ == Phase::voting || phase_ == Phase::launching || phase_ == Phase::on_host
             ? host_.schedules().awaited()
             : -1;
}

void Module::abandon() noexcept {
  if (own_team_) own_team_->cancel();
  static_cast<void>(hipStreamSynchronize(stream_.get()));
}

}  // namespace sc::gpu::detail
