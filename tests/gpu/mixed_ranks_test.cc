// Under a launcher: each process has two ranks, which are threads.
#include <mpi.h>

#include <future>

#include <gpu/gpu_checks.h>

namespace sc::test {
namespace {

class ThreadsOfProcessesGrp : public MessageGrp {
 public:
  ThreadsOfProcessesGrp(int me, int n, const Ref<KeyVal>& keyval) : MessageGrp(keyval) {
    initialize(me, n, 0);
  }

 private:
  static int tag_for(int tag, int sender, int receiver) {
    return 4 * tag + 2 * (sender % 2) + receiver % 2;
  }

  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override {
    MPI_Isend(data, static_cast<int>(nbyte), MPI_BYTE, target / 2, tag_for(tag, me(), target),
              MPI_COMM_WORLD, &requests_.emplace_back());
    return requests_.size() - 1;
  }
  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override {
    MPI_Irecv(data, static_cast<int>(nbyte), MPI_BYTE, sender / 2, tag_for(tag, sender, me()),
              MPI_COMM_WORLD, &requests_.emplace_back());
    return requests_.size() - 1;
  }
  bool test(Request request) override {
    int done = 0;
    MPI_Test(&requests_[request], &done, MPI_STATUS_IGNORE);
    return done != 0;
  }
  void cancel(Request request) noexcept override { MPI_Cancel(&requests_[request]); }

  std::vector<MPI_Request> requests_;
};

class MixedRanksTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MixedRanksTest);
  CPPUNIT_TEST(threads_of_several_processes);
  CPPUNIT_TEST_SUITE_END();

  void threads_of_several_processes() {
    const Ref<MessageGrp> processes = group_from("<MPIMessageGrp>: ()");
    const auto live = [&](int thread) {
      const Ref<ParsedKeyVal> input = new ParsedKeyVal;
      input->parse_string(on_gpu());
      run(new ThreadsOfProcessesGrp(2 * processes->me() + thread, 2 * processes->n(), input),
          [](MessageGrp& grp) {
            check_collectives(grp, 3000, {1}, true);
            const Team world = gpu::world(grp);
            const auto stream = gpu::detail::make_stream();
            Array<int> values(std::vector(100001, grp.me()), Allocator::symmetric(world));
            grp.sync();
            world.sum(values.data(), Count(values.size()), stream.get());
            world.synchronize(stream.get());
            CPPUNIT_ASSERT(values.to_vector() ==
                           std::vector(values.size(), grp.n() * (grp.n() - 1) / 2));
            grp.sync();
          });
    };
    std::future<void> second = std::async(std::launch::async, live, 1);
    live(0);
    second.get();
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MixedRanksTest);

}  // namespace
}  // namespace sc::test
