// Every collective, over topologies, channels, rank counts and lengths.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <mutex>
#include <random>

#include <util/group/group_checks.h>
#include <util/group/messthread.h>

namespace sc::test {
namespace {

std::string with(const std::string& topology) { return "topology<" + topology + ">:() "; }

std::vector<double> wide_ranging(int rank, std::size_t n) {
  std::mt19937_64 random(rank);
  std::vector<double> values(n);
  for (double& value : values) {
    value = std::uniform_real_distribution(-1.0, 1.0)(random) *
            std::pow(10.0, std::uniform_int_distribution(-15, 15)(random));
  }
  return values;
}

bool same_bits(const std::vector<double>& a, const std::vector<double>& b) {
  const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
  return std::ranges::equal(a, b, {}, bits, bits);
}

/// A 2 x 2 matrix product: associative, but it does not commute.
struct Matrix {
  std::uint32_t a, b, c, d;
  Matrix operator*(const Matrix& o) const {
    return {a * o.a + b * o.c, a * o.b + b * o.d, c * o.a + d * o.c, c * o.b + d * o.d};
  }
  bool operator==(const Matrix&) const = default;
};

/// Its size divides no cache line.
struct Triple {
  double x[3];
};
void add_triples(Triple* target, Triple* data, int n) {
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < 3; ++k) target[i].x[k] += std::exchange(data[i].x[k], -1.0);
  }
}

class CollectiveTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(CollectiveTest);
  CPPUNIT_TEST(short_vectors_for_every_root);
  CPPUNIT_TEST(long_vectors);
  CPPUNIT_TEST(many_slices);
  CPPUNIT_TEST(mixed_channels_on_an_unbuffered_transport);
  CPPUNIT_TEST(buffers_of_different_kinds);
  CPPUNIT_TEST(many_ranks);
  CPPUNIT_TEST(one_way_streams_wrap_the_rings);
  CPPUNIT_TEST(same_bits_on_all_ranks_and_channels);
  CPPUNIT_TEST(nan_and_signed_zero_on_each_rank);
  CPPUNIT_TEST(every_type_and_form);
  CPPUNIT_TEST(users_operations);
  CPPUNIT_TEST(the_biggest_elements_on_many_ranks);
  CPPUNIT_TEST(sync_holds_everyone_back);
  CPPUNIT_TEST_SUITE_END();

  void short_vectors_for_every_root() {
    for (const std::string& topology : topology_names) {
      for (int n = 1; n <= 9; ++n) {
        for (const char* channel : {"", "shared_memory = no"}) {
          on_threads(n, with(topology) + channel, [](MessageGrp& grp) {
            for (const Count count : {0, 1, 7, 8, 130}) {
              check_collectives(grp, count, all_ranks(grp), false);
            }
          });
        }
      }
    }
  }

  void long_vectors() {
    for (const std::string& topology : topology_names) {
      for (const int n : {2, 3, 4}) {
        for (const char* channel : {"", "shared_memory = no"}) {
          on_threads(n, with(topology) + channel, [](MessageGrp& grp) {
            for (const Count count : {499, 500, 2049, 70001}) {
              for (const bool allocated : {false, true}) {
                check_collectives(grp, count, {grp.n() - 1}, allocated);
              }
            }
          });
        }
      }
    }
  }

  void many_slices() {
    for (const std::string& topology : topology_names) {
      for (const int n : {2, 5, 8}) {
        on_threads(n, with(topology) + "gop_max = 1",
                   [](MessageGrp& grp) { check_collectives(grp, 11, {1}, false); });
        on_threads(n, with(topology) + "gop_max = 1000",
                   [](MessageGrp& grp) { check_collectives(grp, 2500, {1}, false); });
      }
    }
  }

  void mixed_channels_on_an_unbuffered_transport() {
    for (const std::string& topology : topology_names) {
      for (const std::vector<int>& nodes :
           {std::vector{0, 1}, {7, 7, 3, 3}, {0, 1, 0, 1, 2, 0}, {0, 1, 2, 3, 4}}) {
        GroupOptions options;
        options.topology = group_from("<ProcMessageGrp>:(" + with(topology) + ")")->topology();
        on_unbuffered_transport(nodes, options, [&](MessageGrp& grp) {
          for (const int rank : all_ranks(grp)) {
            const bool beside = nodes[rank] == nodes[grp.me()];
            CPPUNIT_ASSERT_EQUAL(beside, grp.node(rank) == grp.node(grp.me()));
            if (rank != grp.me()) CPPUNIT_ASSERT_EQUAL(beside, grp.shares_memory_with(rank));
          }
          check_collectives(grp, 3, all_ranks(grp), false);
          check_collectives(grp, 3001, {1}, false);
          check_collectives(grp, 50001, {1}, true);
        });
      }
    }
  }

  void buffers_of_different_kinds() {
    for (const std::string& topology : topology_names) {
      for (const int n : {2, 3, 4}) {
        on_threads(n, with(topology), [](MessageGrp& grp) {
          constexpr int count = 100003;
          SharedBuffer<double> shared = grp.allocate<double>(count + grp.me());
          std::vector<double> ordinary(count);
          for (int turn = 0; turn < 2; ++turn) {
            double* data = (grp.me() + turn) % 2 ? shared.data() + grp.me() : ordinary.data();
            for (int i = 0; i < count; ++i) data[i] = i * (grp.me() + 1.0);
            grp.sum(data, count);
            for (int i = 0; i < count; ++i)
              CPPUNIT_ASSERT(data[i] == i * grp.n() * (grp.n() + 1) / 2.0);
          }
        });
      }
    }
  }

  void many_ranks() {
    for (const char* topology : {"AutoTopology", "HypercubeTopology"}) {
      for (const int n : {33, 67}) {
        on_threads(n, with(topology), [](MessageGrp& grp) {
          check_collectives(grp, 2, {grp.n() - 1}, false);
          check_collectives(grp, 2100, {5}, grp.n() == 33);
        });
      }
    }
  }

  void one_way_streams_wrap_the_rings() {
    on_threads(3, "", [](MessageGrp& grp) {
      std::mt19937 random(1);
      std::vector<int> data;
      for (int call = 0; call < 5000; ++call) {
        const int root = call / 700 % grp.n();
        const std::size_t length = std::size_t{1} << random() % (call % 50 == 0 ? 17 : 6);
        data.assign(length, grp.me() == root ? call : -1);
        grp.bcast(data, root);
        CPPUNIT_ASSERT(std::ranges::count(data, call) == std::ssize(data));
      }
    });
  }

  void same_bits_on_all_ranks_and_channels() {
    for (const std::string& topology : topology_names) {
      for (const std::size_t count : {5, 3000, 90001}) {
        constexpr int n = 6;
        std::vector<std::vector<double>> results;
        std::mutex mutex;
        for (const char* keywords : {"", "shared_memory = no", "gop_max = 20000"}) {
          on_threads(n, with(topology) + keywords, [&](MessageGrp& grp) {
            std::vector<double> ordinary = wide_ranging(grp.me(), count);
            SharedBuffer<double> shared = grp.allocate<double>(Count(count) + 1);
            std::ranges::copy(ordinary, shared.data() + 1);
            grp.sum(ordinary);
            grp.sum(shared.data() + 1, Count(count));
            const std::scoped_lock lock(mutex);
            results.push_back(ordinary);
            results.emplace_back(shared.begin() + 1, shared.end());
          });
        }
        for (const auto& result : results) CPPUNIT_ASSERT(same_bits(results[0], result));
        std::vector<long double> exact(count);
        std::vector<long double> magnitude(count);
        for (int rank = 0; rank < n; ++rank) {
          const std::vector<double> values = wide_ranging(rank, count);
          for (std::size_t i = 0; i < count; ++i) {
            exact[i] += values[i];
            magnitude[i] += std::abs(values[i]);
          }
        }
        for (std::size_t i = 0; i < count; ++i) {
          CPPUNIT_ASSERT(std::abs(results[0][i] - exact[i]) <= 1e-15L * magnitude[i]);
        }
      }
    }
  }

  void nan_and_signed_zero_on_each_rank() {
    on_threads(5, "", [](MessageGrp& grp) {
      const double nan = std::numeric_limits<double>::quiet_NaN();
      for (const int odd_one : all_ranks(grp)) {
        const bool odd = grp.me() == odd_one;
        std::vector<double> low = {odd ? -std::nan("7") : 1.0, odd ? -0.0 : 0.0};
        std::vector<double> high = {low[0], -low[1]};
        grp.min(low);
        grp.max(high);
        CPPUNIT_ASSERT(same_bits(low, {nan, -0.0}) && same_bits(high, {nan, 0.0}));
      }
    });
  }

  template <class... Types>
  static void check_types(MessageGrp& grp) {
    const auto check = [&]<class T>(T) {
      const int number = grp.me() + 1;
      T one = T(number);
      T array[3] = {one, one, one};
      std::vector<T> range(70, one);
      grp.sum(one);
      grp.sum(array, 2, 0);  // NOLINT(modernize-use-nullptr): as SC Toolkit callers write it.
      grp.sum(range);
      CPPUNIT_ASSERT(one == T(6) && array[1] == T(6) && range[69] == T(6));
      CPPUNIT_ASSERT(array[2] == T(number));
      grp.bcast(array, 3, 1);
      CPPUNIT_ASSERT(array[2] == T(2));
      if constexpr (std::is_arithmetic_v<T>) {
        T low = T(number);
        T high = low;
        grp.min(low);
        grp.max(high);
        CPPUNIT_ASSERT(low == T(1) && high == T(3));
      }
    };
    (check(Types()), ...);
  }

  void every_type_and_form() {
    on_threads(3, "", [](MessageGrp& grp) {
      check_types<char, signed char, unsigned char, short, unsigned, int, long, unsigned long long,
                  float, double, long double, std::complex<float>, std::complex<double>>(grp);
      bool any = grp.me() == 1;
      bool all = any;
      grp.max(any);
      grp.min(all);
      CPPUNIT_ASSERT(any && !all);
      std::string text = grp.me() == 2 ? "water" : ".....";
      grp.raw_bcast(text.data(), 5, 2);
      CPPUNIT_ASSERT_EQUAL(std::string("water"), text);
    });
  }

  void users_operations() {
    for (const std::string& topology : topology_names) {
      on_threads(5, with(topology), [](MessageGrp& grp) {
        GrpFunctionReduce<Triple> add(add_triples);
        for (const std::size_t count : {1, 200, 30001}) {
          std::vector<Triple> triples(count, {{1.0, 1.0 * grp.me(), 2.0}});
          grp.reduce(triples, add);
          for (const Triple& t : triples)
            CPPUNIT_ASSERT(t.x[0] == 5 && t.x[1] == 10 && t.x[2] == 10);
        }
        const auto factor = [](std::uint32_t rank) { return Matrix{rank + 1, 1, 1, 0}; };
        Matrix running = factor(grp.me());
        GrpProductReduce<Matrix> multiply;
        grp.scan(&running, 1, multiply);
        Matrix expected = factor(0);
        for (int rank = 1; rank <= grp.me(); ++rank) expected = expected * factor(rank);
        CPPUNIT_ASSERT(running == expected);
        int bits = 1 << grp.me();
        GrpArithmeticOrReduce<int> either;
        grp.reduce(&bits, 1, either);
        CPPUNIT_ASSERT_EQUAL(31, bits);
        int least = 9 - grp.me();
        GrpCompareReduce<int, std::greater<>> lesser;
        grp.reduce(least, lesser);
        CPPUNIT_ASSERT_EQUAL(5, least);
      });
    }
  }

  void the_biggest_elements_on_many_ranks() {
    using Table = std::array<int, 4096>;
    on_threads(18, "", [](MessageGrp& grp) {
      GrpFunctionReduce<Table> add([](Table* target, Table* data, int n) {
        for (int i = 0; i < n; ++i) target[i].back() += data[i].back();
      });
      std::vector<Table> tables(40);
      for (Table& table : tables) table.back() = 1;
      grp.reduce(tables, add);
      grp.reduce(tables, add, 17);
      CPPUNIT_ASSERT_EQUAL(grp.me() == 17 ? 18 * 18 : 18, tables.back().back());
    });
  }

  void sync_holds_everyone_back() {
    for (const std::string& topology : topology_names) {
      std::atomic<int> narrived = 0;
      on_threads(5, with(topology), [&](MessageGrp& grp) {
        for (int round = 1; round <= 300; ++round) {
          ++narrived;
          grp.sync();
          CPPUNIT_ASSERT(narrived >= round * grp.n());
        }
      });
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(CollectiveTest);

}  // namespace
}  // namespace sc::test
