// More than 2^31 bytes and elements. It takes 4.3 GB.
#include <unistd.h>

#include <iostream>

#include <util/group/both_channels.h>

namespace sc::test {
namespace {

/// A prime period, so that an offset which has wrapped at any power of two shows.
constexpr Count period = 1000003;
constexpr Count n = (Count{1} << 31) + period;

class Periodic {
 public:
  void fill(int factor) {
    for (Count i = 0; i < period; ++i) bytes_[i] = value(i, factor);
    for (Count at = period; at < n; at += period)
      std::copy_n(data(), std::min(period, n - at), data() + at);
  }
  bool holds(int factor) const {
    for (Count i = 0; i < period; ++i) {
      if (bytes_[i] != value(i, factor)) return false;
    }
    return std::equal(bytes_.begin() + period, bytes_.end(), bytes_.begin());
  }
  std::uint8_t* data() { return bytes_.data(); }

 private:
  static std::uint8_t value(Count i, int factor) {
    return static_cast<std::uint8_t>((i * i >> 5) * factor);
  }
  std::vector<std::uint8_t> bytes_ = std::vector<std::uint8_t>(n);
};

class HugeTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(HugeTest);
  CPPUNIT_TEST(every_kind_of_call);
  CPPUNIT_TEST_SUITE_END();

  void every_kind_of_call() {
    if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < 3 * n) {
      std::cout << "skipped: there is too little memory\n";
      std::exit(77);
    }
    on_both_channels(2, [](MessageGrp& grp) {
      Periodic buffer;
      std::uint8_t* const data = buffer.data();
      buffer.fill(grp.me() + 1);
      grp.sum(data, n);
      CPPUNIT_ASSERT(buffer.holds(3));

      buffer.fill(grp.me() + 5);
      MessageInfo info(0, 0, n);
      grp.me() == 0 ? grp.sendt(1, 0, data, n) : grp.recvt(0, 0, data, n, &info);
      CPPUNIT_ASSERT(buffer.holds(5) && info.nbyte() == n);

      if (grp.me() == 1) buffer.fill(7);
      grp.async().bcast(data, n, 1).wait();
      CPPUNIT_ASSERT(buffer.holds(7));

      // Rank 0's part, and rank 1's offset, pass 2^31.
      const Count first = n - 5;
      std::fill_n(data + (grp.me() == 0 ? first : 0), grp.me() == 0 ? 5 : first, 1);
      grp.allgatherv(data + grp.me() * first, data, {first, 5});
      CPPUNIT_ASSERT(buffer.holds(7));
    });
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(HugeTest);

}  // namespace
}  // namespace sc::test
