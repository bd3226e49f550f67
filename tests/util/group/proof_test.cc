// The checker against wrong patterns, and the executor against random right ones.
#include <algorithm>
#include <random>
#include <thread>

#include <util/group/exchanges.h>
#include <util/group/group_checks.h>
#include <util/group/hcube.h>
#include <util/group/messthread.h>
#include <util/group/proof.h>
#include <util/group/ring.h>
#include <util/group/schedule.h>
#include <util/group/scripted_tree.h>
#include <util/group/walks.h>

namespace sc::test {
namespace {

class LambdaTopology : public MachineTopology {
 public:
  using Tree = std::function<Ref<GlobalMsgIter>(MessageGrp&, int)>;
  explicit LambdaTopology(Tree tree) : tree_(std::move(tree)) {}
  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override {
    return tree_(*grp, target);
  }

 private:
  Tree tree_;
};

LambdaTopology::Tree scripted(const std::vector<Script>& scripts) {
  return [scripts](MessageGrp& grp, int root) {
    return new ScriptedGMI(grp.n(), grp.me(), root, scripts[grp.me()]);
  };
}

/// Every rank must get the error, with its data untouched and its group still usable.
void assert_refused(int nproc, const LambdaTopology::Tree& tree, Collective collective,
                    std::initializer_list<std::string> words) {
  GroupOptions options;
  options.topology = new LambdaTopology(tree);
  run(new ThreadMessageGrp(nproc, options), [&](MessageGrp& grp) {
    std::vector<int> values(grp.n(), grp.me());
    fails<TopologyError>(
        [&] { collective == Collective::broadcast ? grp.bcast(values) : grp.sum(values); }, words);
    CPPUNIT_ASSERT_EQUAL(grp.me(), values[0]);
    grp.alltoall(values.data(), 1, values.data());
    CPPUNIT_ASSERT(values == all_ranks(grp));
  });
}

class ProofTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(ProofTest);
  CPPUNIT_TEST(transfers_that_are_never_met);
  CPPUNIT_TEST(deadlock_without_buffering);
  CPPUNIT_TEST(peers_that_do_not_exist);
  CPPUNIT_TEST(ranks_left_out_or_counted_twice);
  CPPUNIT_TEST(iterators_that_make_no_sense);
  CPPUNIT_TEST(own_value_first_is_another_order);
  CPPUNIT_TEST(buffers_and_blocks_that_do_not_exist);
  CPPUNIT_TEST(ranks_whose_topologies_differ);
  CPPUNIT_TEST(a_loan_is_not_overwritten_while_another_reads_it);
  CPPUNIT_TEST(random_patterns_run_right);
  CPPUNIT_TEST_SUITE_END();

  void transfers_that_are_never_met() {
    assert_refused(3, scripted({{send_to(1), send_to(2)}, {recv_from(0)}, {}}),
                   Collective::broadcast,
                   {"LambdaTopology", "broadcast on 3 ranks", "step 1 of rank 0 sends to rank 2",
                    "never receives"});
    assert_refused(3, scripted({{send_to(1)}, {recv_from(0)}, {recv_from(1)}}),
                   Collective::broadcast, {"step 0 of rank 2 receives from rank 1", "never sends"});
  }

  void deadlock_without_buffering() {
    // Rank 0 sends to 2 first, but 2 first waits for 1, which waits for 0.
    assert_refused(
        3,
        scripted(
            {{send_to(2), send_to(1)}, {recv_from(0), send_to(2)}, {recv_from(1), recv_from(0)}}),
        Collective::broadcast,
        {"deadlock", "step 0 of rank 0 waits to send to rank 2", "step 0 of rank 1"});
  }

  void peers_that_do_not_exist() {
    assert_refused(2, scripted({{send_to(2)}, {}}), Collective::broadcast,
                   {"step 0 of rank 0 sends to rank 2", "0 to 1"});
    assert_refused(2, scripted({{send_to(1)}, {recv_from(-1)}}), Collective::broadcast,
                   {"step 0 of rank 1 receives from rank -1"});
    assert_refused(2, scripted({{send_to(0)}, {}}), Collective::allreduce, {"rank 0", "itself"});
  }

  void ranks_left_out_or_counted_twice() {
    const auto short_tree = scripted({{send_to(1)}, {recv_from(0)}, {}});
    assert_refused(3, short_tree, Collective::broadcast, {"no step gives rank 2 the data"});
    assert_refused(3, short_tree, Collective::allreduce,
                   {"backward step 0 of rank 0", "lacks the data of rank 2"});
    assert_refused(
        3,
        scripted(
            {{send_to(1), send_to(2)}, {recv_from(0), send_to(2)}, {recv_from(0), recv_from(1)}}),
        Collective::allreduce, {"counts rank 2 twice", "backward step 0 of rank 0"});
    assert_refused(3, scripted({{send_to(1)}, {send_to(2), recv_from(0)}, {recv_from(1)}}),
                   Collective::broadcast, {"step 0 of rank 1 passes on the data before"});
  }

