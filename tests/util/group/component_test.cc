// How components are asked, opened and chosen, and the built-in ones that need no MPI.
#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include <util/group/component_checks.h>
#include <util/group/components.h>
#include <util/group/messthread.h>

namespace sc::test {
namespace {

using checks::contains;

/// Counts the questions that it is asked, and passes every call down.
struct Probe : CollectiveComponent {
  std::string find_process_obstacle() override { return ++nprocess, in_process; }
  std::string group_obstacle(const GroupOutline& group) const override {
    ++ngroup;
    return group.nproc < fewest_ranks ? "too few ranks" : "";
  }
  std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost&) override {
    struct Module : CollectiveModule {
      explicit Module(Probe& owner) : probe(owner) { ++probe.nopened; }
      ~Module() override { ++probe.nclosed; }
      bool start(const Call&, std::uint64_t) override { return ++probe.noffered, false; }
      Progress advance() override { return Progress::done; }
      Probe& probe;
    };
    on_open(grp);
    return std::make_unique<Module>(*this);
  }
  Reach reach() const override { return buffers; }

  std::string in_process;
  int fewest_ranks = 0;
  Reach buffers = Reach::unstated;
  std::function<void(MessageGrp&)> on_open = [](MessageGrp&) {};
  mutable std::atomic<int> nprocess = 0, ngroup = 0, nopened = 0, nclosed = 0, noffered = 0;
};

GroupOptions with(std::vector<Ref<CollectiveComponent>> components) {
  GroupOptions options;
  options.components = std::move(components);
  options.timeout = 60;
  return options;
}

const std::string verbose_spacc = "components: [ <SPACCComponent>: (priority = 31 verbose = yes) ]";

class ComponentTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ComponentTest);
  CPPUNIT_TEST(asked_once_a_process_and_once_a_group);
  CPPUNIT_TEST(an_obstacle_keeps_it_closed);
  CPPUNIT_TEST(one_ranks_exception_is_every_ranks);
  CPPUNIT_TEST(an_exception_reaches_a_rank_in_recv);
  CPPUNIT_TEST(an_exception_of_all_ranks_keeps_its_type);
  CPPUNIT_TEST(host_components_stay_behind_the_devices);
  CPPUNIT_TEST(the_schedules_priority_can_be_set);
  CPPUNIT_TEST(spacc_gives_the_right_results);
  CPPUNIT_TEST(spacc_passes_down_what_it_cannot_do);
  CPPUNIT_TEST_SUITE_END();

  void asked_once_a_process_and_once_a_group() {
    const Ref<Probe> probe = new Probe;
    probe->fewest_ranks = 2;
    run(new ThreadMessageGrp(3, with({probe})), [](MessageGrp& grp) {
      grp.sync();
      grp.split(grp.me() / 2)->sync();
    });
    CPPUNIT_ASSERT(probe->nprocess == 1 && probe->ngroup == 6);
    CPPUNIT_ASSERT(probe->nopened == 5 && probe->noffered == 5 && probe->nclosed == 5);
  }

  void an_obstacle_keeps_it_closed() {
    const Ref<Probe> probe = new Probe;
    probe->in_process = "no such network";
    probe->set_verbose(true);
    contains(said_during([&] { run(new ThreadMessageGrp(3, with({probe})), [] {}); }),
             {"rank 0 of 3", "priority 40) declined: no such network\n"});
    CPPUNIT_ASSERT(probe->ngroup == 0 && probe->nopened == 0);
    contains(said_during([] {
               on_threads(2, "components: [ <MPIComponent>: (verbose = 1) ]",
                          [](MessageGrp& grp) { check_collectives(grp, 3, {1}, false); });
             }),
             {"MPIComponent (version 1, priority 40) declined: the group is no MPIMessageGrp"});
  }

  /// The other ranks are then at the end of `open`, or in any kind of collective call.
  void one_ranks_exception_is_every_ranks() {
    const std::string cause = "no licence" + std::string(600, '!');
    const std::function<void(MessageGrp&)> afterwards[] = {
        [](MessageGrp&) {}, [](MessageGrp& grp) { grp.sync(); },
        [](MessageGrp& grp) { grp.async().sync().wait(); },
        [](MessageGrp& grp) { grp.allocate<int>(1); },
        [](MessageGrp& grp) { grp.allgatherv<int>(nullptr, nullptr, {0, 0, 0, 0}); }};
    for (const auto& rest : afterwards) {
      const Ref<Probe> probe = new Probe;
      probe->on_open = [&](MessageGrp& grp) {
        if (grp.n() == 5) return;
        grp.sync();
        if (grp.me() == 2) throw std::runtime_error(cause);
        rest(grp);
      };
      std::mutex mutex;
      std::multiset<std::string> messages;
      on_unbuffered_transport({0, 0, 1, 2, 2}, with({probe}), [&](MessageGrp& grp) {
        try {
          grp.subset({0, 1, 2, 3});
        } catch (const SystemException& error) {
          const std::scoped_lock lock(mutex);
          messages.insert(error.what());
        }
        check_collectives(grp, 3, {0}, false);
      });
      CPPUNIT_ASSERT(messages.size() == 4 && messages.count(*messages.begin()) == 4);
      contains(*messages.begin(), {"Probe cannot be opened: on rank 2, " + cause});
      CPPUNIT_ASSERT_EQUAL(probe->nopened.load(), probe->nclosed.load());
    }
  }

  void an_exception_reaches_a_rank_in_recv() {
    const Ref<Probe> probe = new Probe;
    probe->on_open = [](MessageGrp& grp) {
      if (grp.me() == 0) throw std::domain_error("no licence");
      grp.raw_recv(0, nullptr, 0);
    };
    fails<SystemException>([&] { run(new ThreadMessageGrp(2, with({probe})), [] {}); },
                           {"cannot be opened: on rank 0, no licence"});
  }

  void an_exception_of_all_ranks_keeps_its_type() {
    const Ref<Probe> probe = new Probe;
    const Ref<MessageGrp> grp = new ThreadMessageGrp(3, with({probe}));
    probe->on_open = [](MessageGrp&) { throw std::range_error("too far"); };
    fails<std::range_error>([&] { run(grp, [] {}); }, {"too far"});
    probe->on_open = [](MessageGrp& own) { own.me() == 1 ? own.sync() : void(); };
    fails<SystemException>([&] { run(grp, [] {}); }, {"on rank 1", "another rank does not"});
  }

  void host_components_stay_behind_the_devices() {
    const Ref<Probe> device = new Probe;
    device->buffers = CollectiveComponent::Reach::host_and_device;
    const auto start = [&](int spacc_priority) {
      run(new ThreadMessageGrp(2, with({device, new SPACCComponent(spacc_priority)})), [] {});
    };
    start(40);
    fails([&] { start(41); }, {"SPACCComponent", "cannot read device memory", "Probe"});
    device->set_priority(30);
    fails([&] { start(5); }, {"ScheduleComponent", "cannot read device memory"});
  }

  void the_schedules_priority_can_be_set() {
    const auto said = [](const std::string& keywords) {
      return said_during([&] {
        on_threads(3,
                   "components: [ <SPACCComponent>: (verbose = yes) <ScheduleComponent>: (" +
                       keywords + " verbose = yes) ]",
                   [](MessageGrp& grp) {
                     std::vector<int> data(100, 1);
                     grp.sum(data);
                     grp.sum(data);
                     CPPUNIT_ASSERT(data == std::vector(100, 9));
                   });
      });
    };
    contains(said(""),
             {"SPACCComponent (version 1, priority 5) opened\n",
              "priority 30) chosen for sum of 400 bytes\n",
              "priority 30) closed; calls served: 2\n", "priority 5) closed; calls served: 0\n"});
    contains(said("priority = 4"),
             {"priority 5) closed; calls served: 2\n", "priority 4) closed; calls served: 0\n"});
  }

  void spacc_gives_the_right_results() {
    for (int nproc = 1; nproc <= 7; ++nproc) {
      const std::string said = said_during([&] {
        on_threads(nproc, verbose_spacc, [](MessageGrp& grp) {
          for (const Count n : {0, 2, 7, 1001}) check_collectives(grp, n, all_ranks(grp), false);
          check_collectives(grp, 40001, {grp.n() - 1}, true);
        });
      });
      contains(said, {"chosen for sum of 56 bytes", "chosen for sum of 320008 bytes"});
    }
  }

  void spacc_passes_down_what_it_cannot_do() {
    const std::string said = said_during([] {
      on_threads(17, verbose_spacc, [](MessageGrp& grp) {
        std::vector<int> data(100, grp.me());
        grp.reduce(data, non_commutative([](int, int right) { return right; }));
        grp.sum(data.data(), 16);
        CPPUNIT_ASSERT(data[15] == 16 * 17 && data[16] == 16);
        using Big = std::array<int, 4096>;
        std::vector<Big> big(17, Big{1});
        grp.reduce(big, [](const Big& a, const Big& b) { return Big{a[0] + b[0]}; });
        CPPUNIT_ASSERT_EQUAL(17, big.back()[0]);
      });
    });
    contains(said, {"calls served: 0"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ComponentTest);

}  // namespace
}  // namespace sc::test
