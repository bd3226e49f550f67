#include <gpu/test_kernels.h>

#include <gpu/error.h>

namespace sc::test {
namespace {

using namespace gpu;

#ifdef SCMSG_GPU_STAND_IN
constexpr int nthread = 3;
#else
constexpr int nthread = 160;
#endif

/// One block adds its threads' counts.
__device__ void add_up(int own, int* total) {
  for (std::size_t turn = 0; turn < ByBlock::count(); ++turn) {
    if (ByBlock::index() == turn) *total += own;
    __syncthreads();
  }
}

__global__ void produce_kernel(ArrayView<double> values, int* round, double factor) {
  if (ByBlock::index() == 0) ++*round;
  __syncthreads();
  values.for_each_index<ByBlock>(
      [&](std::size_t i) { values[i] = static_cast<double>(i + *round) * factor; });
}

__global__ void consume_kernel(ArrayView<const double> values, const int* round, double factor,
                               int* nwrong) {
  int own = 0;
  values.for_each_index<ByBlock>(
      [&](std::size_t i) { own += values[i] != static_cast<double>(i + *round) * factor; });
  add_up(own, nwrong);
}

__global__ void sum_kernel(TeamView team, ArrayView<double> values) {
  team.sum(values.data(), static_cast<Count>(values.size()));
}

__global__ void collectives_kernel(TeamView whole_team, long* memory, int n, int nround,
                                   int* nwrong) {
  const TeamView team = whole_team.on_channel(static_cast<int>(blockIdx.x));
  const long me = team.me();
  const long nproc = team.n();
  const long triangle = nproc * (nproc + 1) / 2;
  const ArrayView<long> in(memory + blockIdx.x * nproc * n * 2, n * nproc);
  const ArrayView<long> out(in.data() + in.size(), in.size());
  int own = 0;
  for (long round = 1; round <= nround; ++round) {
    const int root = static_cast<int>(round % nproc);
    const auto base = [&](long i) { return i + round + 1000L * blockIdx.x; };
    // Each input is `me + 1` times the base.
    const auto check = [&](auto call, ArrayView<long> result, auto expected) {
      __syncthreads();
      in.for_each_index<ByBlock>(
          [&](std::size_t i) { in[i] = base(static_cast<long>(i)) * (me + 1); });
      own += !call();
      result.for_each_index<ByBlock>(
          [&](std::size_t i) { own += result[i] != expected(static_cast<long>(i)); });
    };
    const auto sums = [&](long i) { return base(i) * triangle; };
    check([&] { return team.sum(in.data(), n); }, in.slice(0, n), sums);
    check([&] { return team.allreduce<Operation::max>(in.data(), n, out.data()); }, out.slice(0, n),
          [&](long i) { return base(i) * nproc; });
    check([&] { return team.reduce(in.data(), n, out.data(), root); },
          out.slice(0, me == root ? n : 0), sums);
    check([&] { return team.broadcast(in.data(), n, root); }, in.slice(0, n),
          [&](long i) { return base(i) * (root + 1); });
    check([&] { return team.allgather(in.data(), n, out.data()); }, out,
          [&](long i) { return base(i % n) * (i / n + 1); });
    check([&] { return team.alltoall(in.data(), n, out.data()); }, out,
          [&](long i) { return base(me * n + i % n) * (i / n + 1); });
    check([&] { return team.reduce_scatter(in.data(), n, out.data()); }, out.slice(0, n),
          [&](long i) { return sums(me * n + i); });
    own += !team.barrier();
  }
  add_up(own, nwrong + blockIdx.x);
}

__global__ void ring_kernel(TeamView team, ArrayView<long> inbox, ArrayView<long> outbox,
                            Signal* signals, int nround, int* nwrong) {
  const int next = (team.me() + 1) % team.n();
  const int previous = (team.me() + team.n() - 1) % team.n();
  int own = 0;
  for (long round = 1; round <= nround; ++round) {
    const auto expect_previous = [&] {
      inbox.for_each_index<ByBlock>(
          [&](std::size_t i) { own += inbox[i] != round * 100 + previous; });
    };
    outbox.fill<ByBlock>(round * 100 + team.me());
    own += !team.put(inbox.data(), outbox.data(), inbox.size(), next);
    own += !team.signal(&signals[0], round, next);
    own += !team.wait(&signals[0], round, previous);
    expect_previous();
    inbox.zero<ByBlock>();
    own += !team.get(inbox.data(), outbox.data(), inbox.size(), previous);
    expect_previous();
    __syncthreads();
    if (ByBlock::index() == 0) {
      own += !team.signal<ByThread>(&signals[1], round, previous);
      own += !team.wait<ByThread>(&signals[1], round, next);
    }
    __syncthreads();
  }
  outbox.fill<ByBlock>(team.me());
  own += !team.put(inbox.data(), outbox.data(), inbox.size(), next);
  own += !team.barrier();
  inbox.for_each_index<ByBlock>([&](std::size_t i) { own += inbox[i] != previous; });
  add_up(own, nwrong);
}

__global__ void wait_then_put_kernel(TeamView team, Signal* signal, int from, Signal* target) {
  if (team.wait(signal, 1, from)) team.put(target, signal, 1, from);
}

template <class Strategy>
__global__ void visit_kernel(int* visits, int length, int* wave_width) {
  const ArrayView<int> row(visits + (ByGrid::index() - Strategy::index()) * length, length);
  row.for_each_index<Strategy>([&](std::size_t i) { ++row[i]; });
  if (ByGrid::index() == 0) *wave_width = warpSize;
}

__global__ void edit_kernel(ArrayView<int> to, ArrayView<const int> from) {
  to.zero<ByBlock>();
  __syncthreads();
  to.slice(1, 2).fill<ByWave>(7);
  to.slice(to.size() - from.size(), from.size()).copy<ByGrid>(from);
  __syncthreads();
  to.slice(1, 1).dump<ByBlock>("edited");
}

}  // namespace

void produce(ArrayView<double> values, int* round, double factor, hipStream_t stream) {
  check(vendor::launch(produce_kernel, 1, nthread, stream, values, round, factor));
}

void consume(ArrayView<const double> values, const int* round, double factor, int* nwrong,
             hipStream_t stream) {
  check(vendor::launch(consume_kernel, 1, nthread, stream, values, round, factor, nwrong));
}

void sum_in_kernel(TeamView team, ArrayView<double> values, hipStream_t stream) {
  check(vendor::launch(sum_kernel, 1, nthread, stream, team, values));
}

void run_collectives_in_kernel(TeamView team, long* memory, int n, int nround, int* nwrong,
                               hipStream_t stream) {
  check(vendor::launch(collectives_kernel, 2, nthread, stream, team, memory, n, nround, nwrong));
}

void pass_round_the_ring(TeamView team, ArrayView<long> inbox, ArrayView<long> outbox,
                         Signal* signals, int nround, int* nwrong, hipStream_t stream) {
  check(vendor::launch(ring_kernel, 1, nthread, stream, team, inbox, outbox, signals, nround,
                       nwrong));
}

void wait_then_put(TeamView team, Signal* signal, int from, Signal* target, hipStream_t stream) {
  check(vendor::launch(wait_then_put_kernel, 1, nthread, stream, team, signal, from, target));
}

void visit_shares(Spread spread, dim3 grid, dim3 block, int* visits, int length, int* wave_width,
                  hipStream_t stream) {
  using Kernel = void (*)(int*, int, int*);
  const Kernel kernels[] = {visit_kernel<ByThread>, visit_kernel<ByWave>, visit_kernel<ByBlock>,
                            visit_kernel<ByGrid>};
  check(vendor::launch(kernels[static_cast<int>(spread)], grid, block, stream, visits, length,
                       wave_width));
}

void edit_view(ArrayView<int> to, ArrayView<const int> from, hipStream_t stream) {
  check(vendor::launch(edit_kernel, 1, nthread, stream, to, from));
}

}  // namespace sc::test
