// Iterators in which data goes straight from its owner to each rank that needs it.
#pragma once

#include <util/group/topology.h>

namespace sc {

/// How many peers a direct pattern serves in one step; more take several waves.
inline constexpr int direct_wave = 64;

/// The root sends everything to every rank. Within a node the data is staged once for all.
class DirectGMI : public BlockMsgIter {
 public:
  DirectGMI(int nproc, int me, int root = 0);
  std::string algorithm() const override { return "direct"; }

 protected:
  Transfers fwdtransfers() override;
  /// The blocks that `rank` gets.
  virtual BlockSet share(int rank) const;
};

/// The root sends block `r` to rank `r`.
class DirectScatterGMI : public DirectGMI {
 public:
  DirectScatterGMI(int nproc, int me, int root = 0);

 protected:
  BlockSet share(int rank) const override;
};

/// Every rank sends its block to every other. Backwards, each owner folds its block in rank order,
/// for up to `direct_wave + 1` ranks.
class AllPairsGMI : public BlockMsgIter {
 public:
  AllPairsGMI(int nproc, int me);
  std::string algorithm() const override { return "all pairs"; }

 protected:
  Transfers fwdtransfers() override;
};

}  // namespace sc
