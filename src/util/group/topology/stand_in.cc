#include <util/group/topology/stand_in.h>

#include <mutex>

#include <util/group/message.h>

namespace sc {
namespace {

class StandInGrp : public detail::TransportlessGrp {
 public:
  StandInGrp(int me, const std::shared_ptr<const detail::Placement>& placement) {
    initialize_inert(me, placement,
                     "a topology must not communicate: its patterns may depend only on the "
                     "group's size, rank and placement");
  }
};

}  // namespace

Ref<MessageGrp> detail::stand_in(const std::shared_ptr<const Placement>& placement, int rank) {
  return new StandInGrp(rank, placement);
}

Pattern detail::pattern_of_rank(MachineTopology& topology,
                                const std::shared_ptr<const Placement>& placement, int rank,
                                const PatternRequest& request) {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex, std::defer_lock);
  if (topology.needs_proof()) lock.lock();
  return topology.pattern(stand_in(placement, rank), request);
}

}  // namespace sc
