#include <util/group/transport/mpi_library.h>

#include <mpi.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string>

#include <util/group/errors.h>

namespace sc::detail {
namespace {

std::atomic<bool> a_group_has_failed = false;

void finalize_after_success(int exit_status, void*) {
  if (exit_status == 0 && !a_group_has_failed && !mpi_is_finalized()) MPI_Finalize();
}

}  // namespace

bool mpi_is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

void require_mpi(int* argc, char*** argv) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (mpi_is_finalized()) throw ProgrammingError("MPIMessageGrp: MPI has been finalized already");
  int running = 0;
  MPI_Initialized(&running);
  if (running) return;
  int provided = 0;
  check_mpi(MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided), "MPI_Init_thread");
  on_exit(finalize_after_success, nullptr);
}

void note_failed_mpi_group() noexcept { a_group_has_failed = true; }

void throw_mpi_error(int code, const char* call) {
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(code, text, &length);
  throw CommunicationError(std::string(call) + " failed: " + text);
}

}  // namespace sc::detail
