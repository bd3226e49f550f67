// How a program gets its group: inputs, arguments, the default, sc::run and components.
#include <atomic>
#include <cstdlib>

#include <util/group/group_checks.h>
#include <util/group/messthread.h>

namespace sc::test {
namespace {

/// Serves barriers by counting in memory that the thread ranks share, and passes the rest down.
class CountingBarrier : public CollectiveComponent {
 public:
  explicit CountingBarrier(const Ref<KeyVal>& keyval)
      : priority_(keyval->get<int>("priority")), absent_on_(keyval->get("absent_on", -1)) {}
  int priority() const override { return priority_; }
  std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost&) override {
    Ref<MessageGrp>(&grp)->sync();
    return grp.me() == absent_on_ ? nullptr : std::make_unique<Module>(grp.n());
  }

  static inline std::atomic<int> narrived = 0;

 private:
  struct Module : CollectiveModule {
    explicit Module(int n) : nproc(n) {}
    bool start(const Call& call, std::uint64_t) override {
      if (call.collective != Collective::barrier) return false;
      goal += nproc;
      ++narrived;
      return true;
    }
    Progress advance() override { return narrived >= goal ? Progress::done : Progress::blocked; }
    int nproc;
    int goal = 0;
  };
  int priority_;
  int absent_on_;
};
ClassDesc CountingBarrier_cd(typeid(CountingBarrier), "CountingBarrier", 1,
                             "public CollectiveComponent", nullptr, create<CountingBarrier>);

/// Calls initial_messagegrp, and leaves in `words` what it left.
Ref<MessageGrp> initial(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  int argc = static_cast<int>(words.size());
  char** argv = pointers.data();
  Ref<MessageGrp> grp = MessageGrp::initial_messagegrp(argc, argv);
  CPPUNIT_ASSERT(argv[argc] == nullptr);
  words = std::vector<std::string>(argv, argv + argc);
  return grp;
}

Ref<MessageGrp> initial(const std::string& text) {
  std::vector<std::string> words = {"program", "-messagegrp", text};
  return initial(words);
}

class SetupTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(SetupTest);
  CPPUNIT_TEST(from_arguments_or_environment);
  CPPUNIT_TEST(from_a_class_name_or_file);
  CPPUNIT_TEST(bad_inputs_name_file_line_and_cause);
  CPPUNIT_TEST(rank_0_reads_for_all);
  CPPUNIT_TEST(run_gives_each_rank_its_default);
  CPPUNIT_TEST(a_thread_group_needs_run);
  CPPUNIT_TEST(components_serve_by_priority);
  CPPUNIT_TEST_SUITE_END();

  void from_arguments_or_environment() {
    setenv("MESSAGEGRP", "<ThreadMessageGrp>:(n = 5)", 1);
    std::vector<std::string> words = {"program", "-v", "-messagegrp",
                                      "<ThreadMessageGrp>:(n=3 topology<RingTopology>:())",
                                      "h2o.in"};
    const Ref<MessageGrp> grp = initial(words);
    CPPUNIT_ASSERT(words == std::vector<std::string>({"program", "-v", "h2o.in"}));
    CPPUNIT_ASSERT(grp->n() == 3 && grp->nreference() == 1);
    CPPUNIT_ASSERT_EQUAL(std::string("RingTopology"), std::string(grp->topology()->class_name()));
    CPPUNIT_ASSERT_EQUAL(5, initial(words)->n());
    MessageGrp::set_default_messagegrp(nullptr);
    CPPUNIT_ASSERT_EQUAL(5, MessageGrp::get_default_messagegrp()->n());
    unsetenv("MESSAGEGRP");
    CPPUNIT_ASSERT(initial(" ").null());
    words = {"program", "-messagegrp"};
    fails<InputError>([&] { initial(words); }, {"-messagegrp needs"});
  }

