// No kernel is left spinning, and the host learns whom it waited for.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <latch>
#include <stdexcept>

#include <gpu/gpu_checks.h>

namespace sc::test {
namespace {

/// What a rank needs to make a call. It is made before any kernel can be waiting.
struct Caller {
  explicit Caller(MessageGrp& grp)
      : world(gpu::world(grp)), data(std::vector(20000, 1.0), Allocator::symmetric(world)) {
    grp.sync();
  }
  void sum(Count n) {
    world.sum(data.data(), n, stream.get());
    world.synchronize(stream.get());
  }

  Team world;
  Array<double> data;
  gpu::detail::Stream stream = gpu::detail::make_stream();
};

class DeviceFaultTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(DeviceFaultTest);
  CPPUNIT_TEST(a_missing_rank_and_a_timeout);
  CPPUNIT_TEST(the_host_cancels_a_wait);
  CPPUNIT_TEST(a_rank_that_has_left);
  CPPUNIT_TEST(a_rank_throws_and_drops_its_arrays);
  CPPUNIT_TEST(calls_that_disagree);
  CPPUNIT_TEST(ranks_that_all_wait_to_receive);
  CPPUNIT_TEST(a_stream_call_is_not_taken_for_a_kernels);
  CPPUNIT_TEST(bad_arguments);
  CPPUNIT_TEST(bad_inputs);
  CPPUNIT_TEST_SUITE_END();

  void a_missing_rank_and_a_timeout() {
    std::latch ended(2);
    on_threads(3, on_gpu() + "timeout = 2", [&](MessageGrp& grp) {
      Caller caller(grp);
      if (grp.me() == 1) return ended.wait();
      const std::shared_ptr<void> at_exit(nullptr, [&](void*) { ended.arrive_and_wait(); });
      fails<Timeout>([&] { caller.sum(20000); }, {"waited for rank 1", "\"timeout\""});
      fails<Timeout>([&] { caller.sum(1); }, {"waited for rank 1"});
    });
  }

  void the_host_cancels_a_wait() {
    on_threads(2, on_gpu(), [](MessageGrp& grp) {
      Array<gpu::Signal> signal(std::vector<gpu::Signal>{0}, Allocator::symmetric(gpu::world(grp)));
      const Caller caller(grp);
      if (grp.me() == 0) {
        wait_then_put(caller.world.view(), signal.data(), 1, signal.data(), caller.stream.get());
        caller.world.cancel();
        fails<CommunicationError>([&] { caller.world.synchronize(caller.stream.get()); },
                                  {"rank 0 waited for rank 1", "cancelled"});
      }
      grp.sync();
    });
  }

  void a_rank_that_has_left() {
    on_threads(3, on_gpu("RingTopology"), [](MessageGrp& grp) {
      Caller caller(grp);
      if (grp.me() != 2)
        fails<CommunicationError>([&] { caller.sum(20000); },
                                  {"waited for rank 2, which has left"});
    });
  }

  void a_rank_throws_and_drops_its_arrays() {
    std::latch started(1);
    const auto rank = [&](MessageGrp& grp) {
      const Array<double> own(100);
      Caller caller(grp);
      if (grp.me() == 1) {
        started.wait();
        throw std::domain_error("no convergence");
      }
      caller.world.barrier(caller.stream.get());
      started.count_down();
      caller.world.synchronize(caller.stream.get());
    };
    fails<std::domain_error>([&] { on_threads(2, on_gpu(), rank); }, {"no convergence"});
  }

  void calls_that_disagree() {
    for (const Count odd_count : {0, 101, 20000}) {
      on_threads(3, on_gpu(), [&](MessageGrp& grp) {
        Caller caller(grp);
        fails<CommunicationError>([&] { caller.sum(grp.me() == 1 ? odd_count : 100); },
                                  {"calls disagree", "rank 1"});
        CPPUNIT_ASSERT(caller.data.to_vector() == std::vector(20000, 1.0));
        grp.sync();
      });
    }
  }

  void ranks_that_all_wait_to_receive() {
    for (const Count n : {10, 20000}) {
      on_threads(2, on_gpu(), [&](MessageGrp& grp) {
        Caller caller(grp);
        caller.world.broadcast(caller.data.data(), n, 1 - grp.me(), caller.stream.get());
        fails<CommunicationError>([&] { caller.world.synchronize(caller.stream.get()); },
                                  {"calls disagree"});
        grp.sync();
      });
    }
  }

