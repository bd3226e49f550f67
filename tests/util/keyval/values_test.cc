// Typed reads: conversions, defaults and the status.
#include <climits>
#include <cmath>
#include <locale>
#include <memory>

#include <util/keyval/inputs.h>

namespace {

using namespace checks;
using namespace sc;

template <class T>
void is(T expected, const std::string& text) {
  CPPUNIT_ASSERT_EQUAL_MESSAGE(text, expected, parsed("a = " + text)->get<T>("a"));
}

template <class T>
void refused(const std::string& text, const std::string& cause) {
  fails([&] { parsed("a = " + text)->get<T>("a", T{}); }, {"in.kv:1:5: a", cause});
}

class Values : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Values);
  CPPUNIT_TEST(reals);
  CPPUNIT_TEST(integers);
  CPPUNIT_TEST(booleans);
  CPPUNIT_TEST(sizes);
  CPPUNIT_TEST(comma_locale);
  CPPUNIT_TEST(bad_value_never_gives_the_default);
  CPPUNIT_TEST(missing_key_gives_the_default);
  CPPUNIT_TEST(get_is_strict);
  CPPUNIT_TEST(indices_and_paths);
  CPPUNIT_TEST(counts);
  CPPUNIT_TEST(text_and_generic_values);
  CPPUNIT_TEST(unseen_keys);
  CPPUNIT_TEST(verbose_echo);
  CPPUNIT_TEST_SUITE_END();

  void reals() {
    is(0.0015, "1.5D-3");
    is(-0.112708e-4, "-0.112708d-04");
    is(0.5, "+.5");
    is(2.0, "\" 2. \"");
    is(-29.0, "-0x1d");
    is(HUGE_VAL, "inf");
    is(0.1F, "0.1");
    refused<double>("abc", "not a number");
    refused<double>("\"\"", "not a number");
    refused<double>("+-1", "not a number");
    refused<double>("1.5e", "'e' follows the digits");
    refused<double>("1,5", "comma");
    refused<double>("\"−1.5\"", "Unicode minus");
    refused<double>("1e999", "out of range");
    refused<float>("1e60", "out of range");
  }

  void integers() {
    is(1000, "1e3");
    is(42, "(6 * 7)");
    is(10, "010");
    is(INT_MIN, "-2147483648");
    is(LONG_MAX, "9223372036854775807");
    is(9007199254740993L, "9007199254740993.0");
    refused<int>("abc", "not a number");
    refused<int>("12abc", "'abc' follows the digits");
    refused<int>("3.9", "not a whole number");
    refused<int>("nan", "not a whole number");
    refused<int>("3000000000", "between -2147483648 and 2147483647");
    refused<long>("9223372036854775808", "out of range");
  }

  void booleans() {
    for (const char* text : {"yes", "TRUE", "1"}) is(true, text);
    for (const char* text : {"No", "false", "0"}) is(false, text);
    for (const char* text : {"on", "t", "2"}) refused<bool>(text, "write yes, no");
  }

  void sizes() {
    const std::pair<const char*, std::size_t> cases[] = {{"64MB", 64'000'000},
                                                         {"64mb", 64'000'000},
                                                         {"\"1.5 GiB\"", 1'610'612'736},
                                                         {"1.23kB", 1230},
                                                         {"1KIB", 1024},
                                                         {"2TB", 2'000'000'000'000},
                                                         {"1e6", 1'000'000},
                                                         {"7B", 7},
                                                         {"1.0000000000GB", 1'000'000'000},
                                                         {"(4 * 1024)", 4096},
                                                         {"0", 0},
                                                         {"1PiB", std::size_t{1} << 50}};
    for (const auto& [text, bytes] : cases) is(bytes, text);
    refused<std::size_t>("KB", "not a number");
    refused<std::size_t>("2G", "unknown unit 'G'");
    refused<std::size_t>("1,5GB", "comma");
    refused<std::size_t>("-1MB", "negative");
    refused<std::size_t>("1.5", "not a whole number");
    refused<std::size_t>("20000PB", "out of range");
  }

  void comma_locale() {
    struct Comma : std::numpunct<char> {
      char do_decimal_point() const override { return ','; }
      char do_thousands_sep() const override { return '.'; }
      std::string do_grouping() const override { return "\3"; }
    };
    const std::locale before = std::locale::global({std::locale::classic(), new Comma});
    const auto keyval = parsed("a = 1234.5 b = ($a * 3)");
    const std::string listing = dumped(*keyval);
    std::locale::global(before);
    equal("a = 1234.5\nb = 3703.5\n", listing);
  }

  void bad_value_never_gives_the_default() {
    const auto keyval = parsed("a = x v = [1, 2, 3] o<C>: ()");
    fails([&] { keyval->intvalue("a", KeyValValueint(1)); }, {"a = x"});
    fails([&] { keyval->booleanvalue("a"); }, {"not a boolean"});
    fails([&] { keyval->sizevalue("a"); }, {"not a number"});
    fails([&] { keyval->doublevalue("v", 0); }, {"v:0 = 1,", "[1 2 3]"});
    fails([&] { keyval->doublevalue("o"); }, {"this is an object"});
    equal("none", keyval->stringvalue("o", KeyValValuestring("none")));
    CPPUNIT_ASSERT_EQUAL(KeyVal::WrongType, keyval->error());
  }

  void missing_key_gives_the_default() {
    const auto keyval = parsed("g:x = 1 d = $nowhere");
    for (const char* key : {"none", "d", "d:x", "g"}) {
      CPPUNIT_ASSERT_EQUAL(9.0, keyval->doublevalue(key, KeyValValueint(9)));
      CPPUNIT_ASSERT_EQUAL(key[0] == 'g' ? KeyVal::HasNoValue : KeyVal::UnknownKeyword,
                           keyval->error());
    }
    CPPUNIT_ASSERT_EQUAL(0.1, keyval->doublevalue("none", KeyValValuedouble(0.1)));
    CPPUNIT_ASSERT_EQUAL(0, keyval->intvalue("none"));
    CPPUNIT_ASSERT(!keyval->pcharvalue("none") && keyval->value("none").null());
    CPPUNIT_ASSERT(keyval->exists("g") && keyval->error() == KeyVal::HasNoValue);
    CPPUNIT_ASSERT(keyval->intvalue("g:x") == 1 && keyval->error() == KeyVal::OK);
    fails<ProgrammingError>([&] { keyval->intvalue("none", KeyValValuedouble(1.5)); }, {"1.5"});
  }

  void get_is_strict() {
    const auto keyval = parsed("g: (\n timout = 1 v = [4] d = $x)");
    CPPUNIT_ASSERT_EQUAL(5, keyval->get("g:timeout", 5));
    CPPUNIT_ASSERT_EQUAL(std::size_t{5}, keyval->get_size("g:timeout", 5));
    fails([&] { keyval->get<int>("g:timeout"); }, {"in.kv:1:1: g:timeout", "required", "'timout'"});
    fails([&] { keyval->get("g:v", 5); }, {"in.kv:2:17: g:v", "single value"});
    fails([&] { keyval->get("g:d", 5); }, {"g:d = $x", "leads to no key"});
  }

  void indices_and_paths() {
    const Ref<KeyVal> keyval = parsed("m = [ [1 2] [3 [4 5]] ] a:(b = 6 d = 7) 0 = 8 1 = [9]");
    CPPUNIT_ASSERT_EQUAL(2, keyval->intvalue("m", 0, 1));
    CPPUNIT_ASSERT_EQUAL(3L, keyval->longvalue(std::string("m:1"), std::size_t{0}));
    CPPUNIT_ASSERT_EQUAL(5.0F, keyval->Va_floatvalue("m", 3, 1, 1, 1));
    CPPUNIT_ASSERT_EQUAL(8, keyval->intvalue(0));
    CPPUNIT_ASSERT_EQUAL(9, keyval->intvalue(1, 0, KeyValValueint(-1)));
    CPPUNIT_ASSERT_EQUAL(7, keyval->intvalue("a:b:..:d"));
    CPPUNIT_ASSERT_EQUAL(6, keyval->intvalue(":a::b"));
    CPPUNIT_ASSERT(keyval->exists("a:b:..") && keyval->error() == KeyVal::HasNoValue);
    CPPUNIT_ASSERT(!keyval->exists("m:01") && !keyval->exists("..:a") && !keyval->exists("m", -1));
    fails<ProgrammingError>([&] { keyval->Va_intvalue("m", 2, 0); }, {"2 indices"});
  }

  void counts() {
    const auto keyval = parsed("v = [1 $no 3] v:4 = 5 v:name = x e = [] s = 1");
    CPPUNIT_ASSERT(keyval->count("v") == 3 && keyval->error() == KeyVal::OK);
    CPPUNIT_ASSERT(keyval->count("e") == 0 && keyval->error() == KeyVal::OK);
    CPPUNIT_ASSERT(keyval->count("s") == 0 && keyval->error() == KeyVal::UnknownKeyword);
    CPPUNIT_ASSERT((keyval->children("v") == std::vector<std::string>{"0", "1", "2", "4", "name"}));
  }

  void text_and_generic_values() {
    const auto keyval = parsed("a = 1.50");
    equal("1.50", std::unique_ptr<char[]>(keyval->pcharvalue("a")).get());
    equal("x", std::unique_ptr<char[]>(keyval->pcharvalue("b", KeyValValuepchar("x"))).get());
    CPPUNIT_ASSERT_EQUAL('1', keyval->charvalue("a"));
    double real = 0;
    int whole = 7;
    CPPUNIT_ASSERT(keyval->value("a")->doublevalue(real) == KeyValValue::OK && real == 1.5);
    CPPUNIT_ASSERT(keyval->value("a")->intvalue(whole) == KeyValValue::WrongType && whole == 7);
  }

  void unseen_keys() {
    const auto keyval = parsed("a = $b b:(x = 1 y = 2) c:(z = 3) e = ($n + 1) n = 1");
    keyval->intvalue("a:x");
    keyval->intvalue("e");
    dumped(*keyval);
    std::ostringstream unseen;
    keyval->print_unseen(unseen);
    equal("b:y\nc\n", unseen.str());
    CPPUNIT_ASSERT_EQUAL(1, keyval->have_unseen());
    CPPUNIT_ASSERT(keyval->exists("b:y") && keyval->exists("c:z"));
    CPPUNIT_ASSERT_EQUAL(0, keyval->have_unseen());
    CPPUNIT_ASSERT_EQUAL(-1, PrefixKeyVal(keyval, "b").have_unseen());
  }

  void verbose_echo() {
    const auto keyval = parsed("a = 1");
    keyval->verbose(1);
    std::ostringstream log;
    std::streambuf* const before = std::clog.rdbuf(log.rdbuf());
    keyval->intvalue("a");
    keyval->intvalue("b");
    std::clog.rdbuf(before);
    equal("a = 1\nb: the keyword is not in the input\n", log.str());
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Values);

}  // namespace
