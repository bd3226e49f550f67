// Splitting, naming and destroying teams. Under a launcher, these need 4 ranks.
#include <chrono>
#include <thread>

#include <gpu/gpu_checks.h>

namespace sc::test {
namespace {

using gpu::Span;

/// Sums one bit for each member's world rank.
class Census {
 public:
  explicit Census(MessageGrp& grp) : own_bit_(1 << grp.me()) { grp.sync(); }
  void start(const Team& team) {
    bits_[0] = own_bit_;
    team.sum(bits_.data(), 1, stream_.get());
  }
  int finish(const Team& team) {
    team.synchronize(stream_.get());
    return bits_[0];
  }
  int take(const Team& team) { return start(team), finish(team); }

 private:
  int own_bit_;
  Array<int> bits_{1};
  gpu::detail::Stream stream_ = gpu::detail::make_stream();
};

class TeamTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(TeamTest);
  CPPUNIT_TEST(places_in_parent_and_world);
  CPPUNIT_TEST(teams_run_at_the_same_time);
  CPPUNIT_TEST(slots_are_reused_and_run_out);
  CPPUNIT_TEST(a_team_never_takes_an_earlier_teams_packets);
  CPPUNIT_TEST(bad_splits_are_refused_on_all);
  CPPUNIT_TEST_SUITE_END();

  void places_in_parent_and_world() {
    on_ranks({4}, on_gpu(), [](MessageGrp& grp) {
      Census census(grp);
      const Team world = gpu::world(grp);
      CPPUNIT_ASSERT(!world.parent() && world.span_in_world() == Span({0, 1, 4}) &&
                     world.me() == grp.me());
      const Team upper = world.split_strided(3, -1, 3);
      const Team uneven = world.split({1, 0, 3});
      CPPUNIT_ASSERT(bool(upper) == (grp.me() > 0) && bool(uneven) == (grp.me() != 2));
      if (uneven) CPPUNIT_ASSERT(!uneven.span_in_parent() && census.take(uneven) == 0b1011);
      if (upper) {
        CPPUNIT_ASSERT(upper.me() == 3 - grp.me() && upper.translate(0, world) == 3 &&
                       world.translate(0, upper) == -1);
        if (const Team ends = upper.split_strided(0, 2, 2)) {
          CPPUNIT_ASSERT(ends.span_in_parent() == Span({0, 2, 2}) &&
                         ends.span_in_world() == Span({3, -2, 2}));
          CPPUNIT_ASSERT(ends.parent().n() == 3 && ends.translate(1, uneven) == 0);
          CPPUNIT_ASSERT_EQUAL(0b1010, census.take(ends));
        }
      } else {
        fails<ProgrammingError>([&] { upper.n(); }, {"not in the team"});
      }
      grp.sync();
    });
  }

  void teams_run_at_the_same_time() {
    on_ranks({4}, on_gpu(), [](MessageGrp& grp) {
      Census first(grp);
      Census second(grp);
      const Team world = gpu::world(grp);
      const Team even = world.split_strided(0, 2, 2);
      const Team odd = world.split_strided(1, 2, 2);
      // Rank 0's call waits on the device while the odd team's runs from start to end.
      if (grp.me() == 0) first.start(even);
      if (odd) CPPUNIT_ASSERT_EQUAL(0b1010, first.take(odd));
      grp.sync();
      if (grp.me() == 2) first.start(even);
      // The even ranks are now in two teams' calls at once.
      CPPUNIT_ASSERT_EQUAL(0b1111, second.take(world));
      if (even) CPPUNIT_ASSERT_EQUAL(0b0101, first.finish(even));
      grp.sync();
    });
  }

  void slots_are_reused_and_run_out() {
    on_ranks({4}, on_gpu("GPUIPCTopology", "teams = 1"), [](MessageGrp& grp) {
      Census census(grp);
      const Team world = gpu::world(grp);
      for (int round = 0; round < 12; ++round) {
        const int a = round % 4;
        const int b = (a + 1 + round / 4) % 4;
        if (const Team pair = world.split({a, b})) {
          for (int call = 0; call <= round % 3; ++call)
            CPPUNIT_ASSERT_EQUAL(1 << a | 1 << b, census.take(pair));
        }
      }
      Team low = world.split({0, 1});
      const Team high = world.split({2, 3});
      const auto assert_full = [&] {
        fails<LimitExceeded<int>>([&] { world.split({0}); }, {"no free team slot", "\"teams\""});
      };
      assert_full();
      if (grp.me() == 0) low = {};
      assert_full();  // Rank 1 may still use rank 0's flags.
      low = {};
      if (const Team alone = world.split({0})) CPPUNIT_ASSERT_EQUAL(1, census.take(alone));
      if (high) CPPUNIT_ASSERT_EQUAL(0b1100, census.take(high));
      grp.sync();
    });
  }

  /// The lengths differ in the bits in which the teams' numbers do.
  void a_team_never_takes_an_earlier_teams_packets() {
    on_ranks({4}, "topology<GPUIPCTopology>: (heap = 1MiB work_space = 1MiB blocks = 4 teams = 1)",
             [](MessageGrp& grp) {
               Array<float> values(7000);
               const auto stream = gpu::detail::make_stream();
               for (const Count n : {3000, 2000, 6096, 2000}) {
                 const auto own = static_cast<float>(n + grp.me());
                 values.fill(own);
                 grp.sync();
                 if (const Team pair = gpu::world(grp).split({0, 1})) {
                   if (grp.me() == 1) std::this_thread::sleep_for(std::chrono::milliseconds(30));
                   pair.sum(values.data(), n, stream.get());
                   pair.synchronize(stream.get());
                   CPPUNIT_ASSERT_EQUAL(static_cast<float>(2 * n + 1), float(values[1999]));
                 }
               }
               grp.sync();
             });
  }

  void bad_splits_are_refused_on_all() {
    on_ranks({4}, on_gpu(), [](MessageGrp& grp) {
      const Team world = gpu::world(grp);
      fails<ProgrammingError>([&] { world.split({0, 4}); }, {"rank 4 is out of range"});
      fails<ProgrammingError>([&] { world.split_strided(1, 2, 2000000000); }, {"out of range"});
      fails<ProgrammingError>([&] { world.split({1, 1}); }, {"none twice"});
      fails<ProgrammingError>([&] { world.split_strided(0, 1, -1); }, {"at least one"});
      fails<ProgrammingError>([&] { world.split({grp.me() / 3}); },
                              {"ranks 0 and 3 name different"});
      CPPUNIT_ASSERT_EQUAL(4, world.split_strided(0, 1, 4).n());
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(TeamTest);

}  // namespace
}  // namespace sc::test
