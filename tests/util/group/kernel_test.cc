// The reduction loops of every instruction set that this processor has, against plain C++.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#include <random>

#include <util/group/group_checks.h>
#include <util/group/reduction/kernels.h>

namespace sc::test {
namespace {

template <class T>
T draw(std::mt19937_64& random) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(random());
  } else {
    using Limits = std::numeric_limits<T>;
    const T special[] = {T(0),
                         -T(0),
                         Limits::infinity(),
                         -Limits::infinity(),
                         -Limits::quiet_NaN(),
                         Limits::denorm_min(),
                         Limits::max()};
    const std::size_t pick = random() % 20;
    return pick < std::size(special) ? special[pick]
                                     : std::uniform_real_distribution<T>(-9, 9)(random);
  }
}

template <class T>
T answer(Operation operation, T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    const auto wide_a = static_cast<std::uint64_t>(std::make_unsigned_t<T>(a));
    const auto wide_b = static_cast<std::uint64_t>(std::make_unsigned_t<T>(b));
    switch (operation) {
      case Operation::sum: return static_cast<T>(wide_a + wide_b);
      case Operation::product: return static_cast<T>(wide_a * wide_b);
      case Operation::min: return std::min(a, b);
      case Operation::max: return std::max(a, b);
      case Operation::bit_and: return a & b;
      case Operation::bit_or: return a | b;
      default: return a ^ b;
    }
  } else {
    const bool a_is_less = a < b || (a == b && std::signbit(a));
    const T result = operation == Operation::sum                  ? a + b
                     : operation == Operation::product            ? a * b
                     : (operation == Operation::min) == a_is_less ? a
                                                                  : b;
    const bool nan = std::isnan(result) || std::isnan(a) || std::isnan(b);
    return nan ? std::numeric_limits<T>::quiet_NaN() : result;
  }
}

template <class T>
void check_kernel(const detail::KernelTable& table, Operation operation) {
  constexpr std::size_t significant_bytes =
      std::numeric_limits<T>::digits == 64 && sizeof(T) > 8 ? 10 : sizeof(T);
  std::mt19937_64 random(static_cast<int>(operation));
  for (const std::size_t n : {0, 1, 2, 3, 7, 15, 16, 17, 63, 64, 65, 127, 1500}) {
    // Byte buffers, each off by one byte and with a guard at the end.
    const std::size_t nbyte = n * sizeof(T);
    std::vector<std::byte> left(nbyte + 2);
    std::vector<std::byte> right = left;
    std::vector<std::byte> expected = left;
    for (std::size_t at = 1; at <= nbyte; at += sizeof(T)) {
      const T a = draw<T>(random);
      const T b = draw<T>(random);
      const T result = answer(operation, a, b);
      std::memcpy(&left[at], &a, sizeof a);
      std::memcpy(&right[at], &b, sizeof b);
      std::memcpy(&expected[at], &result, significant_bytes);
    }
    const Combine combine = table.find(element_of<T>(), operation);
    std::vector<std::byte> out(nbyte + 2);
    combine(&left[1], &right[1], &out[1], nullptr, nbyte, nullptr);
    combine(&left[1], &right[1], &left[1], &right[1], nbyte, nullptr);
    CPPUNIT_ASSERT_MESSAGE(std::string(table.name) + ", element " +
                               std::to_string(int(element_of<T>())) + ", operation " +
                               std::to_string(int(operation)) + ", length " + std::to_string(n),
                           out == expected && left == expected && right == expected);
  }
}

template <class... Types>
void check_kernels(std::initializer_list<Operation> operations) {
  for (const detail::KernelTable* table : detail::runnable_kernels()) {
    for (const Operation operation : operations) (check_kernel<Types>(*table, operation), ...);
  }
}

class KernelTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(KernelTest);
  CPPUNIT_TEST(integers);
  CPPUNIT_TEST(reals);
  CPPUNIT_TEST(complex_products_are_not_fused);
  CPPUNIT_TEST_SUITE_END();

  void integers() {
    using enum Operation;
    check_kernels<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                  std::uint16_t, std::uint32_t, std::uint64_t>(
        {sum, product, min, max, bit_and, bit_or, bit_xor});
  }

  void reals() {
    using enum Operation;
    check_kernels<float, double, long double>({sum, product, min, max});
  }

  void complex_products_are_not_fused() {
    // The real part of z * z is x * x - x * x: 0 if both products are rounded, and not if one is.
    const double x = 1 + 0x1p-30;
    for (const detail::KernelTable* table : detail::runnable_kernels()) {
      std::vector<std::complex<double>> z(37, {x, x});
      auto* bytes = reinterpret_cast<std::byte*>(z.data());
      table->find(Element::complex_float64, Operation::product)(bytes, bytes, bytes, nullptr,
                                                                z.size() * sizeof z[0], nullptr);
      CPPUNIT_ASSERT(std::ranges::count(z, std::complex(0.0, 2 + 0x1p-28)) == std::ssize(z));
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(KernelTest);

}  // namespace
}  // namespace sc::test
