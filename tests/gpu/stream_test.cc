// Calls that are ordered on a stream, replayed from a graph, or made inside a kernel.
#include <chrono>
#include <numeric>
#include <optional>
#include <thread>

#include <gpu/gpu_checks.h>

namespace sc::test {
namespace {

using gpu::detail::make_stream;

/// A producer, a sum and a consumer, on one stream.
class Pipeline {
 public:
  Pipeline(const Team& team, std::size_t n, const Allocator& allocator)
      : team_(team), values_(n + 1, allocator) {}

  void enqueue(hipStream_t stream) {
    const gpu::ArrayView<double> odd = values_.view().slice(1, values_.size() - 1);
    produce(odd, counters_.data(), team_.me() + 1, stream);
    team_.sum(odd.data(), Count(odd.size()), stream);
    consume(odd, counters_.data(), team_.n() * (team_.n() + 1) / 2.0, counters_.data() + 1, stream);
  }
  void assert_right(int nround) const {
    CPPUNIT_ASSERT(counters_.to_vector() == std::vector({nround, 0}));
  }

 private:
  Team team_;
  Array<double> values_;
  /// Rounds, and wrong elements.
  Array<int> counters_{{0, 0}, Allocator::device()};
};

class StreamTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(StreamTest);
  CPPUNIT_TEST(producer_sum_consumer_without_the_host);
  CPPUNIT_TEST(graph_replays_with_a_late_rank);
  CPPUNIT_TEST(a_root_does_not_overrun_a_late_rank);
  CPPUNIT_TEST(a_non_blocking_call_does_not_wait_for_later_work);
  CPPUNIT_TEST(every_collective_on_a_stream);
  CPPUNIT_TEST(collectives_inside_a_kernel);
  CPPUNIT_TEST(put_get_signal_and_wait);
  CPPUNIT_TEST_SUITE_END();

 public:
  void producer_sum_consumer_without_the_host() {
    on_ranks({2, 4}, on_gpu(), [](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      const auto stream = make_stream();
      Pipeline small(world, 5, Allocator::device());
      Pipeline large(world, 40001, Allocator::symmetric(world));
      grp.sync();
      for (int round = 0; round < 10; ++round) {
        small.enqueue(stream.get());
        large.enqueue(stream.get());
      }
      world.synchronize(stream.get());
      small.assert_right(10);
      large.assert_right(10);
    });
  }

  void graph_replays_with_a_late_rank() {
    on_ranks({3}, on_gpu(), [](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      const auto stream = make_stream();
      Pipeline pipeline(world, 10000, Allocator::device());
      hipGraph_t graph = nullptr;
      hipGraphExec_t runnable = nullptr;
      grp.sync();
      gpu::check(hipStreamBeginCapture(stream.get(), hipStreamCaptureModeThreadLocal));
      pipeline.enqueue(stream.get());
      gpu::check(hipStreamEndCapture(stream.get(), &graph));
      gpu::check(hipGraphInstantiateWithFlags(&runnable, graph, 0));
      grp.sync();
      for (int replay = 0; replay < 100; ++replay) {
        if (grp.me() == 1 && replay % 25 == 0)
          std::this_thread::sleep_for(std::chrono::milliseconds(60));
        gpu::check(hipGraphLaunch(runnable, stream.get()));
      }
      world.synchronize(stream.get());
      pipeline.assert_right(100);
      gpu::check(hipGraphExecDestroy(runnable));
      gpu::check(hipGraphDestroy(graph));
    });
  }

  static void broadcast_past_a_late_rank(std::size_t ncall) {
    on_ranks({3}, on_gpu(), [&](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      const auto stream = make_stream();
      std::vector<long> sent(ncall);
      std::iota(sent.begin(), sent.end(), 1);
      Array<long> values(grp.me() == 0 ? sent : std::vector<long>(sent.size()),
                         Allocator::device());
      grp.sync();
      if (grp.me() == 2) std::this_thread::sleep_for(std::chrono::milliseconds(60));
      for (std::size_t i = 0; i < sent.size(); ++i)
        world.broadcast(values.data() + i, 1, 0, stream.get());
      world.synchronize(stream.get());
      grp.sync();
      CPPUNIT_ASSERT(values.to_vector() == sent);
    });
  }

  void a_root_does_not_overrun_a_late_rank() { broadcast_past_a_late_rank(100); }

