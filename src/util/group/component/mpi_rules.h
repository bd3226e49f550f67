// Which calls MPI's own collectives do exactly, and with which type and operation.
#pragma once

#include <mpi.h>

#include <util/group/call.h>

namespace sc::detail {

/// Null for a call that MPI can do. It looks only at what all ranks know.
const char* why_not_by_mpi(const Call& call, int nproc);
/// Whether ints can describe this rank's parts, where they lie and also packed together.
bool fits_mpi_counts(const UnevenParts& parts, int nproc);

// For a reduction that MPI can do.
MPI_Datatype mpi_type_of(const Call& call);
MPI_Op mpi_operation_of(const Call& call);

}  // namespace sc::detail
