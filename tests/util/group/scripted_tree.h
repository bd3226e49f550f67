// An iterator that does as it is told, right or wrong.
#pragma once

#include <array>
#include <utility>
#include <vector>

#include <util/group/topology.h>

namespace sc::test {

/// A tree given as each rank's script: in each step, whom it sends to and receives from.
inline constexpr int nobody = -99;
using Script = std::vector<std::array<int, 2>>;
constexpr std::array<int, 2> send_to(int rank) { return {rank, nobody}; }
constexpr std::array<int, 2> recv_from(int rank) { return {nobody, rank}; }

class ScriptedGMI : public GlobalMsgIter {
 public:
  ScriptedGMI(int nproc, int me, int root, Script script)
      : GlobalMsgIter(nproc, me, root), script_(std::move(script)) {
    n_ = static_cast<int>(script_.size());
  }
  void claim_steps(int n) { n_ = n; }

 private:
  int fwdsendto() override { return script_[i_][0]; }
  int fwdrecvfrom() override { return script_[i_][1]; }
  int fwdsend() override { return fwdsendto() != nobody; }
  int fwdrecv() override { return fwdrecvfrom() != nobody; }
  Script script_;
};

}  // namespace sc::test
