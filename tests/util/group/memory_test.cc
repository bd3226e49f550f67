// What a group takes, and gives back. This program counts every `operator new`.
#include <malloc.h>
#include <sys/resource.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <new>
#include <sstream>

#include <util/group/group_checks.h>

namespace {

thread_local std::size_t nallocation = 0;
thread_local std::size_t nbyte_allocated = 0;

void* counted(std::size_t nbyte, std::size_t alignment) {
  ++nallocation;
  nbyte_allocated += nbyte;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, nbyte) != 0) throw std::bad_alloc();
  return memory;
}

}  // namespace

// clang-format off
void* operator new(std::size_t n) { return counted(n, alignof(std::max_align_t)); }
void* operator new(std::size_t n, std::align_val_t to) { return counted(n, std::max(std::size_t(to), sizeof(void*))); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
// clang-format on

namespace sc::test {
namespace {

struct Mappings {
  int count = 0;
  std::size_t nbyte = 0;
};

/// The library's shared segments in this process.
Mappings shared_mappings() {
  Mappings found;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find("memfd:scmsg") == std::string::npos) continue;
    std::size_t begin = 0;
    std::size_t end = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> begin >> dash >> end;
    ++found.count;
    found.nbyte += end - begin;
  }
  return found;
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

/// `data` has room for `n` elements from every rank, twice.
void use_group(MessageGrp& grp, double* data, Count n) {
  double* const out = data + n * grp.n();
  grp.sum(data, n * grp.n());
  grp.sum(data, n * grp.n(), nullptr, 1);
  grp.bcast(data, n * grp.n(), 1);
  grp.allgather(data, n, out);
  grp.alltoall(data, n, out);
  grp.sum_scatter(data, n, out);
  if (grp.n() == 3) grp.allgatherv(data, out, {n, 0, n / 2});
  if (grp.me() == 0) grp.send(1, data, n);
  if (grp.me() == 1) grp.recv(0, data, n);
  grp.sync();
}

class MemoryTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MemoryTest);
  CPPUNIT_TEST(a_repeated_call_allocates_nothing);
  CPPUNIT_TEST(bounded_at_64_ranks);
  CPPUNIT_TEST(buffers_and_groups_leave_nothing);
  CPPUNIT_TEST(splits_leave_nothing);
  CPPUNIT_TEST(without_shared_memory_the_transport_serves);
  CPPUNIT_TEST_SUITE_END();

  void a_repeated_call_allocates_nothing() {
    for (const std::string& topology : topology_names) {
      on_threads(3, "topology<" + topology + ">:()", [](MessageGrp& grp) {
        constexpr Count longest = 40000;
        std::vector<double> ordinary(2 * longest * grp.n());
        SharedBuffer<double> shared = grp.allocate<double>(std::ssize(ordinary));
        for (double* data : {ordinary.data(), shared.data()}) {
          for (const Count n : {Count{1}, Count{300}, longest}) {
            use_group(grp, data, n);
            const std::size_t before = nallocation;
            for (int repeat = 0; repeat < 5; ++repeat) use_group(grp, data, n);
            const std::size_t after = nallocation;
            CPPUNIT_ASSERT_EQUAL(before, after);
          }
        }
      });
    }
  }

  /// Counts all that a rank has ever asked of the heap, freed or not, and its share of the mapping.
  void bounded_at_64_ranks() {
    constexpr int nproc = 64;
    constexpr Count n = 16 << 10;  // Vectors of 8 MiB.
    for (const char* channel : {"", "shared_memory = no"}) {
      on_threads(nproc, channel, [&](MessageGrp& grp) {
        const std::size_t at_start = nbyte_allocated;
        std::vector<double> data(2 * n * nproc);
        const std::size_t before_calls = nbyte_allocated;
        use_group(grp, data.data(), 1);
        use_group(grp, data.data(), n);
        std::size_t taken = at_start + nbyte_allocated - before_calls;
        taken += shared_mappings().nbyte / nproc;
        grp.max(taken);
        if (grp.me() == 0)
          std::cout << "at 64 ranks, a rank takes " << taken << " bytes " << channel << '\n';
        CPPUNIT_ASSERT(taken <= (4 << 20) + 256 * (nproc - 1));
      });
    }
  }

  void buffers_and_groups_leave_nothing() {
    const std::ptrdiff_t descriptors = open_descriptors();
    SharedBuffer<int> survivor;
    on_threads(3, "", [&](MessageGrp& grp) {
      for (int turn = 0; turn < 200; ++turn) {
        SharedBuffer<int> buffer = grp.allocate<int>(Count{5000} * grp.me());
        CPPUNIT_ASSERT(std::ranges::count(buffer, 0) == Count{5000} * grp.me());
        CPPUNIT_ASSERT(reinterpret_cast<std::uintptr_t>(buffer.data()) % 64 == 0);
        std::ranges::fill(buffer, turn);
        if (grp.me() == 1 && turn == 7) survivor = std::move(buffer);
      }
      grp.sync();
      // The group's own, the survivor's, and the last, which the next `allocate` would reclaim.
      CPPUNIT_ASSERT_EQUAL(3, shared_mappings().count);
      grp.sync();
    });
    CPPUNIT_ASSERT(survivor[4999] == 7 && shared_mappings().count == 1);
    survivor = {};
    CPPUNIT_ASSERT(shared_mappings().count == 0 && open_descriptors() == descriptors);
  }

  void splits_leave_nothing() {
    for (const char* channel : {"", "shared_memory = no"}) {
      on_threads(3, channel, [](MessageGrp& grp) {
        const auto rounds = [&](int nround) {
          for (int round = 0; round < nround; ++round) {
            // Every 500 rounds the partners change, and their memory has to be mapped anew.
            const Ref<MessageGrp> pair = grp.split(grp.me() == round / 500 % 3 ? 1 : 0, -grp.me());
            int sender = pair->me();
            if (pair->me() == 1) pair->sendt(0, 1, 1);
            if (pair->me() == 0 && pair->n() == 2) pair->recvt(MessageGrp::AnySender, 1, sender);
            pair->sum(sender);
            CPPUNIT_ASSERT_EQUAL(pair->n() == 2 ? 2 : 0, sender);
          }
          grp.sync();
          const std::array<long, 3> taken{
              static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd), shared_mappings().count,
              open_descriptors()};
          grp.sync();
          return taken;
        };
        const auto before = rounds(3000);
        const auto after = rounds(100000);
        if (grp.me() != 0) return;
        std::cout << "100,000 splits changed the heap by " << after[0] - before[0] << " bytes; "
                  << after[1] << " mappings\n";
        // The other ranks may each be reading /proc.
        CPPUNIT_ASSERT(after[0] - before[0] < 200000 && after[2] <= before[2] + 2);
        CPPUNIT_ASSERT(after[1] <= 1 + 3 * 4);
      });
    }
  }

  void without_shared_memory_the_transport_serves() {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tiny{1 << 20, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tiny);
    const std::shared_ptr<void> restore(nullptr, [&](void*) { setrlimit(RLIMIT_FSIZE, &usual); });
    on_threads(3, "", [](MessageGrp& grp) {
      CPPUNIT_ASSERT(!grp.shares_memory_with(0));
      check_collectives(grp, 5000, {0}, true);
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MemoryTest);

}  // namespace
}  // namespace sc::test
