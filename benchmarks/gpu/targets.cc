// Times an in-place sum of doubles on thread ranks that share device 0, beside that device's
// limits. usage: gpu_targets RANKS [MIB]
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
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

/// Up to here, repeated sums stay finite.
constexpr int most_ranks = 32;
constexpr std::size_t longest_in_kernel = 64 << 10;

__global__ void fill(ArrayView<double> values, double value) { values.fill<ByGrid>(value); }

__global__ void look_for_wrong(ArrayView<const double> values, double value, int* is_wrong) {
  values.for_each_index<ByGrid>([&](std::size_t i) {
    if (values[i] != value) *is_wrong = 1;
  });
}

__global__ void sum_repeatedly(TeamView team, double* values, Count n, int ncall) {
  for (int call = 0; call < ncall && team.sum(values, n); ++call) {
  }
}

class Bench {
 public:
  Bench(sc::MessageGrp& grp, std::size_t longest)
      : grp_(grp),
        team_(world(grp)),
        heap_(longest / sizeof(double), Allocator::symmetric(team_)),
        own_(longest / sizeof(double), Allocator::device()) {
    check(hipGetDeviceProperties(&device_, team_.device()));
    grp.sync();
  }

  void run() {
    const std::size_t longest = heap_.size() * sizeof(double);
    constexpr int ncopy = 8;
    const double copy = time(heap_.view(), 0,
                             [&] {
                               for (int i = 0; i < ncopy && grp_.me() == 0; ++i)
                                 detail::copy_async(own_.data(), heap_.data(), longest, stream());
                             }) /
                        ncopy;
    print("%d ranks in one process on %s, which copies %.0f GB/s, read and written\n", grp_.n(),
          device_.name, 2 * static_cast<double>(longest) / copy / 1e3);
    print("%12s %12s %22s %22s\n", "bytes a rank", "in a kernel", "in a graph, heap",
          "in a graph, hipMalloc");
    const std::size_t sizes[] = {8, 1 << 10, 5000, 48 << 10, 300008, 1 << 20, 9000008, 32 << 20};
    for (const std::size_t nbyte : sizes) {
      if (nbyte < longest) print_row(nbyte, copy / static_cast<double>(longest));
    }
    print_row(longest, copy / static_cast<double>(longest));
  }

 private:
  hipStream_t stream() const { return stream_.get(); }
  void print(const char* format, auto... values) const {
    if (grp_.me() == 0) std::printf(format, values...);
  }

  void print_row(std::size_t nbyte, double copy_a_byte) {
    const std::size_t n = nbyte / sizeof(double);
    const int ncall = nbyte <= longest_in_kernel ? short_run_ : 8;
    print("%12zu", nbyte);
    if (nbyte <= longest_in_kernel) {
      print(" %9.2f us", time(own_.view().slice(0, n), ncall, [&] {
                           check(vendor::launch(
                               sum_repeatedly, 1, std::min(128, device_.maxThreadsPerBlock),
                               stream(), team_.view(), own_.data(), static_cast<Count>(n), ncall));
                         }) / ncall);
    } else {
      print(" %12s", "");
    }
    // A copy reads and writes its bytes once. So, at best, does each rank of an allreduce.
    const double limit = grp_.n() * static_cast<double>(nbyte) * copy_a_byte;
    for (Array<double>* array : {&heap_, &own_}) {
      const double each = time_graph(array->view().slice(0, n), ncall) / ncall;
      print(" %11.2f us (%3.0f%%)", each, 100 * limit / each);
    }
    print("%c", '\n');
  }

  /// The slowest rank's microseconds, as the median of several runs on new data. They include one
  /// launch and one synchronisation. `enqueue` must sum `values` in place `nsum` times.
  double time(ArrayView<double> values, int nsum, const std::function<void()>& enqueue) {
    const int nblock = device_.multiProcessorCount;
    const int nthread = std::min(256, device_.maxThreadsPerBlock);
    std::vector<double> times;
    for (int run = 1; run <= 7; ++run) {
      check(vendor::launch(fill, nblock, nthread, stream(), values, value_of(grp_.me(), run, 0)));
      team_.synchronize(stream());
      grp_.sync();
      const auto start = std::chrono::steady_clock::now();
      enqueue();
      team_.synchronize(stream());
      times.push_back(
          std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
              .count());
      grp_.sync();
      check(vendor::launch(look_for_wrong, nblock, nthread, stream(),
                           ArrayView<const double>(values), value_of(grp_.me(), run, nsum),
                           is_wrong_.data()));
      team_.synchronize(stream());
      if (*is_wrong_.data() != 0)
        throw std::runtime_error("a result is wrong on rank " + std::to_string(grp_.me()));
    }
    grp_.max(times);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  /// What a rank holds after `nsum` sums in rank order.
  double value_of(int rank, int run, int nsum) const {
    std::vector<double> values(grp_.n());
    for (int other = 0; other < grp_.n(); ++other) values[other] = run * 0.3 + other;
    for (int i = 0; i < nsum; ++i)
      values.assign(values.size(), std::accumulate(values.begin(), values.end(), 0.0));
    return values[rank];
  }

  double time_graph(ArrayView<double> values, int ncall) {
    hipGraph_t graph = nullptr;
    hipGraphExec_t runnable = nullptr;
    check(hipStreamBeginCapture(stream(), hipStreamCaptureModeThreadLocal));
    for (int call = 0; call < ncall; ++call)
      team_.sum(values.data(), static_cast<Count>(values.size()), stream());
    check(hipStreamEndCapture(stream(), &graph));
    check(hipGraphInstantiateWithFlags(&runnable, graph, 0));
    const double taken = time(values, ncall, [&] { check(hipGraphLaunch(runnable, stream())); });
    check(hipGraphExecDestroy(runnable));
    check(hipGraphDestroy(graph));
    return taken;
  }

#ifdef SCMSG_GPU_STAND_IN
  const int short_run_ = 4;
#else
  const int short_run_ = 200;
#endif
  sc::MessageGrp& grp_;
  Team team_;
  hipDeviceProp_t device_{};
  Array<double> heap_;
  Array<double> own_;
  Array<int> is_wrong_{std::vector{0}, Allocator::pinned()};
  detail::Stream stream_ = detail::make_stream();
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2 || std::stoi(argv[1]) > most_ranks)
    throw std::invalid_argument("usage: gpu_targets RANKS [MIB], with at most 32 ranks");
  sc::GPUOptions gpu;
  gpu.devices = {0};
  gpu.heap = std::max(argc > 2 ? std::stoul(argv[2]) : 256, 1UL) << 20;
  sc::GroupOptions options;
  options.topology = new sc::GPUIPCTopology(gpu);
  options.timeout = 20;
  sc::run(new sc::ThreadMessageGrp(std::stoi(argv[1]), options),
          [&](sc::MessageGrp& grp) { Bench(grp, gpu.heap).run(); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
