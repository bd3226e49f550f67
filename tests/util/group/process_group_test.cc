// ProcessGroup's contract: small examples, the limits of int, and every refusal.
#include <climits>
#include <future>

#include <util/group/process_group_checks.h>

namespace sc::test {
namespace {

constexpr int Undefined = ProcessGroup::Undefined;

void refused(const std::function<void()>& action, std::initializer_list<std::string> parts) {
  checks::fails<ProgrammingError>(action, parts);
}

class ProcessGroupContract : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ProcessGroupContract);
  CPPUNIT_TEST(the_empty_group_belongs_to_every_world);
  CPPUNIT_TEST(the_caller_is_inherited);
  CPPUNIT_TEST(a_range_stops_short_of_its_end);
  CPPUNIT_TEST(the_largest_world);
  CPPUNIT_TEST(bad_ranks);
  CPPUNIT_TEST(bad_ranges);
  CPPUNIT_TEST(different_worlds);
  CPPUNIT_TEST(threads_share_a_group);
  CPPUNIT_TEST_SUITE_END();

  const ProcessGroup world = ProcessGroup::world(8, 5, 77);

  void the_empty_group_belongs_to_every_world() {
    const ProcessGroup drained = ProcessGroup::world(2, 0, 1).exclude({0, 1});
    for (const ProcessGroup& none : {ProcessGroup(), ProcessGroup::world(0), drained}) {
      CPPUNIT_ASSERT(none.empty() && none.me() == Undefined && none.rank_of(0) == Undefined);
      CPPUNIT_ASSERT(none == world.include({}) && none.is_subset_of(world));
      CPPUNIT_ASSERT(none.union_with(world) == world && world.union_with(none) == world);
      CPPUNIT_ASSERT(none.union_with(world).me() == 5 && world.difference(none) == world);
      CPPUNIT_ASSERT(world.intersection(none).empty() && world.translate(3, none) == Undefined);
    }
  }

  void the_caller_is_inherited() {
    const ProcessGroup without = world.exclude({5});
    CPPUNIT_ASSERT_EQUAL(Undefined, without.me());
    CPPUNIT_ASSERT_EQUAL(7, without.union_with(ProcessGroup::world(8, 0, 77)).me());
    CPPUNIT_ASSERT_EQUAL(Undefined, ProcessGroup::world(8).me());
    CPPUNIT_ASSERT(world == ProcessGroup::world(8, 0, 77));
  }

  void a_range_stops_short_of_its_end() {
    CPPUNIT_ASSERT((world.include_ranges({{1, 9, 3}}).processes() == Ranks{1, 4, 7}));
    CPPUNIT_ASSERT((world.include_ranges({{7, -1, -3}}).processes() == Ranks{7, 4, 1}));
    CPPUNIT_ASSERT(world.include_ranges({{2, INT_MAX, INT_MAX}}) == world.include({2}));
    CPPUNIT_ASSERT(world.include_ranges({{2, 2, INT_MIN}}) == world.include({2}));
  }

  void the_largest_world() {
    constexpr int top = INT_MAX - 1;
    const ProcessGroup all = ProcessGroup::world(INT_MAX, top);
    const ProcessGroup back = all.include_ranges({{top, 0, -1}});
    CPPUNIT_ASSERT(back.me() == 0 && back.compare(all) == ProcessGroup::Similar);
    CPPUNIT_ASSERT(back.rank_of(INT_MIN) == Undefined && back.rank_of(INT_MAX) == Undefined);
    CPPUNIT_ASSERT(all.exclude_ranges({{1, top - 1}}) == all.include({0, top}));
    CPPUNIT_ASSERT(back.difference(all.include_ranges({{0, top, 2}})) ==
                   all.include_ranges({{top - 1, 1, -2}}));

    const Ranges a{{top, 0, -46337}};
    const Ranges b{{12345, top, 4099}};
    const Ranks shared = filtered(expanded(a), expanded(b), true);
    CPPUNIT_ASSERT(shared.size() > 2);
    CPPUNIT_ASSERT(all.include_ranges(a).intersection(all.include_ranges(b)).processes() == shared);

    const ProcessGroup few = all.include({top, 0, 5});
    CPPUNIT_ASSERT((all.intersection(few).processes() == Ranks{0, 5, top}));
    CPPUNIT_ASSERT((all.translate({5, 6, top}, few) == Ranks{2, Undefined, 0}));
    CPPUNIT_ASSERT(all.union_with(few) == all && few.rank_of(INT_MIN) == Undefined);
  }

