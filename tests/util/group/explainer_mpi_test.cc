// Compares what `scmsg explain` is told with the messages that a real group sends.
#include <map>

#include <util/group/component/explainer.h>
#include <util/group/component_checks.h>
#include <util/group/messmpi.h>
#include <util/group/schedule/rounds.h>
#include <util/group/slices.h>

namespace {
/// Bytes by target.
std::map<int, std::size_t> sent;
}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int nbyte, MPI_Datatype type, int target, int tag, MPI_Comm comm,
              MPI_Request* request) {
  sent[target] += nbyte;
  return PMPI_Isend(data, nbyte, type, target, tag, comm, request);
}

namespace sc::test {
namespace {

class MpiExplainer : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MpiExplainer);
  CPPUNIT_TEST(it_foretells_component_targets_and_bytes);
  CPPUNIT_TEST_SUITE_END();

  static void compare(const GroupOptions& options, Call call) {
    const Ref<MessageGrp> grp = new MPIMessageGrp(options);
    std::vector<long> in(call.count * grp->n());
    std::vector<long> out(in.size());
    call.input = in.data();
    call.output = (call.collective == Collective::broadcast ? in : out).data();
    sent.clear();
    const std::string said = said_during([&] { grp->collective(call); });

    const detail::Explainer explainer(*grp->class_desc(), options,
                                      detail::Placement::one_node(grp->n()));
    const detail::Offer taken = explainer.offers(call).back();
    if (grp->me() == 0) checks::contains(said, {taken.component->class_name(), "chosen"});
    const std::vector<Pattern> patterns = explainer.patterns(taken, call);
    std::map<int, std::size_t> foretold;
    for (const detail::TimedMessage& message : detail::timed_messages(patterns)) {
      const detail::Slices slices(call, traits(call.collective), patterns[0].nblock, 0, nullptr);
      if (message.sender == grp->me()) foretold[message.target] += slices.bytes_of(message.blocks);
    }
    CPPUNIT_ASSERT_EQUAL(foretold.size(), sent.size());
    constexpr std::size_t most_bytes_of_frames = 512;
    for (const auto& [target, nbyte] : foretold) {
      CPPUNIT_ASSERT(sent.at(target) - nbyte <= most_bytes_of_frames);
    }
  }

  void it_foretells_component_targets_and_bytes() {
    const std::string schedules = "components: [ <ScheduleComponent>: (verbose = yes) ";
    for (const std::string& keywords :
         {schedules + "]", schedules + "] topology<TernaryTopology>: ()",
          schedules +
              "<SPACCComponent>: (priority = 31 verbose = yes) ] topology<RingTopology>: ()",
          schedules + "<MPIComponent>: (verbose = yes) ] topology<HypercubeTopology>: ()"}) {
      const Ref<ParsedKeyVal> input = new ParsedKeyVal;
      input->parse_string("shared_memory = no " + keywords, "test.in");
      const GroupOptions options(input);
      said_during([&] {
        for (int index = 1; index < ncollective; ++index) {
          const CollectiveTraits& shape = collective_traits[index];
          for (const Count n : {2, 1000, 9000}) {
            Call call = make_call<long>(static_cast<Collective>(index),
                                        shape.combines ? Operation::sum : Operation::none, nullptr,
                                        n, nullptr, shape.rooted ? 1 : 0);
            call.commutes = !shape.combines || n != 1000;
            compare(options, call);
          }
        }
      });
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MpiExplainer);

}  // namespace
}  // namespace sc::test
