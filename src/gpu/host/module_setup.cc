// Gives each rank its device, and the group its teams.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <numeric>

#include <gpu/host/agreement.h>
#include <gpu/host/module.h>
#include <util/group/messthread.h>

namespace sc::gpu::detail {
namespace {

/// Settings that count only if the runtime has not started. They never replace a user's.
void prepare_runtime(bool ranks_are_threads) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  // Before ROCm 5.7, a card on PCIe has no fine-grained memory without it.
  setenv("HSA_FORCE_FINE_GRAIN_PCIE", "1", 0);
  if (!ranks_are_threads) return;
  // They wait for each other's kernels. By default the runtimes may put two streams in one queue,
  // or hold a launch back until running kernels end, and either would be a deadlock.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  setenv("GPU_MAX_HW_QUEUES", "32", 0);
}

int choose_device(MessageGrp& grp, const GPUOptions& options) {
  const std::vector<pid_t> processes = from_all_ranks(grp, getpid());
  int place_on_node = 0;
  // A later group of this process may have more threads than this one.
  bool ranks_are_threads = dynamic_cast<ThreadMessageGrp*>(&grp) != nullptr;
  for (int rank = 0; rank < grp.n(); ++rank) {
    if (rank == grp.me() || grp.node(rank) != grp.node(grp.me())) continue;
    place_on_node += rank < grp.me();
    ranks_are_threads = ranks_are_threads || processes[rank] == processes[grp.me()];
  }
  prepare_runtime(ranks_are_threads);
  int device = 0;
  const auto failure = first_failure(grp, [&] {
    int ndevice = 0;
    check(hipGetDeviceCount(&ndevice), "looking for a GPU");
    if (ndevice == 0) throw RuntimeError("there is no GPU");
    if (options.current_device)
      return check(hipGetDevice(&device), "asking for the current device");
    device = options.devices.empty() ? place_on_node % ndevice
                                     : options.devices[place_on_node % options.devices.size()];
    if (device >= ndevice) {
      throw RuntimeError("\"devices\" names " + std::to_string(device) +
                         ", but the devices are 0 to " + std::to_string(ndevice - 1));
    }
    check(hipSetDevice(device), "choosing the device");
  });
  if (failure) throw RuntimeError("the group cannot use its GPUs: " + *failure);
  return device;
}

}  // namespace

Module::Module(MessageGrp& grp, ComponentHost& host, const GPUOptions& options)
    : host_(host),
      me_(grp.me()),
      nproc_(grp.n()),
      device_(choose_device(grp, options)),
      stream_(make_stream()),
      producers_done_(make_event()) {
  if (grp.nnode() > 1) {
    obstacle_ = "its ranks are on several nodes";
  } else if (nproc_ > most_members) {
    obstacle_ = "it has more than " + std::to_string(most_members) + " ranks";
  } else if (nproc_ > 1 && !grp.shares_memory_with(me_)) {
    obstacle_ = "its ranks do not share memory";
  } else {
    open_teams(grp, options);
  }
}

void Module::open_teams(MessageGrp& grp, const GPUOptions& options) {
  const auto context = std::make_shared<Context>(grp, host_, options, device_);
  if (const std::optional<std::string>& obstacle = context->obstacle()) {
    obstacle_ = *obstacle;
    return;
  }
  using Seat = std::array<int, 2>;
  std::vector<Seat> seats = from_all_ranks(grp, Seat{getpid(), device_});
  leads_default_stream_ = std::ranges::find(seats, seats[me_]) - seats.begin() == me_;
  std::ranges::sort(seats);
  const auto in_one_process = [](const Seat& a, const Seat& b) { return a[0] == b[0]; };
  has_thread_ranks_ = std::ranges::adjacent_find(seats, in_one_process) != seats.end();

  std::vector<int> ranks(nproc_);
  std::iota(ranks.begin(), ranks.end(), 0);
  const auto failure = first_failure(grp, [&] {
    finished_ = allocate_pinned(options.blocks * sizeof(std::uint64_t));
    std::fill_n(static_cast<std::uint64_t*>(finished_.get()), options.blocks, 0);
    world_ = std::make_shared<TeamRecord>(context, 0, 1, ranks, ranks);
    own_team_ = std::make_shared<TeamRecord>(context, 1, 2, ranks, ranks);
  });
  if (failure) throw RuntimeError("the group cannot set up its GPU teams: " + *failure);
}

Module::~Module() {
  if (world_) world_->context->close();
}

std::shared_ptr<TeamRecord> Module::world() const {
  if (!world_) throw ProgrammingError("this group has no GPU teams: " + obstacle_);
  return world_;
}

}  // namespace sc::gpu::detail
