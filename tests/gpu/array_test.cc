// Arrays in each kind of memory, and their views in kernels.
#include <numeric>
#include <sstream>

#include <gpu/gpu_checks.h>

namespace sc::test {
namespace {

/// Each group of `size` threads must have visited every index of its first thread's row once.
void assert_spread(Spread spread) {
  constexpr int length = 200;
  const dim3 grid(1, 2);
  const dim3 block(7, 5, 2);
  constexpr int block_size = 70;
  Array<int> visits(std::size_t{2} * block_size * length);
  Array<int> wave_width(1);
  visits.zero();
  visit_shares(spread, grid, block, visits.data(), length, wave_width.data(), nullptr);
  const int sizes[] = {1, wave_width[0], block_size, 2 * block_size};
  const int size = sizes[static_cast<int>(spread)];
  std::vector<int> expected;
  for (int thread = 0; thread < 2 * block_size; ++thread) {
    const bool leads = (spread == Spread::grid ? thread : thread % block_size) % size == 0;
    expected.insert(expected.end(), length, leads);
  }
  CPPUNIT_ASSERT(visits.to_vector() == expected);
}

void with_each_allocator(const std::function<void(const Allocator&)>& fn) {
  on_threads(1, on_gpu(), [&](MessageGrp& grp) {
    for (const Allocator& allocator : {Allocator::host(), Allocator::pinned(), Allocator::device(),
                                       Allocator::symmetric(gpu::world(grp))}) {
      fn(allocator);
    }
  });
}

class ArrayTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ArrayTest);
  CPPUNIT_TEST(on_the_host);
  CPPUNIT_TEST(copies_are_deep);
  CPPUNIT_TEST(views_in_a_kernel);
  CPPUNIT_TEST(strategies_cover_each_index_once);
  CPPUNIT_TEST(a_symmetric_array_outlives_its_group);
  CPPUNIT_TEST_SUITE_END();

  void on_the_host() {
    with_each_allocator([](const Allocator& allocator) {
      Array<int> array(9, allocator);
      array.zero();
      array.fill(4, 1, 7);
      array[2] = 5;
      array[3] = array[0];
      array.copy(array, 0, 2, 5);
      CPPUNIT_ASSERT(array.size() == 9 &&
                     array.to_vector() == std::vector({0, 4, 0, 4, 5, 0, 4, 4, 0}));
      std::ostringstream text;
      Array<char>({3, 4}, allocator).dump(text, "x");
      CPPUNIT_ASSERT_EQUAL(std::string("x[0] = 3\nx[1] = 4\n"), text.str());
      fails<ProgrammingError>([&] { array[9] = 1; }, {"out of range", "of 9"});
      fails<ProgrammingError>([&] { array.fill(1, 5, SIZE_MAX); }, {"out of range"});
      fails<ProgrammingError>([&] { Array<int>(2, allocator).copy(array); }, {"out of range"});
      Array<int> empty(0, allocator);
      empty.zero();
      CPPUNIT_ASSERT(empty.to_vector().empty());
    });
    fails<MemAllocFailed>([] { Array<double>(SIZE_MAX / 4); }, {"device memory"});
  }

  void copies_are_deep() {
    with_each_allocator([](const Allocator& allocator) {
      Array<double> original({1, 2}, allocator);
      Array<double> copy = original;
      Array<double> assigned;
      assigned = original;
      Array<double> elsewhere(2);
      elsewhere.copy(original);
      original.zero();
      for (const Array<double>* array : {&copy, &assigned, &elsewhere})
        CPPUNIT_ASSERT(array->to_vector() == std::vector({1.0, 2.0}));
      CPPUNIT_ASSERT_EQUAL(gpu::vendor::locate(original.data()).device,
                           gpu::vendor::locate(copy.data()).device);
      const double* const address = copy.data();
      CPPUNIT_ASSERT(Array<double>(std::move(copy)).data() == address);
    });
  }

  void views_in_a_kernel() {
    Array<int> to(std::vector(6, -1), Allocator::device());
    const Array<int> from({8, 9}, Allocator::pinned());
    edit_view(to.view(), from.view(), nullptr);
    CPPUNIT_ASSERT(to.to_vector() == std::vector({0, 7, 7, 0, 8, 9}));
  }

  /// The library's kernel too, in blocks that end in a short wave.
  static void check_waves() {
    for (const Spread spread : {Spread::thread, Spread::wave, Spread::block, Spread::grid})
      assert_spread(spread);
    on_threads(2, on_gpu("GPUIPCTopology", "threads = 70"), [](MessageGrp& grp) {
      std::vector<int> numbers(50001);
      std::iota(numbers.begin(), numbers.end(), 0);
      Array<int> values(numbers, Allocator::symmetric(gpu::world(grp)));
      grp.sum(values);
      for (int& number : numbers) number *= 2;
      CPPUNIT_ASSERT(values.to_vector() == numbers);
    });
  }

  void strategies_cover_each_index_once() {
#ifdef SCMSG_GPU_STAND_IN
    const std::shared_ptr<void> restore(nullptr, [](void*) { gpu::stand_in::machine = {}; });
    gpu::stand_in::machine.most_block_threads = 1024;
    for (const int width : {32, 64}) {
      gpu::stand_in::machine.wave_width = width;
      check_waves();
    }
#else
    check_waves();
#endif
  }

  void a_symmetric_array_outlives_its_group() {
    Array<int> survivor;
    on_threads(2, on_gpu(), [&](MessageGrp& grp) {
      Array<int> array({grp.me(), 7}, Allocator::symmetric(gpu::world(grp)));
      if (grp.me() == 1) survivor = std::move(array);
    });
    CPPUNIT_ASSERT(survivor.to_vector() == std::vector({1, 7}));
    fails<ProgrammingError>([&] { static_cast<void>(Array<int>(survivor)); },
                            {"has been destroyed"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ArrayTest);

}  // namespace
}  // namespace sc::test
