// Turns an iterator that says how data spreads into the pattern of a collective.
#pragma once

#include <util/group/pattern.h>
#include <util/group/topology.h>

namespace sc {

/// Lets a walk take a temporary iterator as well as a named one.
class IterArg {
 public:
  IterArg(GlobalMsgIter& iter) : iter_(&iter) {}
  IterArg(GlobalMsgIter&& iter) : IterArg(iter) {}
  GlobalMsgIter& operator*() const { return *iter_; }
  GlobalMsgIter* operator->() const { return iter_; }

 private:
  GlobalMsgIter* iter_;
};

/// `topology.global_msg_iter(grp, root)`; throws TopologyError if that is null or is made for
/// another rank or root.
Ref<GlobalMsgIter> tree_of(MachineTopology& topology, const Ref<MessageGrp>& grp, int root);

Pattern broadcast_along(IterArg tree);
/// Only the root's output is written; every other rank's buffers stay as they were.
Pattern reduce_along(IterArg tree);
/// A reduce-scatter and then a gather. Both iterators must give each block the same owner.
Pattern reduce_along(IterArg allgather, IterArg scatter);
/// Backwards, then forwards, along a tree or an allgather.
Pattern allreduce_along(IterArg spread);

// In these, block `r` belongs to rank `r`.
Pattern scatter_along(IterArg scatter);
Pattern gather_along(IterArg scatter);
Pattern allgather_along(IterArg allgather);
Pattern reduce_scatter_along(IterArg allgather);

}  // namespace sc
