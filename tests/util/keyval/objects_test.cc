// Objects built from input.
#include <util/class/proxy.h>
#include <util/keyval/inputs.h>

namespace {

using namespace checks;
using namespace sc;

int constructed = 0;

struct Shape : DescribedClass {
  explicit Shape(const Ref<KeyVal>& keyval) {
    ++constructed;
    radius = keyval->get("radius", 1);
    inner = keyval->object<Shape>("inner");
  }
  int radius;
  Ref<Shape> inner;
};
struct Circle : Shape {
  using Shape::Shape;
};
// Declares no keywords, as a class written for the SC Toolkit.
struct Blob : Shape {
  explicit Blob(const Ref<KeyVal>& keyval) : Shape(keyval) { keyval->intvalue("radios"); }
};
struct Number : DescribedClass {
  explicit Number(const Ref<KeyVal>& keyval)
      : value(keyval->exists(0) ? keyval->count() : keyval->intvalue()) {
    ++constructed;
  }
  int value;
};
struct Orphan : Number {
  using Number::Number;
};
struct Alias : DescribedClassProxy {
  explicit Alias(const Ref<KeyVal>& keyval) : target(keyval->describedclassvalue("of")) {}
  Ref<DescribedClass> object() override { return target; }
  Ref<DescribedClass> target;
};

ClassDesc Shape_cd(typeid(Shape), "Shape", 1, "public DescribedClass",
                   ClassDoc{"a shape", {{"radius", "1", "size"}, {"inner", "", "a shape"}}});
ClassDesc Circle_cd(typeid(Circle), "Circle", 1, "public Shape", ClassDoc{"a circle"}, nullptr,
                    create<Circle>);
ClassDesc Blob_cd(typeid(Blob), "Blob", 1, "public Shape", nullptr, create<Blob>);
ClassDesc Number_cd(typeid(Number), "Number", 1, "public DescribedClass",
                    ClassDoc{"a number", {{"0", "", "elements to count"}}}, nullptr,
                    create<Number>);
ClassDesc Orphan_cd(typeid(Orphan), "Orphan", 1, "public Unheard", nullptr, create<Orphan>);
ClassDesc Alias_cd(typeid(Alias), "Alias", 1, "public DescribedClassProxy", nullptr, create<Alias>);

void refused(const std::string& text, std::initializer_list<std::string> parts) {
  fails([&] { parsed(text)->object<Shape>("o"); }, parts);
}

class Objects : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Objects);
  CPPUNIT_TEST(built_once_and_shared);
  CPPUNIT_TEST(keywords_at_a_reference_make_a_new_object);
  CPPUNIT_TEST(unnamed_object);
  CPPUNIT_TEST(value_as_an_object);
  CPPUNIT_TEST(no_object);
  CPPUNIT_TEST(refused_before_construction);
  CPPUNIT_TEST(undeclared_class);
  CPPUNIT_TEST(proxy);
  CPPUNIT_TEST(cycle_and_depth);
  CPPUNIT_TEST(aggregate_overrides_keywords);
  CPPUNIT_TEST(aggregate_keeps_identity);
  CPPUNIT_TEST(plugin);
  CPPUNIT_TEST_SUITE_END();

 public:
  void setUp() override { constructed = 0; }

 private:
  void built_once_and_shared() {
    const auto keyval = parsed("a<Circle>:(radius = 2) b = $a c<Circle>:(inner = $..:b)");
    CPPUNIT_ASSERT(keyval->exists("a") && keyval->validate<Shape>("b") == &Circle_cd);
    equal("Circle", std::string(keyval->classname("b")));
    CPPUNIT_ASSERT(keyval->classname("absent") == nullptr);
    CPPUNIT_ASSERT_EQUAL(0, constructed);
    const Ref<Shape> a = keyval->object<Shape>("a");
    CPPUNIT_ASSERT_EQUAL(2, a->radius);
    CPPUNIT_ASSERT(a == keyval->describedclassvalue("b") && a == keyval->value("b")->object());
    CPPUNIT_ASSERT(a == keyval->object<Shape>("c")->inner);
    CPPUNIT_ASSERT(a == PrefixKeyVal(keyval, "c").object<Shape>("inner"));
    CPPUNIT_ASSERT_EQUAL(2, constructed);
  }

  void keywords_at_a_reference_make_a_new_object() {
    const auto keyval = parsed("a<Circle>:(radius = 2 inner<Circle>:()) b = $a b:radius = 3");
    const Ref<Shape> a = keyval->object<Shape>("a"), b = keyval->object<Shape>("b");
    CPPUNIT_ASSERT(a->radius == 2 && b->radius == 3 && a->inner == b->inner);
  }

  void unnamed_object() {
    ParsedKeyVal on_the_stack;
    on_the_stack.parse_string("<Circle>:(radius = 4)");
    CPPUNIT_ASSERT_EQUAL(4, on_the_stack.object<Circle>()->radius);
    CPPUNIT_ASSERT(on_the_stack.describedclassvalue() == on_the_stack.object<Circle>("TOP"));
    Ref<Circle> named;
    named << parsed("radius = 5")->describedclass("Circle");
    CPPUNIT_ASSERT_EQUAL(5, named->radius);
  }

  void value_as_an_object() {
    const auto keyval = parsed("a<Number> = 5 b<Number> = [x y z]");
    CPPUNIT_ASSERT_EQUAL(5, keyval->object<Number>("a")->value);
    CPPUNIT_ASSERT_EQUAL(3, keyval->object<Number>("b")->value);
  }

  void no_object() {
    const auto keyval = parsed("s = 1 g:x = 1");
    CPPUNIT_ASSERT(!keyval->object<Shape>("none") && !keyval->validate("none"));
    CPPUNIT_ASSERT(!keyval->describedclassvalue("s") && keyval->error() == KeyVal::WrongType);
    CPPUNIT_ASSERT(!keyval->describedclassvalue("g") && keyval->error() == KeyVal::HasNoValue);
    refused("o = $gone", {"in.kv:1:5: o = $gone", "leads to no key"});
    refused("o = circle", {"in.kv:1:5", "o<Circle>: ("});
    refused("o: ()", {"in.kv:1:1", "expected an object", "Circle"});
  }

  void refused_before_construction() {
    refused("o<circle>: ()", {"in.kv:1:3", "unknown class circle", "mean 'Circle'"});
    refused("o<Number>: ()", {"in.kv:1:3", "Number is not a Shape", "Blob, Circle"});
    refused("o<Shape>: ()", {"in.kv:1:3", "no KeyVal constructor", "Blob, Circle"});
    refused("o<Circle>: (\n iner<Circle>: ())", {"in.kv:2:2: o:iner", "mean 'inner'"});
    refused("o<Circle>: (colour = red)", {"unknown keyword", "valid here: radius, inner"});
    CPPUNIT_ASSERT_EQUAL(0, constructed);
  }

  void undeclared_class() {
    CPPUNIT_ASSERT(parsed("o<Blob>: (colour = red radios = 2)")->object<Shape>("o"));
    refused("o<Blob>: (raduis = 2)", {"in.kv:1:11: o:raduis", "mean 'radius'"});
    CPPUNIT_ASSERT(parsed("o<Orphan> = 1")->object<Number>("o"));
    refused("o<Orphan> = 1", {"in.kv:1:3", "Orphan is not a Shape"});
  }

  void proxy() {
    const auto keyval = parsed("c<Circle>: () o<Alias>: (of = $:c)");
    CPPUNIT_ASSERT(keyval->object<Shape>("o") == keyval->object<Shape>("c"));
    refused("o<Alias>: (of<Number> = 1)", {"Number is not a Shape"});
    refused("o<Alias>: ()", {"gave no object"});
  }

  void cycle_and_depth() {
    const auto keyval = parsed("o<Circle>:(inner = $:p) p<Circle>:(inner = $:o)");
    fails([&] { keyval->object<Shape>("o"); }, {"p:inner", "o -> p -> o"});
    fails([&] { keyval->object<Shape>("p"); }, {"o:inner", "p -> o -> p"});
    std::string text = "o = $0 ";
    for (int i = 0; i < 1000; ++i) {
      text += std::to_string(i) + "<Circle>:inner = $:" + std::to_string(i + 1) + ' ';
    }
    refused(text, {"objects nest more than 256 deep"});
  }

  void aggregate_overrides_keywords() {
    const Ref<AssignedKeyVal> changes = new AssignedKeyVal;
    changes->assign("a:radius", 7);
    AggregateKeyVal both(changes, parsed("a<Circle>:(radius = 2) b<Circle>:(inner = $:a)"));
    CPPUNIT_ASSERT_EQUAL(7, both.object<Shape>("b")->inner->radius);
    CPPUNIT_ASSERT(both.object<Shape>("b")->inner == both.object<Shape>(":a"));
    AggregateKeyVal replaced(parsed("a<Circle>: ()"), parsed("a<Number> = [1]"));
    CPPUNIT_ASSERT(replaced.object<Circle>("a"));
  }

  void aggregate_keeps_identity() {
    const auto root = parsed("a<Circle>: () g:(shape = $:a)");
    const Ref<Shape> given = root->object<Shape>("a");
    const Ref<AssignedKeyVal> extra = new AssignedKeyVal;
    extra->assign("given", given);
    CPPUNIT_ASSERT(AggregateKeyVal(extra, root).object<Shape>("g:shape") == given);
    AggregateKeyVal local(new PrefixKeyVal(root, "g"), extra);
    CPPUNIT_ASSERT(local.object<Shape>("shape") == given && local.object<Shape>("given") == given);
    fails([&] { local.object<Number>("given"); }, {"given: Circle is not a Number"});
  }

  void plugin() {
    const Folder folder;
    std::filesystem::copy(SCMSG_TEST_PLUGIN, folder.path / "libmine.so");
    ParsedKeyVal keyval(folder.add("in.kv",
                                   "without<Plugged>: ()\n"
                                   "lost<Plugged>: (plugin = libgone.so)\n"
                                   "with<Plugged>: (plugin = libmine.so word = hello)"));
    fails([&] { keyval.describedclassvalue("without"); }, {"unknown class Plugged"});
    fails([&] { keyval.describedclassvalue("lost"); },
          {"in.kv:2:26", "cannot load", folder.path / "libgone.so"});
    std::ostringstream out;
    keyval.describedclassvalue("with")->print(out);
    equal("hello", out.str());
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Objects);

}  // namespace
