// Times an allreduce of doubles on thread ranks that share device 0, beside that device's limits.
// usage: gpu_targets RANKS [MIB]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <gpu/array.h>
#include <gpu/gpuipc.h>
#include <gpu/host/handles.h>
#include <util/group/messthread.h>

namespace {

using namespace sc::gpu;
using sc::Count;
using sc::Operation;

constexpr Count short_length = 1024 / sizeof(double);
constexpr int nshort_call = 200;

__global__ void sum_repeatedly(TeamView team, const double* in, double* out) {
  for (int call = 0; call < nshort_call && team.allreduce(in, short_length, out); ++call) {
  }
}

class Bench {
 public:
  Bench(sc::MessageGrp& grp, Count length)
      : grp_(grp),
        team_(world(grp)),
        length_(length),
        a_(length, Allocator::symmetric(team_)),
        b_(length, Allocator::symmetric(team_)) {}

  void run() {
    const double nbyte = static_cast<double>(length_) * sizeof(double);
    const double copy = time(0, b_, [&] {
      if (grp_.me() == 0)
        detail::copy_async(b_.data(), a_.data(), length_ * sizeof(double), stream());
    });
    const double long_sum = time(length_, a_, [&] { team_.sum(a_.data(), length_, stream()); });
    const double replayed = time_graph() / nshort_call;
    const double inside = time(short_length, b_,
                               [&] {
                                 check(vendor::launch(sum_repeatedly, 1, 64, stream(), team_.view(),
                                                      a_.data(), b_.data()));
                               }) /
                          nshort_call;
    if (grp_.me() != 0) return;

    hipDeviceProp_t device{};
    check(hipGetDeviceProperties(&device, team_.device()));
    // A copy reads and writes its bytes once. So, at best, does each rank of an allreduce.
    std::printf("%d ranks in one process on %s\n", grp_.n(), device.name);
    std::printf("  a plain copy                      %10.1f GB/s, read and written\n",
                2 * nbyte / copy / 1e9);
    std::printf("  %6.0f MiB a rank, in the heap    %10.1f us, %.0f%% of the memory limit\n",
                nbyte / (1 << 20), long_sum * 1e6, 100 * grp_.n() * copy / long_sum);
    std::printf("  1 KiB, in a replayed graph        %10.2f us\n", replayed * 1e6);
    std::printf("  1 KiB, inside a running kernel    %10.2f us\n", inside * 1e6);
  }

 private:
  hipStream_t stream() const { return stream_.get(); }

  /// The slowest rank's seconds, as the median of several runs on new data. They include one launch
  /// and one synchronisation. The first `nchecked` elements of `result` must be the sum of `a_`.
  double time(Count nchecked, const Array<double>& result, const std::function<void()>& enqueue) {
    std::vector<double> times;
    for (int run = 1; run <= 7; ++run) {
      a_.fill(run * (grp_.me() + 1.0));
      grp_.sync();
      const auto start = std::chrono::steady_clock::now();
      enqueue();
      team_.synchronize(stream());
      times.push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      grp_.sync();
      std::vector<double> found(nchecked);
      result.read(found.data(), 0, found.size());
      if (std::count(found.begin(), found.end(), run * grp_.n() * (grp_.n() + 1) / 2.0) !=
          nchecked) {
        throw std::runtime_error("a result is wrong on rank " + std::to_string(grp_.me()));
      }
    }
    grp_.max(times);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  double time_graph() {
    hipGraph_t graph = nullptr;
    hipGraphExec_t runnable = nullptr;
    check(hipStreamBeginCapture(stream(), hipStreamCaptureModeThreadLocal));
    for (int call = 0; call < nshort_call; ++call)
      team_.allreduce(a_.data(), short_length, b_.data(), Operation::sum, stream());
    check(hipStreamEndCapture(stream(), &graph));
    check(hipGraphInstantiateWithFlags(&runnable, graph, 0));
    const double seconds =
        time(short_length, b_, [&] { check(hipGraphLaunch(runnable, stream())); });
    check(hipGraphExecDestroy(runnable));
    check(hipGraphDestroy(graph));
    return seconds;
  }

  sc::MessageGrp& grp_;
  Team team_;
  Count length_;
  Array<double> a_;
  Array<double> b_;
  detail::Stream stream_ = detail::make_stream();
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: gpu_targets RANKS [MIB]");
  const std::size_t nbyte = std::max(argc > 2 ? std::stoul(argv[2]) : 256, 1UL) << 20;
  sc::GPUOptions gpu;
  gpu.devices = {0};
  gpu.heap = 2 * nbyte;
  sc::GroupOptions options;
  options.topology = new sc::GPUIPCTopology(gpu);
  options.timeout = 20;
  sc::run(new sc::ThreadMessageGrp(std::stoi(argv[1]), options), [&](sc::MessageGrp& grp) {
    Bench(grp, static_cast<Count>(nbyte / sizeof(double))).run();
  });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
