// MessageGrp's own calls on device memory, against the host's executor, bit for bit.
#include <cmath>
#include <complex>
#include <limits>
#include <random>

#include <gpu/gpu_checks.h>
#include <gpu/gpuipc.h>
#include <util/group/messthread.h>

namespace sc::test {
namespace {

/// Any bits for integers. Reals span 30 decades, with a few zeros, infinities and NaNs.
template <class T>
T draw(std::mt19937_64& random) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random());
  } else if constexpr (std::is_floating_point_v<T>) {
    const T special[] = {T(0), -T(0), std::numeric_limits<T>::infinity(),
                         -std::numeric_limits<T>::quiet_NaN()};
    const std::size_t pick = random() % 100;
    return pick < std::size(special) ? special[pick]
                                     : std::ldexp(T(int(random() >> 32)) / 3, int(pick) - 81);
  } else {
    return {draw<typename T::value_type>(random), draw<typename T::value_type>(random)};
  }
}

/// Makes calls on a host vector and on an array with the same contents, and compares all of both.
template <class T>
class Twins {
 public:
  Twins(MessageGrp& grp, Count n, const Allocator& allocator)
      : grp_(grp),
        n_(n),
        whole_(n * grp.n()),
        random_(grp.me()),
        host_(2 * whole_ + 8),
        array_(host_.size(), allocator) {}

  /// The input starts `offset` elements into the allocation.
  void compare(Collective collective, Operation operation, int root, bool in_place, Count offset) {
    const CollectiveTraits& shape = traits(collective);
    const auto own = [&](Holds holds) { return holds == Holds::own_part ? grp_.me() * n_ : 0; };
    const Count in = offset + (in_place ? own(shape.input) : 0);
    const Count out = in_place ? offset + own(shape.output) : offset + whole_ + 2;
    for (T& value : host_) value = draw<T>(random_);
    array_.write(host_.data(), 0, host_.size());
    for (T* data : {host_.data(), array_.data()}) {
      grp_.collective(make_call(collective, operation, data + in, n_, data + out, root));
    }
    CPPUNIT_ASSERT_MESSAGE(
        std::string(shape.name) + " of " + std::to_string(n_) + " on " + std::to_string(grp_.n()) +
            " ranks with " + grp_.topology()->class_name() + ", element " +
            std::to_string(int(element_of<T>())) + ", operation " + std::to_string(int(operation)),
        same_bytes(host_, array_.to_vector()));
  }

  void compare_all(Count offset) {
    for (int number = static_cast<int>(Collective::broadcast); number < ncollective; ++number) {
      const auto collective = static_cast<Collective>(number);
      const CollectiveTraits& shape = traits(collective);
      for (const bool in_place : {true, false}) {
        if (!in_place && collective == Collective::broadcast) continue;
        compare(collective, shape.combines ? Operation::sum : Operation::none,
                shape.rooted ? static_cast<int>(number + n_ + in_place) % grp_.n() : 0, in_place,
                offset);
      }
    }
  }

 private:
  MessageGrp& grp_;
  Count n_;
  Count whole_;
  std::mt19937_64 random_;
  std::vector<T> host_;
  Array<T> array_;
};

/// Asserts whether `action` starts a kernel, where that can be seen.
void assert_uses_kernel(MessageGrp& grp, [[maybe_unused]] bool expected,
                        const std::function<void()>& action) {
#ifdef SCMSG_GPU_STAND_IN
  const std::size_t before = gpu::stand_in::nlaunch();
#endif
  grp.sync();
  action();
#ifdef SCMSG_GPU_STAND_IN
  CPPUNIT_ASSERT_EQUAL(expected, gpu::stand_in::nlaunch() > before);
#endif
  grp.sync();
}

void assert_staged(MessageGrp& grp, const Allocator& allocator) {
  assert_uses_kernel(grp, false, [&] { Twins<double>(grp, 700, allocator).compare_all(1); });
}

class DeviceCollectiveTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(DeviceCollectiveTest);
  CPPUNIT_TEST(every_collective_and_topology);
  CPPUNIT_TEST(random_patterns);
  CPPUNIT_TEST(every_type_and_operation);
  CPPUNIT_TEST(heap_on_some_ranks_only);
  CPPUNIT_TEST(what_the_device_lacks_is_staged);
  CPPUNIT_TEST(uneven_ordered_and_derived);
  CPPUNIT_TEST(short_calls_do_not_wait_for_turns);
  CPPUNIT_TEST(comes_after_the_default_stream);
  CPPUNIT_TEST(a_thousand_rounds_of_allocate_sum_free);
  CPPUNIT_TEST_SUITE_END();

  void every_collective_and_topology() {
    for (const char* topology : {"GPUIPCTopology", "HypercubeTopology", "RingTopology",
                                 "TernaryTopology", "RelayTopology"}) {
      on_ranks({1, 2, 3, 5}, on_gpu(topology), [](MessageGrp& grp) {
        const Allocator heap = Allocator::symmetric(gpu::world(grp));
        assert_uses_kernel(grp, true, [&] {
          Twins<double>(grp, 3, Allocator::device()).compare_all(0);
          Twins<float>(grp, 333, Allocator::device()).compare_all(grp.me());
          Twins<double>(grp, 701, heap).compare_all(0);
          Twins<double>(grp, 9001, Allocator::device()).compare_all(0);
          Twins<double>(grp, 20000, heap).compare_all(grp.n() == 3 ? grp.me() : 0);
        });
      });
    }
  }

  void random_patterns() {
    if (std::getenv("SCMSG_TEST_PROCESSES") != nullptr) return;  // These ranks are always threads.
    for (unsigned seed = 0; seed < 8; ++seed) {
      GroupOptions options;
      options.topology = random_topology(seed);
      options.components =
          group_from("<ThreadMessageGrp>: (" + on_gpu() + ")")->topology()->components();
      run(new ThreadMessageGrp(3 + static_cast<int>(seed % 3), options), [&](MessageGrp& grp) {
        const Allocator allocator =
            seed % 4 ? Allocator::symmetric(gpu::world(grp)) : Allocator::device();
        assert_uses_kernel(grp, true, [&] {
          Twins<double>(grp, 1 + 17 * Count{seed}, allocator).compare_all(0);
          Twins<double>(grp, 6000 + 1111 * Count{seed}, allocator).compare_all(0);
        });
      });
    }
  }

  template <class... Types>
  static void compare_types(MessageGrp& grp, std::initializer_list<Operation> operations) {
    const auto compare = [&]<class T>(Twins<T>&& twins) {
      for (const Operation operation : operations) {
        assert_uses_kernel(grp, true, [&] {
          for (const Count offset : {0, 1})
            twins.compare(Collective::allreduce, operation, 0, offset == 0, offset);
        });
      }
      twins.compare(Collective::allgather, Operation::none, 0, false, 1);
    };
    // As packets, and too long for them.
    (compare(Twins<Types>(grp, 277, Allocator::device())), ...);
    (compare(Twins<Types>(grp, 20001 / sizeof(Types) | 1, Allocator::device())), ...);
  }

  void every_type_and_operation() {
    on_ranks({3}, on_gpu(), [](MessageGrp& grp) {
      using enum Operation;
      compare_types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                    std::uint16_t, std::uint32_t, std::uint64_t>(
          grp, {sum, product, min, max, bit_and, bit_or, bit_xor});
      compare_types<float, double>(grp, {sum, product, min, max});
      compare_types<std::complex<float>, std::complex<double>>(grp, {sum, product});
    });
  }

  void heap_on_some_ranks_only() {
    on_ranks({4}, on_gpu(), [](MessageGrp& grp) {
      const Allocator heap = Allocator::symmetric(gpu::world(grp));
      // A symmetric array is made by all, even where it is not used.
      Array<double> symmetric(30001, heap);
      Array<double> own(30001);
      Array<double>& used = grp.me() % 2 ? symmetric : own;
      used.fill(grp.me() + 1);
      assert_uses_kernel(grp, true, [&] { grp.sum(used); });
      CPPUNIT_ASSERT(used.to_vector() == std::vector(used.size(), grp.n() * (grp.n() + 1) / 2.0));
    });
  }

  void what_the_device_lacks_is_staged() {
    on_ranks({3}, on_gpu(), [](MessageGrp& grp) {
      assert_staged(grp, grp.me() == 1 ? Allocator::host() : Allocator::device());
      assert_staged(grp, grp.me() == 0 ? Allocator::device() : Allocator::pinned());
      Array<long double> extended(std::vector(5, 1.5L), Allocator::device());
      Array<int> greatest(std::vector(5, grp.me()), Allocator::device());
      GrpCompareReduce<int, std::less<>> users_max;
      Array<int> part(std::vector(1, grp.me()), Allocator::device());
      std::vector<int> whole(grp.n());
      assert_uses_kernel(grp, false, [&] {
        grp.sum(extended);
        grp.reduce(greatest, users_max);
        grp.allgather(part.data(), 1, whole.data());
      });
      CPPUNIT_ASSERT(extended[4] == 1.5L * grp.n() && greatest[4] == grp.n() - 1 &&
                     whole == all_ranks(grp));
    });
    const auto without_teams = [](const char* why) {
      return [why](MessageGrp& grp) {
        assert_staged(grp, Allocator::device());
        fails<ProgrammingError>([&] { gpu::world(grp); }, {why});
      };
    };
    on_ranks({2}, on_gpu() + "shared_memory = no", without_teams("do not share memory"));
    GroupOptions options;
    options.topology = new GPUIPCTopology;
    on_unbuffered_transport({0, 0, 1}, options, without_teams("several nodes"));
#ifdef SCMSG_GPU_STAND_IN
    gpu::stand_in::machine.peer_access = false;
    const std::shared_ptr<void> restore(nullptr, [](void*) { gpu::stand_in::machine = {}; });
    on_ranks({2}, on_gpu(), without_teams("on rank 0"));
#endif
  }

  void uneven_ordered_and_derived() {
    on_ranks({2}, on_gpu(), [](MessageGrp& grp) {
      const int me = grp.me();
      Array<int> whole(std::vector({-1, me ? -1 : 5, -1, me ? 6 : -1, me ? 7 : -1}),
                       Allocator::device());
      grp.allgatherv(whole.data() + 1 + std::ptrdiff_t{2} * me, whole.data(), {{1, 2}, {1, 3}});
      CPPUNIT_ASSERT(whole.to_vector() == std::vector({-1, 5, -1, 6, 7}));
      Array<int> digits(std::vector(3, me + 1), Allocator::device());
      grp.reduce(digits, non_commutative([](int a, int b) { return 10 * a + b; }));

      const Ref<MessageGrp> reversed = grp.split(0, -me);
      CPPUNIT_ASSERT_EQUAL(gpu::device_of(grp), gpu::device_of(*reversed));
      const MessageHandle scan = reversed->async().scan(digits.data(), 3, GrpSumReduce<int>());
      const MessageHandle sum = grp.async().sum(whole);
      sum.wait();
      scan.wait();
      CPPUNIT_ASSERT(digits[2] == (me ? 12 : 24) && whole[4] == 14);
      grp.sync();
    });
  }

  void short_calls_do_not_wait_for_turns() {
#ifdef SCMSG_GPU_STAND_IN
    gpu::stand_in::machine.processes_take_turns = true;
    const std::shared_ptr<void> restore(nullptr, [](void*) { gpu::stand_in::machine = {}; });
    const bool as_threads = std::getenv("SCMSG_TEST_PROCESSES") == nullptr;
    on_ranks({2}, on_gpu("GPUIPCTopology", "devices = 0"), [&](MessageGrp& grp) {
      Array<double> values(std::vector(1000, 1.0), Allocator::symmetric(gpu::world(grp)));
      assert_uses_kernel(grp, as_threads, [&] { grp.sum(values); });
      CPPUNIT_ASSERT_EQUAL(1.0 * grp.n(), double(values[999]));
    });
#endif
  }

  void comes_after_the_default_stream() {
    on_ranks({2}, on_gpu(), [](MessageGrp& grp) {
      Array<double> values(200000);
      Array<int> round(std::vector{0}, Allocator::device());
      produce(values.view(), round.data(), 1, nullptr);
      grp.sum(values);
      CPPUNIT_ASSERT_EQUAL(200000.0 * grp.n(), double(values[199999]));
    });
  }

  void a_thousand_rounds_of_allocate_sum_free() {
#ifdef SCMSG_GPU_STAND_IN
    const std::size_t before = gpu::stand_in::nallocation();
#endif
    on_ranks({2}, on_gpu(), [](MessageGrp& grp) {
      const Allocator heap = Allocator::symmetric(gpu::world(grp));
      Array<float> late;
      for (int round = 0; round < 1000; ++round) {
        // In all, far more than the heap holds. Rank 0 frees each array a round after the others.
        Array<float> values(round % 2 ? 100000 : 1 + round, round % 2 ? heap : Allocator::device());
        const Count n = 1 + round;
        values.write(std::vector(n, float(round)).data(), 0, n);
        grp.sum(values.data(), n);
        CPPUNIT_ASSERT_EQUAL(float(round * grp.n()), float(values[round]));
        if (grp.me() == 0 && round % 2) late = std::move(values);
      }
    });
#ifdef SCMSG_GPU_STAND_IN
    // A process that drops its group before its peers have keeps that one allocation until later.
    CPPUNIT_ASSERT(gpu::stand_in::nallocation() <=
                   before + (std::getenv("SCMSG_TEST_PROCESSES") != nullptr));
#endif
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(DeviceCollectiveTest);

}  // namespace
}  // namespace sc::test