  void from_a_class_name_or_file() {
    CPPUNIT_ASSERT(dynamic_cast<ProcMessageGrp*>(initial("ProcMessageGrp").pointer()));
    fails<InputError>([] { initial("ProcMesageGrp"); }, {"-messagegrp", "ProcMessageGrp"});
    fails<InputError>([] { initial("no/such.in"); }, {"no/such.in"});
    fails<InputError>([] { initial("grp<ProcMessageGrp>:()"); }, {"no message"});
    const checks::Folder folder;
    const std::string file = folder.add("job", "other = 1\nmessage<ThreadMessageGrp>: (n = 7)\n");
    CPPUNIT_ASSERT_EQUAL(7, initial(file)->n());
  }

  void bad_inputs_name_file_line_and_cause() {
    const auto assert_bad = [](const std::string& keywords, const char* cause) {
      fails<InputError>([&] { group_from("<ThreadMessageGrp>:(\n" + keywords + "\n)"); },
                        {"test.in:2:", cause});
    };
    assert_bad("topolgy<RingTopology>:()", "topology");
    assert_bad("topology<Ring>:()", "Ring");
    assert_bad("topology<ProcMessageGrp>:()", "MachineTopology");
    assert_bad("topology = RingTopology", "topology");
    assert_bad("topology<RingTopology>:(size = 2)", "size");
    assert_bad("n = 0", "from 1 to 1024");
    assert_bad("n = 100000", "from 1 to 1024");
    assert_bad("components = $:absent", "a list");
    assert_bad("timeout = -1", "seconds");
    assert_bad("shared_memory = maybe", "maybe");
    assert_bad("components<CountingBarrier>:(priority = 1)", "a list");
  }

  void rank_0_reads_for_all() {
    const checks::Folder folder;
    const std::string file = folder.add("water.in", "charge = -1\nspin = x\n");
    on_threads(3, "debug = 0", [&](MessageGrp& grp) {
      const Ref<KeyVal> input = grp.read_input(grp.me() == 0 ? file : "elsewhere/water.in");
      CPPUNIT_ASSERT_EQUAL(-1, input->intvalue("charge"));
      fails([&] { input->intvalue("spin"); }, {"water.in:2:"});
      fails([&] { grp.read_input(grp.me() == 0 ? "absent.in" : file); }, {"absent.in"});
    });
  }

  void run_gives_each_rank_its_default() {
    const Ref<MessageGrp> threads = new ThreadMessageGrp(4);
    MessageGrp::set_default_messagegrp(threads);
    for (int turn = 0; turn < 2; ++turn) {
      std::atomic<int> seen = 0;
      run(threads, [&] {
        MessageGrp* grp = MessageGrp::get_default_messagegrp();
        int total = grp->me();
        grp->sum(total);
        if (total == 6) seen |= 1 << grp->me();
      });
      CPPUNIT_ASSERT_EQUAL(15, seen.load());
    }
    const Ref<MessageGrp> single = new ProcMessageGrp;
    int ncall = 0;
    run(single, [&](const Ref<MessageGrp>& grp) {
      ncall += grp == single && MessageGrp::get_default_messagegrp() == single;
    });
    CPPUNIT_ASSERT(ncall == 1 && MessageGrp::get_default_messagegrp() == threads);
    MessageGrp::set_default_messagegrp(nullptr);
  }

  void a_thread_group_needs_run() {
    const Ref<MessageGrp> threads = new ThreadMessageGrp(2);
    fails<ProgrammingError>([&] { threads->sync(); }, {"sc::run"});
    fails<ProgrammingError>([&] { run(threads, [&] { threads->sync(); }); }, {"sc::run"});
  }

  void components_serve_by_priority() {
    const auto barriers_served = [](const std::string& keywords) {
      CountingBarrier::narrived = 0;
      on_threads(3, "components: [ <CountingBarrier>: (" + keywords + ") ]", [](MessageGrp& grp) {
        int total = 1;
        grp.sync();
        grp.sum(total);
        grp.sync();
        CPPUNIT_ASSERT_EQUAL(3, total);
      });
      return CountingBarrier::narrived / 3;
    };
    CPPUNIT_ASSERT_EQUAL(2, barriers_served("priority = 31"));
    CPPUNIT_ASSERT_EQUAL(0, barriers_served("priority = 29"));
    CPPUNIT_ASSERT_EQUAL(0, barriers_served("priority = 31 absent_on = 1"));
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(SetupTest);

}  // namespace
}  // namespace sc::test
