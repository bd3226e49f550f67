// ProcessGroup at a million ranks. This program counts the bytes that `operator new` hands out.
#include <cstdlib>
#include <new>

#include <util/group/process_group_checks.h>

namespace {
std::size_t nbyte_allocated = 0;
}

void* operator new(std::size_t n) {
  nbyte_allocated += n;
  if (void* memory = std::malloc(std::max<std::size_t>(n, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace sc::test {
namespace {

template <class Action>
std::size_t bytes_taken_by(Action action) {
  const std::size_t before = nbyte_allocated;
  action();
  return nbyte_allocated - before;
}

class ProcessGroupSpace : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ProcessGroupSpace);
  CPPUNIT_TEST(strided_groups_allocate_nothing);
  CPPUNIT_TEST(a_table_follows_the_group_and_is_shared);
  CPPUNIT_TEST(irregular_groups_of_a_million);
  CPPUNIT_TEST_SUITE_END();

  static constexpr int n = 1'000'000;

  void strided_groups_allocate_nothing() {
    std::vector<int> found;
    found.reserve(16);
    const std::size_t nbyte = bytes_taken_by([&] {
      const ProcessGroup world = ProcessGroup::world(n, 600);
      const ProcessGroup even = world.include_ranges({{0, n - 1, 2}});
      const ProcessGroup thirds = world.include_ranges({{n - 1, 0, -3}});
      const ProcessGroup low = world.exclude_ranges({{n / 2, n - 1}});
      found = {even.me(),
               even.translate(3, thirds),
               even.intersection(thirds).size(),
               world.difference(even).process(n / 2 - 1),
               low.union_with(world.include_ranges({{10, n - 1}})) == world,
               world.include_ranges({{0, 99}, {100, n - 1}}) == world,
               low.compare(low.include_ranges({{n / 2 - 1, 0, -1}})),
               even.is_subset_of(world)};
    });
    CPPUNIT_ASSERT_EQUAL(std::size_t{0}, nbyte);
    CPPUNIT_ASSERT((found == Ranks{300, 333331, 166667, n - 1, 1, 1, ProcessGroup::Similar, 1}));
  }

  void a_table_follows_the_group_and_is_shared() {
    for (const int size : {100, 1025, n / 4, n}) {
      const Ranks ranks = RandomRanks(4).list(n, size);
      ProcessGroup group;
      const auto nbyte = bytes_taken_by([&] { group = ProcessGroup::world(n).include(ranks); });
      CPPUNIT_ASSERT(nbyte >= 8 * ranks.size() && nbyte <= 20 * ranks.size() + 128);
      ProcessGroup copy;
      CPPUNIT_ASSERT(bytes_taken_by([&] { copy = group; }) == 0 && copy.processes() == ranks);
    }
  }

  /// A quadratic operation would take 10^12 steps here.
  void irregular_groups_of_a_million() {
    for (const int spacing : {1, 2048}) {
      const ProcessGroup world = ProcessGroup::world(n * spacing);
      const ProcessGroup all =
          world.include_ranges({{0, world.size() - 1, spacing}}).include(RandomRanks(5).list(n, n));
      const ProcessGroup front = all.include_ranges({{0, 599'999}});
      const ProcessGroup back = all.exclude_ranges({{0, 399'999}});
      CPPUNIT_ASSERT(!all.is_strided() && front.union_with(back) == all);
      CPPUNIT_ASSERT(back.union_with(front).compare(all) == ProcessGroup::Similar);
      CPPUNIT_ASSERT(front.intersection(back) == all.include_ranges({{400'000, 599'999}}));
      CPPUNIT_ASSERT(front.difference(back) == all.include_ranges({{0, 399'999}}));
      CPPUNIT_ASSERT(back.translate(expanded({{0, 599'999}}), all) == expanded({{400'000, n - 1}}));
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ProcessGroupSpace);

}  // namespace
}  // namespace sc::test