  void a_non_blocking_call_does_not_wait_for_later_work() {
    on_ranks({2}, on_gpu() + "timeout = 20", [](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      const auto own_stream = make_stream();
      const hipStream_t stream = grp.me() == 0 ? nullptr : own_stream.get();
      Array<int> values(std::vector(3, 1), Allocator::device());
      const MessageHandle first = grp.async().sum(values.data(), 1);
      const MessageHandle second = grp.async().sum(values.data() + 1, 1);
      // Thread ranks share the default stream, so all must have issued theirs.
      if (grp.me() > 0) grp.raw_send(0, nullptr, 0);
      for (int rank = 1; rank < grp.n() && grp.me() == 0; ++rank) grp.raw_recv(rank, nullptr, 0);
      if (grp.me() > 0) second.wait();
      world.sum(values.data() + 2, 1, stream);
      first.wait();
      second.wait();
      world.synchronize(stream);
      grp.sync();
      CPPUNIT_ASSERT(values.to_vector() == std::vector(3, grp.n()));
    });
  }

  void every_collective_on_a_stream() {
    on_ranks({3}, on_gpu("RingTopology"), [](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      const int n = grp.n();
      const auto stream = make_stream();
      Array<int> a(std::vector(n, grp.me() + 1), Allocator::device());
      Array<int> b(n);
      Array<int> c(std::vector(4, 0), Allocator::device());
      grp.sync();
      world.alltoall(a.data(), 1, b.data(), stream.get());  // b = 1, 2, ... n
      world.reduce_scatter(b.data(), 1, c.data(), Operation::sum,
                           stream.get());                    // c[0] = n (me + 1)
      world.allgather(c.data(), 1, a.data(), stream.get());  // a = n, 2 n, ... n n
      world.reduce(c.data(), 1, c.data() + 1, Operation::max, 1,
                   stream.get());  // c[1] = n n, on rank 1
      world.broadcast(c.data() + 1, 1, 1, stream.get());
      world.barrier(stream.get());
      world.allreduce(c.data(), 1, c.data() + 2, Operation::min, stream.get());  // c[2] = n
      world.sum(c.data() + 3, 0, stream.get());
      world.synchronize(stream.get());
      CPPUNIT_ASSERT(c.to_vector() == std::vector({n * (grp.me() + 1), n * n, n, 0}));
      for (int rank = 0; rank < n; ++rank)
        CPPUNIT_ASSERT(a[rank] == n * (rank + 1) && b[rank] == rank + 1);
    });
  }

  void collectives_inside_a_kernel() {
    for (const char* topology : {"GPUIPCTopology", "HypercubeTopology", "TernaryTopology"}) {
      on_ranks({3}, on_gpu(topology), [](MessageGrp& grp) {
        const Team world = gpu::world(grp);
        const auto stream = make_stream();
        for (const int n : {2, 9000}) {
          Array<long> memory(std::size_t{4} * n * grp.n(),
                             n > 2 ? Allocator::symmetric(world) : Allocator::device());
          Array<int> nwrong({0, 0}, Allocator::device());
          grp.sync();
          run_collectives_in_kernel(world.view(), memory.data(), n, 3, nwrong.data(), stream.get());
          world.synchronize(stream.get());
          CPPUNIT_ASSERT(nwrong.to_vector() == std::vector({0, 0}));
        }
      });
    }
  }

  void put_get_signal_and_wait() {
    on_ranks({2, 4}, on_gpu(), [](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      const Allocator heap = Allocator::symmetric(world);
      const auto stream = make_stream();
      Array<long> inbox(1001, heap);
      Array<long> outbox(1001, heap);
      Array<gpu::Signal> signals({0, 0}, heap);
      Array<int> nwrong(std::vector{0}, Allocator::device());
      grp.sync();
      pass_round_the_ring(world.view(), inbox.view(), outbox.view(), signals.data(), 50,
                          nwrong.data(), stream.get());
      world.synchronize(stream.get());
      CPPUNIT_ASSERT(nwrong[0] == 0 && signals[1] == 50);
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(StreamTest);

class LaunchTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(LaunchTest);
  CPPUNIT_TEST(a_turn_passes_over_a_launch_that_waits);
  CPPUNIT_TEST(more_calls_than_a_devices_queue_holds);
  CPPUNIT_TEST_SUITE_END();

  void a_turn_passes_over_a_launch_that_waits() {
    std::optional<gpu::LaunchTurn> waiting(std::in_place, 0);
    const gpu::LaunchTurn on_another_device(1);
    CPPUNIT_ASSERT(waiting->is_held());
    const gpu::LaunchTurn next(0);
    CPPUNIT_ASSERT(next.is_held() && !waiting->is_held());
    waiting.reset();
    CPPUNIT_ASSERT(next.is_held());
  }

  void more_calls_than_a_devices_queue_holds() { StreamTest::broadcast_past_a_late_rank(1500); }
};
CPPUNIT_TEST_SUITE_REGISTRATION(LaunchTest);

}  // namespace
}  // namespace sc::test
