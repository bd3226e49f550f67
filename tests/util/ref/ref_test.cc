#include <set>
#include <thread>
#include <vector>

#include <cppunit/extensions/HelperMacros.h>

#include <util/ref/ref.h>

namespace {

using sc::Ref;

// Counts the living objects in `alive`.
struct Base : virtual sc::RefCount {
  explicit Base(int& alive) : alive(alive) { ++alive; }
  ~Base() override { --alive; }
  int& alive;
  Ref<Base> next;
};
struct Derived : Base {
  using Base::Base;
};

struct NeverDefined;
struct Holder {
  Ref<NeverDefined> member;
};

class Refs : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(Refs);
  CPPUNIT_TEST(last_owner_deletes);
  CPPUNIT_TEST(assignment_from_own_member);
  CPPUNIT_TEST(dynamic_cast_assignment);
  CPPUNIT_TEST(compares_as_a_pointer);
  CPPUNIT_TEST(unmanaged_object_survives);
  CPPUNIT_TEST(copied_object_has_no_owners);
  CPPUNIT_TEST(incomplete_type);
  CPPUNIT_TEST(threads_share_an_object);
  CPPUNIT_TEST_SUITE_END();

  int alive = 0;

  void last_owner_deletes() {
    Ref<Derived> first = new Derived(alive);
    Ref<const Base> second = first;
    CPPUNIT_ASSERT_EQUAL(2, first->nreference());
    first.clear();
    CPPUNIT_ASSERT_EQUAL(1, alive);
    Ref<const Base> third = std::move(second);
    CPPUNIT_ASSERT_EQUAL(1, third->nreference());
    third = nullptr;
    CPPUNIT_ASSERT_EQUAL(0, alive);
    CPPUNIT_ASSERT_THROW(third.require_nonnull(), std::logic_error);
  }

  void assignment_from_own_member() {
    Ref<Base> head = new Base(alive);
    head->next.assign_pointer(new Base(alive));
    const Base* second = head->next;
    head = head->next;
    CPPUNIT_ASSERT(head == second);
    CPPUNIT_ASSERT_EQUAL(1, alive);
  }

  void dynamic_cast_assignment() {
    Ref<Derived> derived;
    derived << Ref<Base>(new Derived(alive));
    CPPUNIT_ASSERT(derived.nonnull());
    derived << Ref<Base>();
    CPPUNIT_ASSERT(derived.null());
    CPPUNIT_ASSERT_EQUAL(0, alive);
    derived << new Base(alive);
    CPPUNIT_ASSERT(derived.null());
    CPPUNIT_ASSERT_EQUAL(0, alive);
  }

  void compares_as_a_pointer() {
    const Ref<Derived> a = new Derived(alive);
    const Ref<Base> same = a, other = new Base(alive), none;
    CPPUNIT_ASSERT(a == same && a != other && a.pointer() == same && none == nullptr && !none);
    CPPUNIT_ASSERT_EQUAL(0, same.compare(a));
    CPPUNIT_ASSERT_EQUAL(same < other ? -1 : 1, same.compare(other));
    CPPUNIT_ASSERT_EQUAL(std::size_t{2}, (std::set<Ref<Base>>{a, same, other}.size()));
  }

  void unmanaged_object_survives() {
    Base local(alive);
    local.unmanage();
    Ref<Base>(&local).clear();
    CPPUNIT_ASSERT_EQUAL(1, alive);
    CPPUNIT_ASSERT(!local.managed());
  }

  void copied_object_has_no_owners() {
    struct Plain : sc::RefCount {};
    const Ref<Plain> owned = new Plain;
    CPPUNIT_ASSERT_EQUAL(0, Plain(*owned).nreference());
    *owned = Plain();
    CPPUNIT_ASSERT_EQUAL(1, owned->nreference());
  }

  void incomplete_type() {
    Holder copy;
    copy = Holder();
    CPPUNIT_ASSERT(copy.member.null());
  }

  void threads_share_an_object() {
    const Ref<Base> shared = new Base(alive);
    std::vector<std::jthread> threads(4);
    for (auto& thread : threads) {
      thread = std::jthread([&] { const std::vector<Ref<Base>> copies(100000, shared); });
    }
    threads.clear();
    CPPUNIT_ASSERT_EQUAL(1, shared->nreference());
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(Refs);

}  // namespace
