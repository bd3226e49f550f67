// Starting, ending and hearing from the MPI library.
#pragma once

namespace sc::detail {

/// Starts MPI unless it is running. Throws ProgrammingError if it has been finalized.
void require_mpi(int* argc, char*** argv);

bool mpi_is_finalized();

/// Leaves MPI unfinalized at exit, if it was this library's to finalize.
void note_failed_mpi_group() noexcept;

[[noreturn]] void throw_mpi_error(int code, const char* call);

/// Throws CommunicationError unless `code` is MPI_SUCCESS, which the standard fixes at 0.
inline void check_mpi(int code, const char* call) {
  if (code != 0) [[unlikely]]
    throw_mpi_error(code, call);
}

}  // namespace sc::detail
