// The exceptions of message groups. Bad arguments are plain ProgrammingErrors.
#pragma once

#include <util/class/scexception.h>

namespace sc {

/// A topology's pattern is wrong. Every rank throws it before any data moves; the group stays
/// usable.
class TopologyError : public ProgrammingError {
 public:
  using ProgrammingError::ProgrammingError;
};

/// The ranks' calls disagree, a peer has failed or gone, or the transport broke. The group
/// refuses all later calls.
class CommunicationError : public SystemException {
 public:
  using SystemException::SystemException;
};

/// For a transport to throw from `test` if the peer has ended without a fault. A receive from any
/// sender then goes on with the other ranks.
class PeerHasLeft : public CommunicationError {
 public:
  using CommunicationError::CommunicationError;
};

/// A wait outlasted the group's `timeout`.
class Timeout : public CommunicationError {
 public:
  using CommunicationError::CommunicationError;
};

}  // namespace sc
