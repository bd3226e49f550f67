// Groups on MPI. Each suite is a job of its own, since MPI starts and ends only once.
#include <util/group/group_checks.h>
#include <util/group/messmpi.h>

namespace sc::test {
namespace {

void on_every_setting(const std::function<void(MessageGrp&)>& fn) {
  for (const std::string& topology : topology_names) {
    for (const std::string shared : {"yes", "no"}) {
      const std::string text = "<MPIMessageGrp>:(topology<" + topology + ">:() shared_memory = ";
      const Ref<MessageGrp> grp = group_from(text + shared + ")");
      CPPUNIT_ASSERT_EQUAL(shared == "yes" && grp->n() > 1, grp->shares_memory_with(0));
      run(grp, fn);
    }
  }
}

/// The library starts MPI here, and must finalize it for the job to succeed.
class MpiCollectives : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MpiCollectives);
  CPPUNIT_TEST(with_no_arguments_the_group_is_mpi);
  CPPUNIT_TEST(long_vectors);
  CPPUNIT_TEST(conformance);
  CPPUNIT_TEST_SUITE_END();

  void with_no_arguments_the_group_is_mpi() {
    const MessageGrp* grp = MessageGrp::get_default_messagegrp();
    int me = -1;
    int n = -1;
    MPI_Comm_rank(MPI_COMM_WORLD, &me);
    MPI_Comm_size(MPI_COMM_WORLD, &n);
    CPPUNIT_ASSERT(grp->me() == me && grp->n() == n && grp->nnode() == 1);
  }

  void long_vectors() {
    on_every_setting([](MessageGrp& grp) {
      for (const bool allocated : {false, true})
        check_collectives(grp, 70001, {grp.n() - 1}, allocated);
    });
  }

  void conformance() {
    for (const std::string keywords : {"", "shared_memory = no", "components: [<MPIComponent>:()]",
                                       "components: [<SPACCComponent>:(priority = 40)]"}) {
      run(group_from("<MPIMessageGrp>:(" + keywords + ")"), [](MessageGrp& grp) {
        check_conformance(grp);
        if (grp.n() > 3) check_conformance(*grp.split(grp.me() % 2, -grp.me()));
      });
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MpiCollectives);

/// On 4 ranks. The host owns MPI, has messages of its own under way, and lends us its odd or even
/// ranks in a group that outlives MPI_Finalize.
class MpiGuest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MpiGuest);
  CPPUNIT_TEST(in_a_hosts_communicator);
  CPPUNIT_TEST_SUITE_END();

  void in_a_hosts_communicator() {
    MPI_Init(nullptr, nullptr);
    int world_rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank % 2, -world_rank, &half);
    int wildcard = -1;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (world_rank >= 2)
      MPI_Irecv(&wildcard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, requests);
    static const Ref<MessageGrp> grp = new MPIMessageGrp(half);
    CPPUNIT_ASSERT(grp->n() == 2 && grp->me() == (world_rank < 2 ? 1 : 0));

    // The peer cannot join the sum until this send is through, so our wait must drive it.
    std::vector<int> large(1 << 21, world_rank);
    if (grp->me() == 0) {
      MPI_Isend(large.data(), 1 << 21, MPI_INT, 1, 0, half, &requests[1]);
    } else {
      MPI_Recv(large.data(), 1 << 21, MPI_INT, 0, 0, half, MPI_STATUS_IGNORE);
    }
    int total = world_rank;
    grp->sum(total);
    CPPUNIT_ASSERT_EQUAL(world_rank % 2 ? 4 : 2, total);
    CPPUNIT_ASSERT_EQUAL(2 + world_rank % 2, large.back());

    if (grp->me() == 1) MPI_Send(&total, 1, MPI_INT, 0, 0, half);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CPPUNIT_ASSERT_EQUAL(grp->me() == 0 ? total : -1, wildcard);
    fails<ProgrammingError>([] { const MPIMessageGrp none(MPI_COMM_NULL); }, {"null"});
    MPI_Comm_free(&half);
    MPI_Finalize();
    fails<CommunicationError>([] { grp->sync(); }, {"has left"});
    fails<ProgrammingError>([] { const MPIMessageGrp late; }, {"finalized"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MpiGuest);

/// On 2 ranks.
class MpiFaults : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(MpiFaults);
  CPPUNIT_TEST(disagreement_and_early_finalize);
  CPPUNIT_TEST_SUITE_END();

  void disagreement_and_early_finalize() {
    MPI_Init(nullptr, nullptr);
    for (const char* channel : {"yes", "no"}) {
      const Ref<MessageGrp> grp =
          group_from(std::string("<MPIMessageGrp>:(shared_memory = ") + channel + ")");
      std::vector<double> data(101, 1.0);
      fails<CommunicationError>([&] { grp->sum(data.data(), 100 + grp->me()); },
                                {"calls disagree", "sum of 10"});
      CPPUNIT_ASSERT(data == std::vector(101, 1.0));
    }
    const Ref<MessageGrp> grp = new MPIMessageGrp;
    if (grp->me() == 0) fails<CommunicationError>([&] { grp->sync(); }, {"rank 1, which has left"});
    MPI_Finalize();
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(MpiFaults);

}  // namespace
}  // namespace sc::test
