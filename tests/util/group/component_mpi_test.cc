// MPIComponent. Each suite is a job of its own, since MPI starts and ends only once.
#include <malloc.h>
#include <sys/mman.h>

#include <cmath>
#include <complex>
#include <limits>
#include <numeric>

#include <util/group/component_checks.h>
#include <util/group/messmpi.h>

namespace {
int ncommunicator_made = 0;
int ncommunicator_freed = 0;
}  // namespace

// MPI's profiling interface lets a program stand between the library and MPI.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made) {
  ++ncommunicator_made;
  return PMPI_Comm_create_group(comm, group, tag, made);
}
int MPI_Comm_free(MPI_Comm* comm) {
  ++ncommunicator_freed;
  return PMPI_Comm_free(comm);
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

namespace sc::test {
namespace {

using checks::contains;

Ref<MessageGrp> group_on_mpi(const std::string& keywords = "") {
  return group_from("<MPIMessageGrp>: (components: [ <MPIComponent>: (" + keywords + ") ])");
}

/// Asserts, on rank 0, that the verbose component says all the `parts`.
void hear(const std::function<void(MessageGrp&)>& fn, std::initializer_list<std::string> parts) {
  int me = 0;
  const std::string said = said_during([&] {
    const Ref<MessageGrp> grp = group_on_mpi("verbose = yes");
    me = grp->me();
    fn(*grp);
  });
  if (me == 0) contains(said, parts);
}

/// Rank `r` has `r % 3 * scale` elements. Odd ranks work in place, and keep the parts of a whole in
/// falling order with gaps.
void check_uneven(MessageGrp& grp, int scale) {
  const int me = grp.me();
  const int nproc = grp.n();
  const bool odd = me % 2 == 1;
  std::vector<int> counts(nproc);
  std::vector<int> offsets(nproc);
  int size = 0;
  for (int i = 0; i < nproc; ++i) {
    const int rank = odd ? nproc - 1 - i : i;
    counts[rank] = rank % 3 * scale;
    offsets[rank] = size;
    size += counts[rank] + odd;
  }
  const Parts parts(counts, offsets);
  const auto whole_of = [&](const std::function<int(int rank)>& value) {
    std::vector<int> whole(size, -1);
    for (int r = 0; r < nproc; ++r) std::fill_n(whole.data() + offsets[r], counts[r], value(r));
    return whole;
  };
  const std::vector<int> numbered = whole_of([](int rank) { return rank + 1; });
  const std::vector<int> only_mine = whole_of([&](int rank) { return rank == me ? me + 1 : -1; });
  std::vector<int> whole;
  std::vector<int> apart;
  const auto begin = [&](const std::vector<int>& with, int own_value) {
    whole = with;
    apart.assign(counts[me], own_value);
    return odd ? whole.data() + offsets[me] : apart.data();
  };
  const auto all_are = [&](const int* part, int value) {
    return std::count(part, part + counts[me], value) == counts[me];
  };

  int* part = begin(only_mine, me + 1);
  grp.allgatherv(part, whole.data(), parts);
  CPPUNIT_ASSERT(whole == numbered);
  part = begin(numbered, 0);
  grp.sum_scatterv(whole.data(), parts, part);
  CPPUNIT_ASSERT(all_are(part, (me + 1) * nproc));
  for (int root = 0; root < nproc; ++root) {
    part = begin(only_mine, me + 1);
    grp.gatherv(part, counts[me], me == root ? whole.data() : nullptr, parts, root);
    CPPUNIT_ASSERT(whole == (me == root ? numbered : only_mine));
    part = begin(me == root ? numbered : std::vector(size, 0), 0);
    grp.scatterv(me == root ? whole.data() : nullptr, parts, part, counts[me], root);
    CPPUNIT_ASSERT(all_are(part, me + 1));
  }

  std::vector<int> in;
  std::vector<int> expected;
  for (int rank = 0; rank < nproc; ++rank) {
    counts[rank] = (me + rank) % 3 * scale;
    in.insert(in.end(), counts[rank], 100 * me + rank);
    expected.insert(expected.end(), counts[rank], 100 * rank + me);
  }
  std::vector<int> out(in.size());
  grp.alltoallv(in.data(), counts, (odd ? in : out).data(), counts);
  CPPUNIT_ASSERT((odd ? in : out) == expected);
}

/// Compares with the schedules, on values whose sums and products are exact, or wrap.
template <class T>
void check_type(MessageGrp& grp, MessageGrp& plain) {
  const auto compare = [&](GrpReduce<T>&& op) {
    std::vector<T> found(200);
    for (int i = 0; i < 200; ++i) {
      found[i] = static_cast<T>((i + 2 * grp.me()) % 5 - 2);
      if constexpr (std::is_integral_v<T>) {
        if (i % 2 == grp.me() % 3) found[i] = static_cast<T>(std::numeric_limits<T>::max() - i % 7);
      }
    }
    std::vector<T> expected = found;
    grp.reduce(found, op);
    plain.reduce(expected, op);
    CPPUNIT_ASSERT_MESSAGE(type_name(typeid(op)), found == expected);
  };
  compare(GrpSumReduce<T>());
  compare(GrpProductReduce<T>());
  if constexpr (std::is_arithmetic_v<T>) compare(GrpMinReduce<T>()), compare(GrpMaxReduce<T>());
  if constexpr (std::is_integral_v<T>) {
    compare(GrpArithmeticAndReduce<T>());
    compare(GrpArithmeticOrReduce<T>());
    compare(GrpArithmeticXOrReduce<T>());
  }
}

template <class... T>
void check_types(MessageGrp& grp) {
  MPIMessageGrp plain;
  (check_type<T>(grp, plain), ...);
}

class MpiComponentCalls : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MpiComponentCalls);
  CPPUNIT_TEST(every_collective);
  CPPUNIT_TEST(every_type_and_operation);
  CPPUNIT_TEST(what_mpi_cannot_do_is_passed_down);
  CPPUNIT_TEST(an_offset_past_int_that_only_the_root_knows);
  CPPUNIT_TEST(derived_groups_with_calls_in_flight);
  CPPUNIT_TEST_SUITE_END();

  void every_collective() {
    hear(
        [](MessageGrp& grp) {
          for (const int n : {0, 1, 9, 20001}) {
            check_collectives(grp, n, all_ranks(grp), false);
            check_uneven(grp, n);
          }
          int value = grp.me() + 1;
          grp.exclusive_scan(&value, 1, GrpSumReduce<int>());
          CPPUNIT_ASSERT_EQUAL(std::max(grp.me() * (grp.me() + 1) / 2, 1), value);
        },
        {"chosen for sync", "for sum of 72 bytes", "for alltoall of", "for alltoallv",
         "for gatherv", "for exclusive_scan"});
  }

  void every_type_and_operation() {
    hear(check_types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, int, unsigned, long,
                     unsigned long, float, double, long double, std::complex<float>,
                     std::complex<double>, std::complex<long double>>,
         {"for min of 200 bytes", "for sum of 6400 bytes"});
  }

  void what_mpi_cannot_do_is_passed_down() {
    hear(
        [](MessageGrp& grp) {
          bool flag = grp.me() == 0;
          grp.sum(flag);
          double least = grp.me() == grp.n() / 2 ? NAN : 1;
          grp.min(least);
          int last = grp.me();
          grp.reduce(last, non_commutative([](int, int right) { return right; }));
          int total = 1;
          grp.reduce(total, std::plus());
          CPPUNIT_ASSERT(flag && std::isnan(least) && last == grp.n() - 1 && total == grp.n());
        },
        {"calls served: 0"});
  }

  void an_offset_past_int_that_only_the_root_knows() {
    const Ref<MessageGrp> grp = group_on_mpi();
    constexpr Count far = Count{5} << 29;
    void* const memory = mmap(nullptr, far + 4096, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CPPUNIT_ASSERT(memory != MAP_FAILED);
    char* const whole = static_cast<char*>(memory);
    const std::vector<Count> counts(grp->n(), 1);
    std::vector<Count> offsets(grp->n());
    std::iota(offsets.begin(), offsets.end(), far);
    const char mine = static_cast<char>('a' + grp->me());
    grp->gatherv(&mine, 1, whole, grp->me() == 0 ? Parts(counts, offsets) : Parts(), 0);
    CPPUNIT_ASSERT_EQUAL(std::string("abcdefghi", grp->me() == 0 ? grp->n() : 0),
                         std::string(whole + far));
    munmap(memory, far + 4096);
  }

  void derived_groups_with_calls_in_flight() {
    const Ref<MessageGrp> grp = group_on_mpi();
    const Ref<MessageGrp> reversed = grp->split(0, -grp->me());
    const Ref<MessageGrp> half = reversed->split(grp->me() % 2);
    CPPUNIT_ASSERT_EQUAL(std::size_t{2}, half->modules().size());
    int total = 1;
    int first = grp->me();
    const MessageHandle summed = grp->async().sum(total);
    const MessageHandle spread = reversed->async().bcast(first);
    check_collectives(*half, 9, all_ranks(*half), false);
    spread.wait();
    summed.wait();
    CPPUNIT_ASSERT(total == grp->n() && first == grp->n() - 1);
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MpiComponentCalls);

/// On 2 ranks. The host owns MPI.
class MpiComponentLife : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MpiComponentLife);
  CPPUNIT_TEST(from_init_to_past_finalize);
  CPPUNIT_TEST_SUITE_END();

  static void split_and_drop_leak_nothing(MessageGrp& grp) {
    const auto heap_after = [&](int nround) {
      for (int i = 0; i < nround; ++i) grp.split(i % 2 * grp.me())->sync();
      return mallinfo2().uordblks;
    };
    const std::size_t warm = heap_after(1000);
    ncommunicator_made = ncommunicator_freed = 0;
    CPPUNIT_ASSERT(heap_after(100000) < warm + (256 << 10));
    CPPUNIT_ASSERT(ncommunicator_made == 100000 && ncommunicator_freed == 100000);
  }

  static void a_failed_peer_ends_the_wait(MessageGrp& grp) {
    const Ref<MessageGrp> doomed = grp.clone();
    if (grp.me() == 0) {
      fails<CommunicationError>([&] { doomed->sync(); }, {"rank 1", "out of ideas"});
    } else {
      fails<std::logic_error>([&] { run(doomed, [] { throw std::logic_error("out of ideas"); }); },
                              {"ideas"});
    }
  }

  void from_init_to_past_finalize() {
    MPI_Init(nullptr, nullptr);
    std::vector<Ref<MessageGrp>> survivors;
    for (const Ref<MessageGrp>& grp : {group_on_mpi(), group_from("<MPIMessageGrp>: ()"),
                                       group_from("<MPIMessageGrp>: (shared_memory = no)")}) {
      survivors.push_back(grp->clone());
      survivors.push_back(survivors.back()->split(grp->me()));
      survivors.back()->sync();
      survivors.push_back(grp);
    }
    split_and_drop_leak_nothing(*survivors[0]);
    a_failed_peer_ends_the_wait(*group_on_mpi());
    MPI_Finalize();
    for (Ref<MessageGrp>& grp : survivors) {
      fails<CommunicationError>([&] { grp->sync(); }, {"has left"});
      fails<CommunicationError>([&] { grp->clone(); }, {"has left"});
      fails<CommunicationError>([&] { grp->send(0, 1); }, {"has left"});
      grp = nullptr;
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MpiComponentLife);

}  // namespace
}  // namespace sc::test
