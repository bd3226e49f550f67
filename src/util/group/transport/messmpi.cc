#include <util/group/messmpi.h>

#include <cstring>
#include <utility>

#include <util/group/transport/mpi_library.h>

namespace sc {
namespace {

using detail::check_mpi;

ClassDesc MPIMessageGrp_cd(
    typeid(MPIMessageGrp), "MPIMessageGrp", 1, "public MessageGrp",
    ClassDoc{"The ranks of MPI_COMM_WORLD.",
             {{"argv", "[]", "Accepted from SC Toolkit inputs; MPI needs no arguments."},
              {"errors_return", "no", "Accepted from SC Toolkit inputs; errors always throw."}}},
    create<MPIMessageGrp>, create<MPIMessageGrp>);

/// No message has it. Open MPI makes progress only in a probe that finds nothing.
constexpr int unused_tag = 32767;

// An MPI_Request is a pointer in some libraries and an int in others.
// NOLINTBEGIN(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)
static_assert(sizeof(MPI_Request) <= sizeof(Transport::Request));
Transport::Request wrap(MPI_Request request) {
  Transport::Request wrapped = 0;
  std::memcpy(&wrapped, &request, sizeof request);
  return wrapped;
}
MPI_Request unwrap(Transport::Request wrapped) {
  MPI_Request request;
  std::memcpy(&request, &wrapped, sizeof request);
  return request;
}
// NOLINTEND(bugprone-sizeof-expression,bugprone-multi-level-implicit-pointer-conversion)

int mpi_count(std::size_t nbyte) {
  if (!std::in_range<int>(nbyte)) throw ProgrammingError("a message is too long for MPI to count");
  return static_cast<int>(nbyte);
}

/// The lowest rank that can share memory with the caller.
int lowest_rank_on_node(MPI_Comm comm, int me) {
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, me, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type");
  int lowest = me;
  const int code = MPI_Bcast(&lowest, 1, MPI_INT, 0, node);
  MPI_Comm_free(&node);
  check_mpi(code, "MPI_Bcast");
  return lowest;
}

}  // namespace

MPIMessageGrp::MPIMessageGrp(const GroupOptions& options)
    : MPIMessageGrp(MPI_COMM_WORLD, options) {}

MPIMessageGrp::MPIMessageGrp(const Ref<KeyVal>& keyval) : MPIMessageGrp(MPI_COMM_WORLD, keyval) {}

MPIMessageGrp::MPIMessageGrp(MPI_Comm comm, const Ref<KeyVal>& keyval)
    : MPIMessageGrp(comm, GroupOptions(keyval)) {}

MPIMessageGrp::MPIMessageGrp(MPI_Comm comm, const GroupOptions& options) : MessageGrp(options) {
  detail::require_mpi(nullptr, nullptr);
  join(comm);
}

MPIMessageGrp::MPIMessageGrp(int* argc, char*** argv) {
  detail::require_mpi(argc, argv);
  join(MPI_COMM_WORLD);
}

void MPIMessageGrp::join(MPI_Comm comm) {
  if (comm == MPI_COMM_NULL) throw ProgrammingError("MPIMessageGrp: the communicator is null");
  int is_intercommunicator = 0;
  check_mpi(MPI_Comm_test_inter(comm, &is_intercommunicator), "MPI_Comm_test_inter");
  if (is_intercommunicator) throw ProgrammingError("MPIMessageGrp needs an intracommunicator");
  check_mpi(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
  try {
    check_mpi(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    int me = 0;
    int n = 0;
    MPI_Comm_rank(comm_, &me);
    MPI_Comm_size(comm_, &n);
    on_failure(detail::note_failed_mpi_group);
    initialize(me, n, lowest_rank_on_node(comm_, me));
    const auto on_delete = [](MPI_Comm, int, void* grp, void*) {
      static_cast<MPIMessageGrp*>(grp)->release();
      return MPI_SUCCESS;
    };
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &finalize_key_, nullptr),
              "MPI_Comm_create_keyval");
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key_, this), "MPI_Comm_set_attr");
  } catch (...) {
    release();
    throw;
  }
}

/// Runs once: when the group is destroyed or MPI is finalized, whichever comes first.
void MPIMessageGrp::release() noexcept {
  leave();
  // After a failure, messages may still arrive; they must not find a new communicator in its place.
  if (!has_failed()) MPI_Comm_free(&comm_);
  comm_ = MPI_COMM_NULL;
}

MPIMessageGrp::~MPIMessageGrp() {
  if (comm_ == MPI_COMM_NULL) return;
  MPI_Comm_delete_attr(MPI_COMM_SELF, finalize_key_);
  MPI_Comm_free_keyval(&finalize_key_);
}

Transport::Request MPIMessageGrp::start_send(int target, int tag, const void* data,
                                             std::size_t nbyte) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Isend(data, mpi_count(nbyte), MPI_BYTE, target, tag, comm_, &request), "MPI_Isend");
  return wrap(request);
}

Transport::Request MPIMessageGrp::start_recv(int sender, int tag, void* data, std::size_t nbyte) {
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Irecv(data, mpi_count(nbyte), MPI_BYTE, sender, tag, comm_, &request), "MPI_Irecv");
  return wrap(request);
}

bool MPIMessageGrp::test(Request request) {
  MPI_Request pending = unwrap(request);
  int done = 0;
  check_mpi(MPI_Test(&pending, &done, MPI_STATUS_IGNORE), "MPI_Test");
  return done != 0;
}

void MPIMessageGrp::cancel(Request request) noexcept {
  MPI_Request pending = unwrap(request);
  MPI_Cancel(&pending);
  // A transfer that has begun cannot be cancelled. It gets a moment to end.
  constexpr double patience_seconds = 0.01;
  int done = 0;
  for (const double start = MPI_Wtime(); !done && MPI_Wtime() - start < patience_seconds;) {
    if (MPI_Test(&pending, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS) return;
  }
  if (!done) MPI_Request_free(&pending);
}

void MPIMessageGrp::progress() {
  int found = 0;
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, unused_tag, comm_, &found, MPI_STATUS_IGNORE), "MPI_Iprobe");
}

}  // namespace sc
