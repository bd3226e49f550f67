// Mistakes in the text, and input beyond the limits: each gives a place, a cause and a remedy.
#include <util/keyval/inputs.h>

namespace {

using namespace checks;
using namespace sc;

void refused(const std::string& text, const std::string& place, const std::string& cause) {
  fails([&] { dumped(*parsed(text)); }, {"in.kv:" + place, cause});
}

// n + 1 definitions, made by putting i and i + 1 for '@' and '^' in `pattern`.
std::string chain(const std::string& pattern, int n, const std::string& last) {
  std::string text;
  for (int i = 0; i < n; ++i) {
    for (const char c : pattern) {
      text += c == '@' ? std::to_string(i) : c == '^' ? std::to_string(i + 1) : std::string(1, c);
    }
  }
  return text + 'a' + std::to_string(n) + last;
}

class Errors : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Errors);
  CPPUNIT_TEST(whole_message);
  CPPUNIT_TEST(long_line_is_cut);
  CPPUNIT_TEST(foreign_characters);
  CPPUNIT_TEST(brackets);
  CPPUNIT_TEST(definitions);
  CPPUNIT_TEST(expressions);
  CPPUNIT_TEST(cycles);
  CPPUNIT_TEST(rejection_by_the_reader);
  CPPUNIT_TEST(files);
  CPPUNIT_TEST(limits);
  CPPUNIT_TEST_SUITE_END();

  void whole_message() {
    const InputError error =
        fails([] { parsed("a = 1\r\n\tg:(s = \"é\" n = 3.9)\r\n")->intvalue("g:n"); }, {"g:n"});
    equal(
        "in.kv:2:17: g:n = 3.9: not a whole number\n"
        "  \tg:(s = \"é\" n = 3.9)\n"
        "  \t               ^",
        error.what());
    equal("in.kv", error.file());
    equal("3.9", error.value());
    CPPUNIT_ASSERT(error.line() == 2 && error.column() == 17);
  }

  void long_line_is_cut() {
    const std::string half = repeated("a=1 ", 5000);
    const InputError error = fails([&] { parsed(half + ';' + half); }, {":1:20001:", "a=1 ;a=1"});
    CPPUNIT_ASSERT(std::string(error.what()).size() < 500);
  }

  void foreign_characters() {
    refused("a = 1\n# note", "2:1", "write '%'");
    refused("// note", "1:1", "write '%'");
    refused("a = 1;", "1:6", "remove it");
    refused("g:(a = 1 , b = 2)", "1:10", "comma");
    refused("a = “x”", "1:5", "straight \"");
    refused("a = 'x'", "1:5", "write \"");
    refused("a = −1.5", "1:5", "ASCII '-'");
    refused("a = (2 − 1)", "1:8", "ASCII '-'");
    refused("a =\u00A01", "1:4", "no-break space");
    refused("a = ~/f", "1:5", "inside quotes");
    refused("a = café", "1:8", "inside quotes");
    refused("a = 6-31G(d)", "1:10", "needs quotes");
    refused("a = [6-31G(2)]", "1:11", "needs quotes");
    refused({"\xFF\xFE"
             "a\0=\0",
             6},
            "1:1", "save it as UTF-8");
    refused({"a = \"x\0\"", 8}, "1:7", "NUL");
  }

  void brackets() {
    refused("x = 0\ng: (\n a = 1\n", "2:4", "add a ')'");
    refused("v = [1 2", "1:5", "add a ']'");
    refused("v = [1 2\nb = 3", "1:5", "add a ']'");
    refused("g:( v = [1 2 )", "1:14", "write ']' first");
    refused("a = 1 )", "1:7", "closes nothing");
    refused("a = \"x\nb = 1", "1:5", "not closed");
    refused("o<C: ()", "1:4", "'>'");
    refused("{a b} = {\n 1 2\n 3\n}", "3:2", "1 of 2 cells");
    refused("{} = {1}", "1:1", "needs a column");
  }

  void definitions() {
    refused("a =\n\n", "1:4", "expected a value, but the input ends");
    refused("a = two words", "1:9", "\"two words\"");
    refused("a: [1 2]", "1:5", "name = [1 2]");
    refused("o<C>", "1:5", "name<Class>: ()");
    refused("o<C>: ()\no<D>: ()", "2:3", "already has the class C, from in.kv:1:3");
    refused("g = (x = 1)", "1:6", "name: ( ... )");
    refused("a = 1 + 2", "1:7", "in parentheses");
    refused("\"\" = 1", "1:1", "empty");
    refused("..:a = 1", "1:1", "cannot be defined");
  }

  void expressions() {
    refused("a = (1 / 0)", "1:8", "division by zero");
    refused("a = (1e300 * 1e300)", "1:12", "no finite value");
    refused("a = (x + 1)", "1:6", "not a number");
    refused("a = (1 2)", "1:8", "an operator");
    refused("a = ($b + 1) b = x", "1:18", "not a number");
    refused("a = ($b*2) b = 1", "1:6", "put a space");
    refused("a = ($b + 1) b:c = 1", "1:6", "is a group");
  }

  void cycles() {
    refused("a = $a", "1:5", "a -> a");
    refused("a = $g:b g:b = $:c c = $a", "1:5", "a -> g:b -> c -> a");
    refused("a = $a:x", "1:5", "a -> a");
    refused("a = ($b + 1) b = ($a + 1)", "1:5", "a -> b -> a");
    const auto keyval = parsed("a = $b b = $a fine = 1");
    fails([&] { keyval->exists("a"); }, {"cycle"});
    CPPUNIT_ASSERT_EQUAL(1, keyval->intvalue("fine"));
  }

  void rejection_by_the_reader() {
    const Ref<KeyVal> group = new PrefixKeyVal(parsed("x = 1\ng: (\n  rot = 9\n)"), "g");
    const Ref<KeyVal> both = new AggregateKeyVal(new AssignedKeyVal, group);
    for (KeyVal* keyval : {group.pointer(), both.pointer()}) {
      fails([&] { keyval->reject("rot", "too big"); }, {"in.kv:3:9: g:rot = 9: too big"});
      fails([&] { keyval->reject("gone", "needed"); }, {"in.kv:2:1: g:gone: needed"});
      fails([&] { keyval->reject("", "odd"); }, {"in.kv:2:1: g: odd"});
      fails([&] { keyval->require_known("", {"n", "root"}); }, {"in.kv:3:3: g:rot", "mean 'root'"});
      fails([&] { keyval->require_known("", {"n", "size"}); }, {"valid here: n, size"});
      keyval->require_known("", {"rot"});
    }
  }

  void files() {
    const Folder folder;
    const std::string path = folder.add("water.in", "a = 1\nb = ;");
    fails([&] { const ParsedKeyVal keyval(path); }, {path + ":2:5"});
    fails([&] { ParsedKeyVal::read_file(folder.path / "watr.in"); },
          {"watr.in", "No such file", "mean 'water.in'"});
    fails([&] { ParsedKeyVal::read_file(folder.path); }, {folder.path, "directory"});
    std::ifstream unopened(folder.path / "none");
    fails([&] { const ParsedKeyVal keyval(unopened); }, {"cannot be read"});
  }

  void limits() {
    fails([] { ParsedKeyVal::read_file("/dev/zero"); }, {"/dev/zero", "64 MiB"});
    for (const char* level : {"a:(", "a:", "a:[", "<C>:"}) {
      refused(repeated(level, 100000), "1:", "256 deep");
    }
    for (const char* level : {"[", "("})
      refused("a = " + repeated(level, 100000), "1:", "256 deep");
    CPPUNIT_ASSERT_EQUAL(1, parsed(chain("a@ = $a^ ", 256, " = 1"))->intvalue("a0"));
    refused(chain("a@ = $a^ ", 10000, " = 1"), "1:", "256 references");
    refused(chain("a@ = ($a^ + 1) ", 10000, " = 1"), "1:", "256 references");
    refused(chain("a@:x = $:a^ ", 10000, " = 1"), "1:", "256 deep");
    refused(chain("a@ = [$:a^ $:a^] ", 60, " = 1"), "1:", "expand to more than 32 MiB");
    CPPUNIT_ASSERT_EQUAL(0x1p60, parsed(chain("a@ = ($a^ + $a^) ", 60, " = 1"))->doublevalue("a0"));
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Errors);

}  // namespace
