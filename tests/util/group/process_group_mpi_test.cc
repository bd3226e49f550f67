// ProcessGroup against MPI_Group_*. Every rank makes the same random groups, as their caller.
#include <mpi.h>

#include <array>

#include <util/group/process_group_checks.h>

namespace sc::test {
namespace {

/// One group, made both ways.
struct Twins {
  ProcessGroup ours;
  MPI_Group theirs = MPI_GROUP_NULL;
};

int ours(int mpi_rank) { return mpi_rank == MPI_UNDEFINED ? ProcessGroup::Undefined : mpi_rank; }

Twins derived(const Twins& a, const Twins& b, RandomRanks& random) {
  MPI_Group made = MPI_GROUP_NULL;
  const auto twins = [&](const ProcessGroup& group) { return Twins{group, made}; };
  const int kind = random.below(a.ours.empty() ? 3 : 7);
  if (kind == 0) {
    MPI_Group_union(a.theirs, b.theirs, &made);
    return twins(a.ours.union_with(b.ours));
  }
  if (kind == 1) {
    MPI_Group_intersection(a.theirs, b.theirs, &made);
    return twins(a.ours.intersection(b.ours));
  }
  if (kind == 2) {
    MPI_Group_difference(a.theirs, b.theirs, &made);
    return twins(a.ours.difference(b.ours));
  }
  const bool include = kind % 2 == 1;
  if (kind <= 4) {
    const Ranks ranks = random.list(a.ours.size());
    const int n = static_cast<int>(ranks.size());
    (include ? MPI_Group_incl : MPI_Group_excl)(a.theirs, n, ranks.data(), &made);
    return twins(include ? a.ours.include(ranks) : a.ours.exclude(ranks));
  }
  const Ranges ranges = random.ranges(a.ours.size());
  int triples[RandomRanks::most_ranges][3];
  int n = 0;
  for (const auto [first, last, stride] : ranges) {
    std::ranges::copy(std::array{first, last, stride}, triples[n++]);
  }
  (include ? MPI_Group_range_incl : MPI_Group_range_excl)(a.theirs, n, triples, &made);
  return twins(include ? a.ours.include_ranges(ranges) : a.ours.exclude_ranges(ranges));
}

void check_against(const Twins& a, const Twins& b) {
  int size = 0;
  int me = 0;
  int result = 0;
  MPI_Group_size(a.theirs, &size);
  MPI_Group_rank(a.theirs, &me);
  MPI_Group_compare(a.theirs, b.theirs, &result);
  CPPUNIT_ASSERT_EQUAL(size, a.ours.size());
  CPPUNIT_ASSERT_EQUAL(ours(me), a.ours.me());
  const std::array<int, 3> results{MPI_IDENT, MPI_SIMILAR, MPI_UNEQUAL};
  CPPUNIT_ASSERT_EQUAL(result, results.at(a.ours.compare(b.ours)));
  if (size == 0) return;

  const Ranks ranks = expanded({{0, size - 1}});
  Ranks expected(size);
  MPI_Group_translate_ranks(a.theirs, size, ranks.data(), b.theirs, expected.data());
  std::ranges::transform(expected, expected.begin(), ours);
  CPPUNIT_ASSERT(a.ours.translate(ranks, b.ours) == expected);
}

class ProcessGroupMpi : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ProcessGroupMpi);
  CPPUNIT_TEST(same_groups_as_mpi);
  CPPUNIT_TEST_SUITE_END();

 public:
  void setUp() override { MPI_Init(nullptr, nullptr); }
  void tearDown() override { MPI_Finalize(); }

 private:
  void same_groups_as_mpi() {
    int me = 0;
    int n = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &n);
    RandomRanks random(3);
    for (int round = 0; round < 500; ++round) {
      std::vector<Twins> groups{{ProcessGroup::world(n, me)}};
      MPI_Comm_group(MPI_COMM_WORLD, &groups[0].theirs);
      for (int step = 0; step < 12; ++step) {
        const Twins a = random.one_of(groups);
        const Twins b = random.one_of(groups);
        groups.push_back(derived(a, b, random));
        for (const Twins& other : groups) check_against(groups.back(), other);
      }
      for (Twins& group : groups) {
        if (group.theirs != MPI_GROUP_EMPTY) MPI_Group_free(&group.theirs);
      }
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ProcessGroupMpi);

}  // namespace
}  // namespace sc::test
