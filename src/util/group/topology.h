// Topologies say who sends which blocks to whom. They never communicate.
#pragma once

#include <cstddef>
#include <string>
#include <typeinfo>
#include <vector>

#include <util/class/class.h>
#include <util/group/call.h>
#include <util/group/component.h>
#include <util/group/pattern.h>
#include <util/keyval/keyval.h>

namespace sc {

class MessageGrp;

/// One rank's view of how data spreads: a broadcast, a scatter or an allgather. Walked backwards
/// it is a reduce, a gather or a reduce-scatter.
///
/// A tree sets `n_` and supplies the four `fwd…` members. A pattern that moves blocks, or makes
/// several transfers in a step, derives from BlockMsgIter.
class GlobalMsgIter : public DescribedClass {
 public:
  struct Transfer {
    int peer;
    BlockSet blocks;
  };
  struct Transfers {
    std::vector<Transfer> sends;
    std::vector<Transfer> recvs;
  };

  GlobalMsgIter(int nproc, int me, int root = 0) : me_(me), nproc_(nproc), root_(root) {}

  void forwards() {
    fwd_ = 1;
    i_ = 0;
  }
  void backwards() {
    fwd_ = 0;
    i_ = n_ - 1;
  }
  void next() { i_ += fwd_ ? 1 : -1; }
  int done() const { return i_ < 0 || i_ >= n_; }
  /// The number of steps.
  int n() const { return n_; }

  int send() { return fwd_ ? fwdsend() : fwdrecv(); }
  int sendto() { return fwd_ ? fwdsendto() : fwdrecvfrom(); }
  int recv() { return fwd_ ? fwdrecv() : fwdsend(); }
  int recvfrom() { return fwd_ ? fwdrecvfrom() : fwdsendto(); }
  /// Everything that this rank does in the current step, in the current direction.
  Transfers transfers();

  int step() const { return i_; }
  int me() const { return me_; }
  int nproc() const { return nproc_; }
  int root() const { return root_; }
  int nblock() const { return nblock_; }
  int width() const { return width_; }
  /// The Pattern::name of its walks.
  virtual std::string algorithm() const { return class_name(); }

 protected:
  /// Whether this rank sends in forward step `i_`, and to whom.
  virtual int fwdsend() = 0;
  virtual int fwdsendto() = 0;
  /// Whether this rank receives in forward step `i_`, and from whom.
  virtual int fwdrecv() = 0;
  virtual int fwdrecvfrom() = 0;
  /// The transfers of forward step `i_`. By default, all the data as the four members above say.
  virtual Transfers fwdtransfers();

  int me_;
  int nproc_;
  int root_;
  int i_ = 0;
  int n_ = 0;
  int fwd_ = 1;
  /// As Pattern::nblock and Pattern::width.
  int nblock_ = 1;
  int width_ = 1;
};

/// An iterator that supplies `fwdtransfers` alone. The SC Toolkit's calls see the first send and
/// the first receive of each step.
class BlockMsgIter : public GlobalMsgIter {
 public:
  using GlobalMsgIter::GlobalMsgIter;

 protected:
  Transfers fwdtransfers() override = 0;

 private:
  int fwdsend() final;
  int fwdsendto() final;
  int fwdrecv() final;
  int fwdrecvfrom() final;
};

/// All that a pattern may depend on, beside the group's size, rank and placement.
struct PatternRequest {
  /// Never `barrier`: a barrier is the allreduce of no data.
  Collective collective = Collective::allreduce;
  int root = 0;
  /// The size class: the bytes of the vector, or of one rank's part, rounded up to a power of two.
  std::size_t nbyte = 1;
};

/// `global_msg_iter` and `pattern` must be pure functions of their arguments. They are given a
/// stand-in group for any rank, which answers `me`, `n`, `node` and `nnode` and throws if asked to
/// communicate.
class MachineTopology : public DescribedClass {
 public:
  MachineTopology() = default;
  explicit MachineTopology(const Ref<KeyVal>& keyval);

  /// The broadcast tree from `target`.
  virtual Ref<GlobalMsgIter> global_msg_iter(const Ref<MessageGrp>& grp, int target) = 0;

  /// The steps of `grp->me()`. By default broadcasts, reductions and allgather follow the tree,
  /// and gather, scatter, the scans and alltoall go direct. <util/group/walks.h> has the parts to
  /// build others from.
  virtual Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request);

  /// Components that a group with this topology opens, beside those that its input lists.
  virtual std::vector<Ref<CollectiveComponent>> components() const { return {}; }

  /// False if it describes particular ranks. A subgroup of those then gets an AutoTopology.
  virtual bool fits_any_group() const { return true; }

  /// The class, and the keywords that shape its patterns. All ranks of a group must have the same.
  virtual std::string description() const { return class_name(); }

  /// False only for the built-in classes themselves and compositions of them, whose patterns the
  /// test suite proves.
  bool needs_proof() const { return proved_type_ == nullptr || typeid(*this) != *proved_type_; }

 private:
  friend class AutoTopology;
  friend class CirculantTopology;
  friend class GraphTopology;
  friend class HierarchicalTopology;
  friend class HypercubeTopology;
  friend class RankOrderTopology;
  friend class RingTopology;
  explicit MachineTopology(const std::type_info& proved_type) : proved_type_(&proved_type) {}

  const std::type_info* proved_type_ = nullptr;
};

}  // namespace sc
