// The KeyVal classes, and users' subclasses.
#include <atomic>
#include <thread>

#include <util/keyval/inputs.h>

namespace {

using namespace checks;
using namespace sc;

// Every key that starts with 'x' has its length as its value.
class Lengths : public StringKeyVal {
  std::string stringrep(const char* key) override {
    seterror(key[0] == 'x' ? OK : UnknownKeyword);
    return std::to_string(std::string_view(key).size());
  }
};

// One array, v = [1.5 1.5].
class Pair : public KeyVal {
  int key_exists(const char* key) override { return Text(key) == "v:0" || Text(key) == "v:1"; }
  Ref<KeyValValue> key_value(const char* key, const KeyValValue& /*def*/) override {
    return key_exists(key) ? new KeyValValuedouble(1.5) : nullptr;
  }
};

class Sources : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Sources);
  CPPUNIT_TEST(prefix);
  CPPUNIT_TEST(assigned);
  CPPUNIT_TEST(aggregate);
  CPPUNIT_TEST(subclasses);
  CPPUNIT_TEST(files_named_in_an_input);
  CPPUNIT_TEST(separate_threads);
  CPPUNIT_TEST_SUITE_END();

  void prefix() {
    const Ref<KeyVal> root = parsed("x = 1 g:(x = 2 v = [[3 4]] h:(y = 5))");
    const Ref<KeyVal> g = new PrefixKeyVal(root, "g");
    PrefixKeyVal h(g, "h");
    CPPUNIT_ASSERT_EQUAL(5, h.intvalue("y"));
    CPPUNIT_ASSERT_EQUAL(2, h.intvalue("..:x"));
    CPPUNIT_ASSERT_EQUAL(1, h.intvalue(":x"));
    CPPUNIT_ASSERT_EQUAL(1, h.intvalue("..:..:x"));
    CPPUNIT_ASSERT(!h.exists("x") && h.error() == KeyVal::UnknownKeyword);
    CPPUNIT_ASSERT_EQUAL(4, PrefixKeyVal(g, "v", 0, 1).intvalue());
    CPPUNIT_ASSERT_EQUAL(2, PrefixKeyVal(new PrefixKeyVal(g, "v"), 0).count());
    equal("y = 5\n", dumped(h));
    std::ostringstream trace;
    h.errortrace(trace);
    contains(trace.str(), {"prefix: h", "prefix: g", "ParsedKeyVal"});
  }

  void assigned() {
    AssignedKeyVal keyval;
    keyval.assign("i", 1);
    keyval.assign(":i", 2);
    keyval.assign("third", 1.0 / 3);
    keyval.assign("text", "12");
    keyval.assign("big", std::size_t{1} << 40);
    keyval.assignboolean("g:flag", 5);
    keyval.assign("g:v:0", 'c');
    keyval.assign("g:v:1", std::string("s"));
    CPPUNIT_ASSERT_EQUAL(2.0, keyval.doublevalue("i"));
    CPPUNIT_ASSERT_EQUAL(1.0 / 3, keyval.doublevalue("third"));
    CPPUNIT_ASSERT_EQUAL(12, keyval.intvalue("text"));
    CPPUNIT_ASSERT_EQUAL(std::size_t{1} << 40, keyval.sizevalue("big"));
    CPPUNIT_ASSERT_EQUAL(2, keyval.count("g:v"));
    CPPUNIT_ASSERT(keyval.exists("g") && keyval.error() == KeyVal::HasNoValue);
    contains(dumped(keyval), {"\ng:flag = 1\ng:v:0 = c\ng:v:1 = s\ni = 2\n"});
    fails([&] { keyval.intvalue("third"); }, {"third = 0.333", "not a whole number"});
    keyval.clear();
    CPPUNIT_ASSERT(!keyval.exists("i"));
  }

  void aggregate() {
    AggregateKeyVal all(parsed("a = 1 v = [1] d = $gone"), nullptr,
                        parsed("a = 2 b = 3 v = [7 8] d = 4"));
    equal("a = 1\nb = 3\nd = 4\nv:0 = 1\nv:1 = 8\n", dumped(all));
    CPPUNIT_ASSERT(all.count("v") == 2 && all.intvalue("a") == 1 && all.intvalue("b") == 3);
    CPPUNIT_ASSERT(all.intvalue("c") == 0 && all.error() == KeyVal::UnknownKeyword);
  }

  void subclasses() {
    AggregateKeyVal both(new Lengths, new Pair);
    CPPUNIT_ASSERT_EQUAL(3, both.intvalue("xyz"));
    CPPUNIT_ASSERT_EQUAL(1.5, both.doublevalue("v", 1));
    CPPUNIT_ASSERT_EQUAL(std::size_t{2}, both.children("v").size());
    CPPUNIT_ASSERT_EQUAL(9, both.get("y", 9));
    fails([&] { both.get<int>("v:0"); }, {"v:0 = 1.5"});
  }

  void files_named_in_an_input() {
    const Folder folder;
    folder.add("one.kv", "a = 1");
    folder.add("two.kv", "a = 2 b = 3");
    const auto list = [&](const std::string& files) {
      ParsedKeyVal keyval("x", parsed("xdir = \"" + folder.path.string() + "\" xfiles = " + files));
      return dumped(keyval);
    };
    equal("a = 1\nb = 3\n", list("[one.kv two.kv]"));
    equal("a = 2\nb = 3\n", list("two.kv"));
    fails([&] { list("[one.kv three.kv]"); }, {"three.kv", "No such file"});
  }

  void separate_threads() {
    std::atomic<int> right = 0;
    std::vector<std::jthread> threads(4);
    for (int id = 0; auto& thread : threads) {
      thread = std::jthread([&right, mine = ++id] {
        for (int i = 0; i < 2000; ++i) {
          const auto keyval = parsed("g:v = [($:n * 2)] n = " + std::to_string(mine));
          right += PrefixKeyVal(keyval, "g").intvalue("v", 0) == 2 * mine;
        }
      });
    }
    threads.clear();
    CPPUNIT_ASSERT_EQUAL(8000, right.load());
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Sources);

}  // namespace