  void iterators_that_make_no_sense() {
    assert_refused(2, [](MessageGrp&, int) { return nullptr; }, Collective::broadcast,
                   {"no iterator"});
    assert_refused(2, [](MessageGrp& grp, int) { return new HypercubeGMI(grp.n(), 0); },
                   Collective::broadcast, {"asked for rank 1 of 2", "iterator of rank 0"});
    const auto endless = [](MessageGrp& grp, int root) {
      auto* iter = new ScriptedGMI(grp.n(), grp.me(), root, {});
      iter->claim_steps(2000000000);
      return iter;
    };
    assert_refused(2, endless, Collective::allreduce, {"2000000000 steps"});
    const auto talkative = [](MessageGrp& grp, int root) {
      grp.sync();
      return new HypercubeGMI(grp.n(), grp.me(), root);
    };
    assert_refused(2, talkative, Collective::broadcast, {"LambdaTopology", "must not communicate"});
  }

  void ranks_whose_topologies_differ() {
    // The first thread to ask believes in a chain for the given root, and the others in a tree.
    const auto sum_to = [](int odd_root) {
      GroupOptions options;
      options.topology = new LambdaTopology(
          [=, odd = std::thread::id()](MessageGrp& grp, int root) mutable -> GlobalMsgIter* {
            if (odd == std::thread::id()) odd = std::this_thread::get_id();
            if (odd == std::this_thread::get_id() && root == odd_root)
              return new RingGMI(grp.n(), grp.me(), root);
            return new BinomialGMI(grp.n(), grp.me(), root);
          });
      run(new ThreadMessageGrp(3, options), [=](MessageGrp& grp) {
        int value = 1;
        grp.sum(&value, 1, nullptr, odd_root);
        CPPUNIT_ASSERT(grp.me() != odd_root || value == 3);
      });
    };
    fails<InputError>([&] { sum_to(0); }, {"different patterns", "LambdaTopology"});
    fails<CommunicationError>([&] { sum_to(1); }, {"rank"});
  }

  void a_loan_is_not_overwritten_while_another_reads_it() {
    // Rank 0 lends its vector to rank 2, then to rank 1, which answers with the sum.
    Pattern pattern;
    const Place data = Place::output();
    pattern.steps.push_back({{{2, {}, data}}, {{{}, {data}, Place::scratch()}}});
    pattern.steps.push_back({{{1, {}, data}}, {}});
    pattern.steps.push_back({{}, {{{}, {Place::peer(1)}, data}}});
    CPPUNIT_ASSERT(
        std::ranges::none_of(compile(pattern, /*in_place=*/true).ports, &Port::writable));
    pattern.steps.erase(pattern.steps.begin());
    CPPUNIT_ASSERT(std::ranges::any_of(compile(pattern, /*in_place=*/true).ports, &Port::writable));
  }

  void own_value_first_is_another_order() {
    std::vector<Pattern> patterns = {one_shot_allreduce(2, 0), one_shot_allreduce(2, 1)};
    CPPUNIT_ASSERT_EQUAL(1, prove(patterns, Collective::allreduce, 0));
    std::ranges::reverse(patterns[1].steps[0].folds[0].operands);
    fails<TopologyError>([&] { prove(patterns, Collective::allreduce, 0); },
                         {"step 0 of rank 1", "another order than on rank 0"});
  }

  void buffers_and_blocks_that_do_not_exist() {
    const auto assert_spoiled = [](const std::function<void(Pattern&)>& spoil, const char* words) {
      std::vector<Pattern> patterns = {pairwise_alltoall(2, 0), pairwise_alltoall(2, 1)};
      spoil(patterns[1]);
      fails<TopologyError>([&] { prove(patterns, Collective::alltoall, 0); }, {words});
    };
    assert_spoiled([](Pattern& p) { p.steps[0].sends[0].blocks = {1, 2}; },
                   "the blocks are 0 to 1");
    assert_spoiled([](Pattern& p) { p.steps[0].sends[0].blocks = {0, 2}; }, "expects other blocks");
    assert_spoiled([](Pattern& p) { p.steps[0].sends[0].blocks = {1}; }, "does not belong there");
    assert_spoiled([](Pattern& p) { p.steps[0].folds[0].to = Place::input(); },
                   "writes to the input");
    assert_spoiled([](Pattern& p) { p.steps[0].sends.push_back(p.steps[0].sends[0]); }, "twice");
    assert_spoiled([](Pattern& p) { p.nblock = 3; }, "one for each rank");
    // Only the root has an output to reduce into.
    std::vector<Pattern> everywhere = {one_shot_allreduce(2, 0), one_shot_allreduce(2, 1)};
    fails<TopologyError>([&] { prove(everywhere, Collective::reduce, 0); },
                         {"rank 1 uses block 0 of the output"});
  }

  void random_patterns_run_right() {
    for (unsigned seed = 0; seed < 40; ++seed) {
      std::mt19937 random(seed);
      std::vector<int> nodes(2 + random() % 6);
      for (int& node : nodes) node = static_cast<int>(random() % (1 + seed % 3));
      GroupOptions options;
      options.topology = random_topology(seed);
      options.timeout = 60;
      const Count length = 1 + static_cast<Count>(random() % 40000);
      on_unbuffered_transport(nodes, options, [&](MessageGrp& grp) {
        check_collectives(grp, 1 + seed % 9, all_ranks(grp), false);
        check_collectives(grp, length, {1}, seed % 2 == 0);
      });
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(ProofTest);

}  // namespace
}  // namespace sc::test
