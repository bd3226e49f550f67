#include <iostream>

#include <gpu/array.h>

using namespace sc::gpu;

__global__ void contribute(ArrayView<double> fock, int rank) { fock.fill<ByGrid>(rank + 1); }

__global__ void sum_inside(TeamView team, ArrayView<double> fock) {
  team.sum(fock.data(), static_cast<sc::Count>(fock.size()));
}

int main(int argc, char** argv) try {
  sc::run(sc::MessageGrp::initial_messagegrp(argc, argv), [](sc::MessageGrp& grp) {
    const Team team = world(grp);
    const sc::Count n = 10000;
    Array<double> fock(n, Allocator::symmetric(team));
    hipStream_t stream = nullptr;
    check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));

    // 1. On a stream, behind the kernel that makes the data.
    check(vendor::launch(contribute, 2, 32, stream, fock.view(), grp.me()));
    team.sum(fock.data(), n, stream);
    team.synchronize(stream);
    const double first = fock[0];

    // 2. Inside a kernel.
    check(vendor::launch(sum_inside, 1, 32, stream, team.view(), fock.view()));
    team.synchronize(stream);
    const double second = fock[0];

    // 3. The ordinary call.
    grp.sum(fock);
    const double third = fock[0];

    if (grp.me() == 0) {
      std::cout << "on " << grp.n() << " ranks: " << first << ' ' << second << ' ' << third << '\n';
    }
    check(hipStreamDestroy(stream));
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
