// Seeded random inputs. A failure names its seed.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>

#include <util/keyval/inputs.h>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace {

using namespace checks;
using namespace sc;

// Writes a random input in the language's various forms, and beside it, with no help from the
// library, the dump that it must give.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {
    for (int i = 0; i < 6; ++i) definition("", 3);
    for (const auto& [path, value] : scalars_) {
      if (below(8) == 0) emit(path + " = ignored");
    }
    std::ranges::sort(lines_);
    for (const std::string& line : lines_) dump.append(line).append("\n");
  }

  std::string text, dump;

 private:
  std::size_t below(std::size_t n) { return random_() % n; }
  std::string pick(std::initializer_list<const char*> from) {
    return from.begin()[below(from.size())];
  }
  void emit(const std::string& token) {
    text += token + pick({" ", "\n", "\t", "\r\n", " % ] é\n"});
  }
  void expect(const std::string& path, const std::string& rest) { lines_.push_back(path + rest); }
  static std::string at(const std::string& path, std::size_t i) {
    return path + ':' + std::to_string(i);
  }

  void scalar(const std::string& path) {
    std::string value;
    const std::size_t form = below(4);
    if (form == 0 && !scalars_.empty()) {
      const auto& [target, its_value] = scalars_[below(scalars_.size())];
      emit("$:" + target);
      value = its_value;
    } else if (form == 1) {
      const std::size_t a = below(99), b = below(99), c = below(99);
      emit('(' + std::to_string(a) + " + " + std::to_string(b) + '*' + std::to_string(c) + ')');
      value = std::to_string(a + b * c);
    } else if (form == 2) {
      value = pick({"", "two words", "% (x) = [", "é", "-", "$a"});
      emit('"' + value + '"');
    } else {
      emit(value = pick({"1.5D-3", "6-31G*", "/a/b.kv", "x,y", "-7"}));
    }
    expect(path, " = " + value);
    scalars_.emplace_back(path, value);
  }

  void value(const std::string& path, int depth) {
    if (depth == 0 || below(3) > 0) return scalar(path);
    const std::size_t n = below(4);
    emit("[");
    for (std::size_t i = 0; i < n; ++i) value(at(path, i), depth - 1);
    emit("]");
    if (n == 0) expect(path, " = ()");
  }

  void group(const std::string& path, int depth) {
    emit("(");
    for (std::size_t n = 1 + below(3); n > 0; --n) definition(path + ':', depth);
    emit(")");
  }

  void definition(const std::string& scope, int depth) {
    const std::string name = 'k' + std::to_string(keys_++), path = scope + name;
    switch (depth == 0 ? 0 : below(6)) {
      case 0:
        emit(name + " =");
        value(path, depth);
        break;
      case 1:
        emit(name + ':');
        group(path, depth - 1);
        break;
      case 2:
        emit(name + "<C>:");
        expect(path, " <C>");
        group(path, depth - 1);
        break;
      case 3:
        emit('"' + name + "\":");
        definition(path + ':', depth - 1);
        break;
      case 4:
        emit(name + ": [");
        for (std::size_t i = 0, n = 1 + below(3); i < n; ++i) group(at(path, i), depth - 1);
        emit("]");
        break;
      default:
        emit("{ " + name + ":a " + name + ":b } = {");
        for (std::size_t i = 0, n = 2 + 2 * below(3); i < n; ++i) {
          value(at(path + (i % 2 ? ":b" : ":a"), i / 2), depth - 1);
        }
        emit("}");
    }
  }

  std::mt19937 random_;
  int keys_ = 0;
  std::vector<std::string> lines_;
  std::vector<std::pair<std::string, std::string>> scalars_;
};

class Properties : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Properties);
  CPPUNIT_TEST(generated_input_reads_and_reads_back);
  CPPUNIT_TEST(damaged_input_is_refused_or_reads_back);
  CPPUNIT_TEST(doubles_keep_every_bit);
  CPPUNIT_TEST_SUITE_END();

  void generated_input_reads_and_reads_back() {
    for (unsigned seed = 0; seed < 500; ++seed) {
      const Generator input(seed);
      const std::string label = "seed " + std::to_string(seed);
      const auto keyval = parsed(input.text), copy = parsed(written(*keyval));
      CPPUNIT_ASSERT_EQUAL_MESSAGE(label, input.dump, dumped(*keyval));
      CPPUNIT_ASSERT_EQUAL_MESSAGE(label, input.dump, dumped(*copy));
      CPPUNIT_ASSERT_EQUAL_MESSAGE(label, written(*keyval), written(*copy));
    }
  }

  void damaged_input_is_refused_or_reads_back() {
    constexpr std::string_view bytes = "()[]{}<>:=$\"%#.0k \n\xC3";
    for (unsigned seed = 0; seed < 3000; ++seed) {
      std::mt19937 random(seed);
      std::string text = Generator(seed).text;
      const std::size_t at = random() % text.size(), length = random() % 3;
      text.replace(at, length, 1, bytes[random() % bytes.size()]);
      CPPUNIT_ASSERT_NO_THROW_MESSAGE(
          "seed " + std::to_string(seed),
          LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
    }
  }

  void doubles_keep_every_bit() {
    std::mt19937_64 random(1);
    AssignedKeyVal keyval;
    for (int i = 0; i < 20000; ++i) {
      const auto value = std::bit_cast<double>(random());
      if (std::isnan(value)) continue;
      keyval.assign("x", value);
      CPPUNIT_ASSERT_EQUAL(value, keyval.doublevalue("x"));
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Properties);

}  // namespace