  void bad_ranks() {
    refused([] { ProcessGroup::world(-3); }, {"ProcessGroup::world", "negative (-3)"});
    refused([] { ProcessGroup::world(4, 4); }, {"rank 4", "0 to 3"});
    refused([] { ProcessGroup().process(0); }, {"process", "rank 0", "empty"});
    refused([&] { world.process(-1); }, {"rank -1", "0 to 7"});
    refused([&] { world.translate(8, world); }, {"translate", "rank 8"});
    refused([&] { world.translate({0, Undefined}, world); }, {"translate", "rank -1"});
    refused([&] { world.include({0, 8}); }, {"include", "rank 8"});
    refused([&] { world.exclude({INT_MIN}); }, {"exclude", "rank -2147483648"});
    refused([&] { world.include({3, 3}); }, {"rank 3 is named twice"});
    refused([&] { world.exclude({1, 6, 2, 6}); }, {"rank 6 is named twice"});
    refused([] { ProcessGroup::world(999).include({900, 0, 900}); }, {"rank 900 is named twice"});
  }

  void bad_ranges() {
    refused([&] { world.include_ranges({{0, 7, 0}}); }, {"(0, 7, 0)", "stride is 0"});
    refused([&] { world.include_ranges({{5, 4, 2}}); }, {"(5, 4, 2)", "leads away"});
    refused([&] { world.exclude_ranges({{0, 7, -1}}); }, {"exclude_ranges", "leads away"});
    refused([&] { world.include_ranges({{0, 9, 2}}); }, {"(0, 9, 2)", "rank 8"});
    refused([&] { world.include_ranges({{INT_MIN, INT_MAX}}); }, {"rank -2147483648"});
    refused([&] { world.include_ranges({{INT_MAX, INT_MIN, INT_MIN}}); }, {"rank 2147483647"});
    refused([&] { world.include_ranges({{0, 6, 3}, {1, 5, 2}}); }, {"rank 3 is named twice"});
    refused([&] { world.exclude_ranges({{2, 2}, {2, 2}}); }, {"rank 2 is named twice"});
    const Ranges twice(2, {0, INT_MAX - 1});
    refused([&] { ProcessGroup::world(INT_MAX).include_ranges(twice); }, {"4294967294 ranks"});
  }

  void different_worlds() {
    const ProcessGroup other = ProcessGroup::world(8, 5, 78);
    CPPUNIT_ASSERT(world != other && !world.shares_world_with(other));
    refused([&] { world.union_with(other); }, {"union_with", "identity 77", "identity 78"});
    refused([&] { world.intersection(other); }, {"different worlds"});
    refused([&] { world.difference(other); }, {"different worlds"});
    refused([&] { world.compare(other); }, {"different worlds"});
    refused([&] { world.is_subset_of(other); }, {"different worlds"});
    refused([&] { world.translate(0, other); }, {"different worlds"});
    refused([&] { world.translate({0, 1}, other); }, {"different worlds"});
    refused([&] { world.compare(ProcessGroup::world(9, 5, 77)); }, {"8 processes", "9 processes"});
  }

  void threads_share_a_group() {
    const Ranks ranks = RandomRanks(1).list(9000, 1000);
    const ProcessGroup shared = ProcessGroup::world(9000).include(ranks);
    const auto read = [&] {
      int nright = 0;
      for (int i = 0; i < 1000; ++i) nright += ProcessGroup(shared).rank_of(ranks[i]) == i;
      return nright;
    };
    std::future<int> other = std::async(std::launch::async, read);
    CPPUNIT_ASSERT(read() == 1000 && other.get() == 1000);
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ProcessGroupContract);

}  // namespace
}  // namespace sc::test
