// The checks that every MessageGrp must pass. Link with scmsg::conformance.
#pragma once

#include <vector>

#include <util/group/message.h>

namespace sc {

/// A check has found something wrong. It names the check, the ranks and the values.
class ConformanceError : public SCException {
 public:
  using SCException::SCException;
};

/// Collective: `check_transport`, then `check_calls`. Only the ranks that see a fault throw, so
/// call it inside `sc::run`, which then fails the group. Any other SCException is passed on, with
/// the check's name added. No message or call may be under way in `grp` or in a group related to
/// it.
void check_conformance(MessageGrp& grp, double patience = 60);

/// The parts of the suite. Each is collective, and each rank works out its answers alone.
namespace conformance {

/// Calls the subclass's own members, clause by clause of <util/group/transport.h>. A wait of more
/// than `patience` seconds is a fault. It uses tags from 16368 up. A derived group has no members
/// of its own, and passes.
void check_transport(MessageGrp& grp, double patience);

/// All those below, on short and long vectors. They need no buffering of the transport, and only
/// the group's `timeout` limits their waits.
void check_calls(MessageGrp& grp);

/// How a check makes its calls.
struct Manner {
  /// On memory from `allocate`.
  bool allocated = false;
  /// Through `async()`, with several in flight.
  bool non_blocking = false;
};

/// Every collective with equal parts of `n` elements, for each of `roots`, in place and not.
void check_collectives(MessageGrp& grp, Count n, const std::vector<int>& roots, Manner manner = {});
/// The same for parts of 0 to 2 `n` elements: packed, and out of order with gaps.
void check_uneven_parts(MessageGrp& grp, Count n, const std::vector<int>& roots,
                        Manner manner = {});
/// Every kind of operation in every reduction.
void check_operations(MessageGrp& grp, Count n, Manner manner = {});
void check_messages(MessageGrp& grp);
void check_derived_groups(MessageGrp& grp);

}  // namespace conformance
}  // namespace sc
