#include <sstream>

#include <support/checks.h>
#include <util/class/archived.h>
#include <util/class/class.h>

namespace sc {
class StateIn {};
}  // namespace sc

namespace {

using namespace sc;
using checks::fails;

struct Left : virtual DescribedClass {};
struct Right : virtual DescribedClass {};
struct Both : Left, Right {
  Both() = default;
  explicit Both(const Ref<KeyVal>& /*keyval*/) : origin("keyval") {}
  explicit Both(StateIn& /*state*/) : origin("state") {}
  std::string origin = "default";
};
struct Unregistered : Left {};

// The child registers before its parents.
ClassDesc Both_cd(typeid(Both), "Both", 3, "public Left, protected Right",
                  ClassDoc{"both", {{"size", "2", "overrides Left's"}}}, create<Both>, create<Both>,
                  create<Both>);
ClassDesc Left_cd(typeid(Left), "Left", 1, "virtual public DescribedClass",
                  ClassDoc{"left", {{"size", "1", "a size"}, {"tint", "red", "a tint"}}});
ClassDesc Right_cd(typeid(Right), "Right", 1, "virtual public DescribedClass", nullptr, nullptr);

ForceLink<Archived> link_archived;

class Classes : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Classes);
  CPPUNIT_TEST(lookup);
  CPPUNIT_TEST(constructors);
  CPPUNIT_TEST(parents);
  CPPUNIT_TEST(keywords_are_inherited);
  CPPUNIT_TEST(unregistered_class);
  CPPUNIT_TEST(required_cast);
  CPPUNIT_TEST(name_clash);
  CPPUNIT_TEST(static_library);
  CPPUNIT_TEST(library_from_an_index);
  CPPUNIT_TEST_SUITE_END();

  void lookup() {
    CPPUNIT_ASSERT_EQUAL(&Both_cd, ClassDesc::name_to_class_desc("Both"));
    CPPUNIT_ASSERT_EQUAL(&Both_cd, ClassDesc::all().at("Both"));
    CPPUNIT_ASSERT_EQUAL(&Both_cd, class_desc<Both>());
    CPPUNIT_ASSERT(!ClassDesc::name_to_class_desc("both"));
    const Ref<Left> object = new Both;
    CPPUNIT_ASSERT_EQUAL(std::string("Both"), std::string(object->class_name()));
    CPPUNIT_ASSERT_EQUAL(3, object->class_version());
    std::ostringstream listing;
    ClassDesc::list_all_classes(listing);
    checks::contains(listing.str(), {"\nBoth: Left, Right\n"});
  }

  void constructors() {
    const auto origin = [](const Ref<DescribedClass>& object) {
      return require_dynamic_cast<Both*>(object, "test")->origin;
    };
    StateIn state;
    CPPUNIT_ASSERT_EQUAL(std::string("default"), origin(Both_cd.create()));
    CPPUNIT_ASSERT_EQUAL(std::string("keyval"), origin(Both_cd.create(Ref<KeyVal>())));
    CPPUNIT_ASSERT_EQUAL(std::string("state"), origin(Both_cd.create(state)));
    CPPUNIT_ASSERT(!Right_cd.create() && !Right_cd.create(state));
  }

  void parents() {
    CPPUNIT_ASSERT_EQUAL(2, Both_cd.parents().n());
    const ParentClass& second = Both_cd.parents().parent(1);
    CPPUNIT_ASSERT(second.classdesc() == &Right_cd && !second.is_virtual());
    CPPUNIT_ASSERT_EQUAL(ParentClass::Protected, second.access());
    CPPUNIT_ASSERT(Left_cd.parents()[0].is_virtual());
    const std::vector<const ClassDesc*> lineage{&Both_cd, &Left_cd, &Right_cd,
                                                class_desc<DescribedClass>()};
    CPPUNIT_ASSERT(lineage == Both_cd.lineage());
    CPPUNIT_ASSERT(Both_cd.derives_from(&Right_cd) && Both_cd.derives_from(&Both_cd));
    CPPUNIT_ASSERT(!Left_cd.derives_from(&Right_cd) && !Left_cd.derives_from(nullptr));
  }

  void keywords_are_inherited() {
    std::string listed;
    for (const Keyword& keyword : Both_cd.keywords()) listed += keyword.name + keyword.fallback;
    CPPUNIT_ASSERT_EQUAL(std::string("size2tintred"), listed);
    CPPUNIT_ASSERT(Left_cd.doc() && !Right_cd.doc());
  }

  void unregistered_class() {
    const Unregistered object;
    CPPUNIT_ASSERT(!object.class_desc() && object.class_version() == 0);
    checks::contains(object.class_name(), {"::Unregistered"});
  }

  void required_cast() {
    const Ref<DescribedClass> left = new Left;
    CPPUNIT_ASSERT(require_dynamic_cast<const Left*>(left.pointer(), "test") == left);
    CPPUNIT_ASSERT(!require_dynamic_cast<Right*>(Ref<DescribedClass>(), "test"));
    fails<ProgrammingError>([&] { require_dynamic_cast<Right*>(left, "%s %d", "step", 4); },
                            {"step 4", "class Right", "class Left"});
  }

  void name_clash() {
    {
      const ClassDesc again(typeid(Left), "Left");
      CPPUNIT_ASSERT_EQUAL(&Left_cd, ClassDesc::name_to_class_desc("Left"));
      const ClassDesc clash(typeid(Unregistered), "Left");
      fails<ProgrammingError>([] { ClassDesc::name_to_class_desc("Left"); }, {"two", "Left"});
    }
    CPPUNIT_ASSERT_EQUAL(&Left_cd, ClassDesc::name_to_class_desc("Left"));
  }

  void static_library() { CPPUNIT_ASSERT(ClassDesc::name_to_class_desc("Archived")); }

  void library_from_an_index() {
    const checks::Folder folder;
    std::filesystem::copy(SCMSG_TEST_PLUGIN, folder.path / "libmine.so");
    folder.add("classes", "libgone.so Gone\nlibmine.so Other Plugged\n");
    setenv("LD_LIBRARY_PATH", ("/nonexistent:" + folder.path.string()).c_str(), 1);
    CPPUNIT_ASSERT_EQUAL(-1, ClassDesc::load_class("Unlisted"));
    CPPUNIT_ASSERT(!ClassDesc::name_to_class_desc("Plugged"));
    CPPUNIT_ASSERT_EQUAL(0, ClassDesc::load_class("Plugged"));
    CPPUNIT_ASSERT_EQUAL(7, ClassDesc::name_to_class_desc("Plugged")->version());
    fails<FileOperationFailed>([] { ClassDesc::load_class("Gone"); }, {"libgone.so"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Classes);

}  // namespace
