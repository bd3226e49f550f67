// What each construct of the language means, stated as the dump that it must give.
#include <algorithm>

#include <util/keyval/inputs.h>

namespace {

using namespace checks;

// `lines` is the dump with '|' for each line feed. The tree must also read back as itself.
void reads(const std::string& text, std::string lines) {
  std::ranges::replace(lines, '|', '\n');
  const auto keyval = parsed(text);
  CPPUNIT_ASSERT_EQUAL_MESSAGE(text, lines, dumped(*keyval));
  CPPUNIT_ASSERT_EQUAL_MESSAGE(written(*keyval), lines, dumped(*parsed(written(*keyval))));
}

class Language : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Language);
  CPPUNIT_TEST(words);
  CPPUNIT_TEST(files_from_other_editors);
  CPPUNIT_TEST(groups);
  CPPUNIT_TEST(arrays);
  CPPUNIT_TEST(tables);
  CPPUNIT_TEST(classes);
  CPPUNIT_TEST(first_value_wins);
  CPPUNIT_TEST(duplicates_are_reported);
  CPPUNIT_TEST(references);
  CPPUNIT_TEST(later_input_completes_a_reference);
  CPPUNIT_TEST(expressions);
  CPPUNIT_TEST(writer_keeps_references);
  CPPUNIT_TEST(long_inputs);
  CPPUNIT_TEST_SUITE_END();

  void words() {
    reads("", "");
    reads("a = 6-31G* A = /x/y.kv", "A = /x/y.kv|a = 6-31G*|");
    reads(R"-("b c" = "6-31G(d) % 1" d = "p" ## "q"##"r")-", "b c = 6-31G(d) % 1|d = pqr|");
    reads(R"(a = "" v = [ "" "x" "*" ])", "a = |v:0 = |v:1 = x|v:2 = *|");
    equal("1", parsed(R"("a:b" = 1)")->stringvalue("a:b"));
  }

  void files_from_other_editors() {
    for (const char* text :
         {"a = 1\r\n% é\r\nb = \"Å\"\r\n", "\uFEFF a = 1 b = \"Å\"", "\ta\t=\t1\fb=\"Å\"",
          "a = 1 % x\rb = \"Å\"\r", "a = 1 b = \"Å\"\n% c = 2"}) {
      reads(text, "a = 1|b = Å|");
    }
  }

  void groups() {
    for (const char* text : {"a:b:c = 1", "a: b: c = 1", "a:(b:(c = 1))"}) {
      reads(text, "a:b:c = 1|");
    }
    reads("a:(x = 1) e:() a:(y = 2) a = 3", "a = 3|a:x = 1|a:y = 2|e = ()|");
  }

  void arrays() {
    reads("v = [1 [2 [3]]]", "v:0 = 1|v:1:0 = 2|v:1:1:0 = 3|");
    reads("a = [ [] 1 ] b = 2", "a:0 = ()|a:1 = 1|b = 2|");
    reads("v:(2 = z 0 = x 1 = y 01 = w)", "v:0 = x|v:01 = w|v:1 = y|v:2 = z|");
    reads("a: [ (x=1) y=3 <C>:(z=1) <D>=[1] [k=2] ]",
          "a:0:x = 1|a:1:y = 3|a:2 <C>|a:2:z = 1|a:3 <D>|a:3:0 = 1|a:4:0:k = 2|");
  }

  void tables() {
    reads("{ a b:c } = { 1 [2 3] (2 * 2) $:a:0 }",
          "a:0 = 1|a:1 = 4|b:c:0:0 = 2|b:c:0:1 = 3|b:c:1 = 1|");
    reads("g: { a } = { }", "g:a = ()|");
  }

  void classes() {
    reads("o<C>: () p<C> = 5 o:(x = 1) q: <D>: ()", "o <C>|o:x = 1|p <C>|p = 5|q <D>|");
    reads("<C>: (x = 1) y = 2", "TOP <C>|TOP:x = 1|y = 2|");
    reads("o<<A,B>> = 1 p<C><<A>>: () q<<A>><C>: ()", "o<<A,B>> = 1|p<<A>> <C>|q<<A>> <C>|");
  }

  void first_value_wins() {
    reads("a = 1 a = 2", "a = 1|");
    reads("v = [1 2] v = [7 8 9]", "v:0 = 1|v:1 = 2|");
    reads("v:1 = 9 v = [1 2 3]", "v:0 = 1|v:1 = 9|v:2 = 3|");
    reads("x = 5 y = 6 a = 1 a = $x b = $x b = $y", "a = 1|b = 5|x = 5|y = 6|");
    reads("l: [ x=1 ] l: [ x=2 y=3 ]", "l:0:x = 1|l:1:y = 3|");
  }

  void duplicates_are_reported() {
    const auto keyval = parsed("g:(a = 1)\nv = [1]\n  v = [2]");
    keyval->parse_string("g:a = 3", "more.kv");
    std::string report;
    for (const auto& [key, first, ignored] : keyval->duplicates()) {
      report += key + ' ' + first.str() + ' ' + ignored.str() + '\n';
    }
    equal("v in.kv:2:5 in.kv:3:7\ng:a in.kv:1:8 more.kv:1:7\n", report);
  }

  void references() {
    reads("g:(a = $b b = $..:c) c = $:d d = 4", "c = 4|d = 4|g:a = 4|g:b = 4|");
    reads("x = 1 v = [ 7 $0 $..:x $x ]", "v:0 = 7|v:1 = 7|v:2 = 1|v:3 = ?|x = 1|");
    reads("h = $g g<C>:(x = 1) y = $h:x", "g <C>|g:x = 1|h <C>|h:x = 1|y = 1|");
    reads("a = $:b a:x = 5 b:(x = 1 y = 2)", "a:x = 5|a:y = 2|b:x = 1|b:y = 2|");
    reads("a = $none b = $a:x c = $..:..:a", "a = ?|b = ?|c = ?|");
    reads("g:(me = $:g x = 1)", "g:me = ...|g:x = 1|");
    reads(R"("a b":c = 1 r = $"a b":c)", "a b:c = 1|r = 1|");
  }

  void later_input_completes_a_reference() {
    const auto keyval = parsed("a = $b");
    CPPUNIT_ASSERT(!keyval->exists("a") && !keyval->exists("a:x"));
    keyval->parse_string("b = 2");
    CPPUNIT_ASSERT_EQUAL(2, keyval->intvalue("a"));
  }

  void expressions() {
    const std::pair<std::string, double> cases[] = {
        {"(1 + 2 * 3)", 7}, {"((1 + 2) * 3)", 9},   {"(1)", 1},          {"(1+2*3-4/8)", 6.5},
        {"(8 - 2 - 1)", 5}, {"(8 / 4 / 2)", 1},     {"(2 * -(1-4))", 6}, {"(1e-1+1D+1)", 10.1},
        {"($n * $m)", 18},  {"(1 / 3)", 1.0 / 3.0}, {"(1 -2)", -1},      {"(0x1e+1)", 31}};
    for (const auto& [text, value] : cases) {
      const auto keyval = parsed("a = " + text + " n = 3 m = (2 * $n)");
      CPPUNIT_ASSERT_EQUAL_MESSAGE(text, value, keyval->doublevalue("a"));
    }
    reads("a = (6 * 7) b = (1000 * 1000)", "a = 42|b = 1000000|");
  }

  void writer_keeps_references() {
    equal("o<C>: (\n  v = [ 1 [ ] \"a b\" ]\n)\nr = $:o\ne = ($x + 1)\n",
          written(*parsed(R"(o<C>:v=[1[]"a b"] r=$:o e=($x + 1))")));
  }

  // Sizes at which a quadratic step would outlast the test's time limit.
  void long_inputs() {
    constexpr int n = 300000;
    std::string keys;
    for (int i = 0; i < n; ++i) keys += 'k' + std::to_string(i) + " = 1 k0 = 2 ";
    const auto keyval = parsed(keys + "v = [" + repeated(" 7", n) + ']');
    CPPUNIT_ASSERT_EQUAL(n, keyval->count("v"));
    CPPUNIT_ASSERT_EQUAL(std::size_t{n + 1}, keyval->children().size());
    const std::string key = repeated("segment:", 200) + std::string(100000, 'k');
    CPPUNIT_ASSERT_EQUAL(1, parsed(key + " = 1")->intvalue(key));
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Language);

}  // namespace
