// A machine described by its links.
#pragma once

#include <memory>
#include <utility>

#include <util/group/topology.h>

namespace sc {

namespace detail {
class LinkGraph;
}

/// Broadcast, reduce, allreduce, allgather and reduce_scatter use only the listed links, along
/// shortest paths. The other collectives go direct. A group of any other size than the graph's gets
/// an InputError from its first collective.
class GraphTopology : public MachineTopology {
 public:
  using Link = std::pair<int, int>;

  /// Links go both ways, and may repeat. Throws InputError unless each joins two different ranks of
  /// the `nproc`, and together they connect all.
  GraphTopology(int nproc, const std::vector<Link>& links);
  explicit GraphTopology(const Ref<KeyVal>& keyval);

  Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) override;
  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
  bool fits_any_group() const override { return false; }
  std::string description() const override;

 private:
  const detail::LinkGraph& graph_for(const MessageGrp& grp) const;

  std::shared_ptr<const detail::LinkGraph> graph_;
};

}  // namespace sc
