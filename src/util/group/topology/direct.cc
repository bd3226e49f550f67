#include <util/group/direct.h>

#include <algorithm>

namespace sc {
namespace {

ClassDesc DirectGMI_cd(typeid(DirectGMI), "DirectGMI", 1, "public BlockMsgIter",
                       ClassDoc{"A broadcast from the root to each rank.", {}});
ClassDesc DirectScatterGMI_cd(typeid(DirectScatterGMI), "DirectScatterGMI", 1, "public DirectGMI",
                              ClassDoc{"A scatter from the root to each rank.", {}});
ClassDesc AllPairsGMI_cd(typeid(AllPairsGMI), "AllPairsGMI", 1, "public BlockMsgIter",
                         ClassDoc{"An allgather from each rank to each rank.", {}});

int nwave(int nproc) { return (nproc - 1 + direct_wave - 1) / direct_wave; }
int wave_width(int nproc) { return std::clamp(nproc - 1, 1, direct_wave); }

/// Calls `visit` with each distance round the ring of ranks that the wave serves.
template <class Visit>
void for_each_distance(int nproc, int wave, Visit visit) {
  const int end = std::min(nproc, 1 + (wave + 1) * direct_wave);
  for (int distance = 1 + wave * direct_wave; distance < end; ++distance) visit(distance);
}

}  // namespace

DirectGMI::DirectGMI(int nproc, int me, int root) : BlockMsgIter(nproc, me, root) {
  n_ = nwave(nproc);
  width_ = wave_width(nproc);
}

BlockSet DirectGMI::share(int) const { return {}; }

GlobalMsgIter::Transfers DirectGMI::fwdtransfers() {
  Transfers transfers;
  if (me_ == root_) {
    for_each_distance(nproc_, i_, [&](int distance) {
      const int rank = (root_ + distance) % nproc_;
      transfers.sends.push_back({rank, share(rank)});
    });
  } else if (((me_ - root_ + nproc_) % nproc_ - 1) / direct_wave == i_) {
    transfers.recvs.push_back({root_, share(me_)});
  }
  return transfers;
}

DirectScatterGMI::DirectScatterGMI(int nproc, int me, int root) : DirectGMI(nproc, me, root) {
  nblock_ = nproc;
}

BlockSet DirectScatterGMI::share(int rank) const { return {rank}; }

AllPairsGMI::AllPairsGMI(int nproc, int me) : BlockMsgIter(nproc, me) {
  n_ = nwave(nproc);
  nblock_ = nproc;
  width_ = wave_width(nproc);
}

GlobalMsgIter::Transfers AllPairsGMI::fwdtransfers() {
  Transfers transfers;
  for_each_distance(nproc_, i_, [&](int distance) {
    const int sender = (me_ - distance + nproc_) % nproc_;
    transfers.sends.push_back({(me_ + distance) % nproc_, {me_}});
    transfers.recvs.push_back({sender, {sender}});
  });
  return transfers;
}

}  // namespace sc
