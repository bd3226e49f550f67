// ProcessGroup against plain vectors of processes.
#include <util/group/process_group_checks.h>

namespace sc::test {
namespace {

void check_members(const ProcessGroup& group, const Ranks& model) {
  CPPUNIT_ASSERT(group.processes() == model);
  bool strided = true;
  for (int i = 0; i < group.size(); ++i) {
    CPPUNIT_ASSERT(group.process(i) == model[i] && group.rank_of(model[i]) == i);
    if (i > 1 && model[i] - model[i - 1] != model[1] - model[0]) strided = false;
  }
  CPPUNIT_ASSERT(strided == group.is_strided());
}

void check_selection(const ProcessGroup& parent, const Ranks& ranks, const ProcessGroup& included,
                     const ProcessGroup& excluded) {
  Ranks chosen = ranks;
  for (int& member : chosen) member = parent.process(member);
  check_members(included, chosen);
  check_members(excluded, filtered(parent.processes(), chosen, false));
}

void check_pair(const ProcessGroup& a, const ProcessGroup& b) {
  const Ranks in_a = a.processes();
  const Ranks in_b = b.processes();
  const Ranks only_a = filtered(in_a, in_b, false);
  const Ranks only_b = filtered(in_b, in_a, false);
  Ranks either = in_a;
  either.insert(either.end(), only_b.begin(), only_b.end());
  check_members(a.union_with(b), either);
  check_members(a.intersection(b), filtered(in_a, in_b, true));
  check_members(a.difference(b), only_a);

  CPPUNIT_ASSERT(a.is_subset_of(b) == only_a.empty() && (a == b) == (in_a == in_b));
  const auto unordered =
      only_a.empty() && only_b.empty() ? ProcessGroup::Similar : ProcessGroup::Unequal;
  CPPUNIT_ASSERT(a.compare(b) == (in_a == in_b ? ProcessGroup::Identical : unordered));

  Ranks strangers;
  for (int i = 0; i < a.size(); ++i) {
    const int rank = a.translate(i, b);
    if (rank == ProcessGroup::Undefined) strangers.push_back(in_a[i]);
    CPPUNIT_ASSERT(rank == ProcessGroup::Undefined || in_b.at(rank) == in_a[i]);
  }
  CPPUNIT_ASSERT(strangers == only_a);
}

class ProcessGroupModel : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ProcessGroupModel);
  CPPUNIT_TEST(every_pair_of_strided_groups);
  CPPUNIT_TEST(random_groups);
  CPPUNIT_TEST_SUITE_END();

  void every_pair_of_strided_groups() {
    constexpr int n = 13;
    const ProcessGroup world = ProcessGroup::world(n);
    std::vector<ProcessGroup> groups(1);
    for (int first = 0; first < n; ++first) {
      for (int last = 0; last < n; ++last) {
        const int distance = last - first;
        for (int step = 1; step <= std::max(1, std::abs(distance)); ++step) {
          if (distance % step != 0) continue;
          const Ranges range{{first, last, distance < 0 ? -step : step}};
          groups.push_back(world.include_ranges(range));
          check_selection(world, expanded(range), groups.back(), world.exclude_ranges(range));
        }
      }
    }
    for (const ProcessGroup& a : groups) {
      for (const ProcessGroup& b : groups) check_pair(a, b);
    }
  }

  void random_groups() {
    RandomRanks random(2);
    for (int round = 0; round < 60; ++round) {
      std::vector groups{ProcessGroup::world(1 + random.below(round % 4 == 0 ? 5000 : 200))};
      for (int step = 0; step < 20; ++step) {
        const ProcessGroup parent = random.one_of(groups);
        Ranks ranks = random.list(parent.size());
        if (parent.empty() || random.below(2) == 0) {
          groups.insert(groups.end(), {parent.include(ranks), parent.exclude(ranks)});
        } else {
          const Ranges ranges = random.ranges(parent.size());
          ranks = expanded(ranges);
          groups.insert(groups.end(),
                        {parent.include_ranges(ranges), parent.exclude_ranges(ranges)});
        }
        check_selection(parent, ranks, groups.end()[-2], groups.back());
        check_pair(parent, groups.end()[-2]);
        check_pair(groups.back(), random.one_of(groups));
        check_pair(random.one_of(groups), groups.end()[-2]);
      }
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ProcessGroupModel);

}  // namespace
}  // namespace sc::test