  void a_stream_call_is_not_taken_for_a_kernels() {
    // With 10000 elements the stream's call has two blocks. With 10 it has one, but rank 1 has had
    // a call refused that rank 0 made.
    for (const int n : {10000, 10}) {
      on_threads(2, on_gpu(), [&](MessageGrp& grp) {
        Caller caller(grp);
        const auto in_kernel = [&] {
          if (n == 10) fails<ProgrammingError>([&] { caller.sum(-1); }, {"negative"});
          sum_in_kernel(caller.world.view(), caller.data.view().slice(0, n), caller.stream.get());
          caller.world.synchronize(caller.stream.get());
        };
        fails<CommunicationError>([&] { grp.me() == 0 ? caller.sum(n) : in_kernel(); },
                                  {"calls disagree"});
        grp.sync();
      });
    }
  }

  void bad_arguments() {
    on_threads(2, on_gpu(), [](MessageGrp& grp) {
      Array<gpu::Signal> outside(std::vector<gpu::Signal>{1}, Allocator::device());
      Caller caller(grp);
      const Team& world = caller.world;
      const hipStream_t stream = caller.stream.get();
      double on_host = 0;
      double* const data = caller.data.data();
      fails<ProgrammingError>([&] { world.sum(&on_host, 1, stream); },
                              {"not memory of this rank's device"});
      fails<ProgrammingError>([&] { world.sum(data, -1, stream); }, {"negative"});
      fails<ProgrammingError>([&] { world.broadcast(data, 1, 2, stream); }, {"root 2"});
      fails<ProgrammingError>([&] { world.sum(reinterpret_cast<long double*>(data), 1, stream); },
                              {"the device lacks"});
      fails<MemAllocFailed>([&] { Array<char>(32 << 20, Allocator::symmetric(world)); },
                            {"\"heap\""});
      caller.sum(1);
      CPPUNIT_ASSERT_EQUAL(2.0, double(caller.data[0]));
      grp.sync();
      wait_then_put(world.view(), outside.data(), 0, outside.data(), stream);
      fails<ProgrammingError>([&] { world.synchronize(stream); }, {"outside the symmetric heap"});
    });
  }

  void bad_inputs() {
    const auto start = [](const std::string& keywords) {
      return [keywords] {
        on_threads(2, "topology<GPUIPCTopology>: (" + keywords + ")", [](MessageGrp&) {});
      };
    };
    fails(start("teams = 63"), {"test.in:1:", "from 0 to 62"});
    fails(start("devices = [0 -1]"), {"test.in:1:", "devices:1"});
    fails(start("devices = any"), {"test.in:1:", "any"});
    fails(start("heep = 1GB"), {"test.in:1:", "heap"});
    fails(start("priority = 30"), {"ScheduleComponent", "cannot read device memory"});
    fails<gpu::RuntimeError>(start("devices = [0 99]"), {"on rank 1", "names 99"});
    fails<MemAllocFailed>(start("heap = 1TiB"), {"bytes of device memory", "lower \"heap\""});
    fails<ProgrammingError>([] { gpu::world(ProcMessageGrp()); }, {"no GPU", "GPUIPCTopology"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(DeviceFaultTest);

/// Only under a launcher, which fails the job: CTest looks for the line that rank 0 prints.
class KilledProcessTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(KilledProcessTest);
  CPPUNIT_TEST(ends_the_kernels_wait);
  CPPUNIT_TEST_SUITE_END();

  void ends_the_kernels_wait() {
    std::signal(SIGTERM, SIG_IGN);  // The launcher then allows a little longer.
    const Ref<MessageGrp> grp = group_from("<MPIMessageGrp>: (" + on_gpu() + ")");
    Caller caller(*grp);
    caller.sum(1);
    grp->sync();
    if (grp->me() == 1) std::raise(SIGKILL);
    fails<CommunicationError>([&] { caller.sum(1); },
                              {"waited for rank 1, which has left, failed or died"});
    fails<CommunicationError>([&] { grp->sync(); }, {"rank 1, whose process has ended"});
    std::cout << "the device and the host both noticed\n" << std::flush;
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(KilledProcessTest);

}  // namespace
}  // namespace sc::test
