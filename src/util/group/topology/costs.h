// The thresholds by which the built-in topologies choose. The reasons that they give quote them.
#pragma once

#include <bit>
#include <cstddef>

#include <util/group/topology.h>

namespace sc::detail {

/// Above this, moving half the data twice beats moving all of it log2 p times.
inline constexpr std::size_t longest_short_vector = 32 << 10;
/// Beyond this many ranks, log2 p flags cost less than p - 1.
inline constexpr int most_ranks_for_one_step = 8;
/// A ring's extra steps pay once each of them carries this much.
inline constexpr std::size_t least_bytes_a_ring_step = 64 << 10;
/// What the host's executor moves in a step, shared among the blocks of a pattern's width.
inline constexpr std::size_t bytes_a_step = 256 << 10;
/// With more, a block's share of a step is less than a cache line.
inline constexpr int most_blocks_a_step = 4096;

constexpr int ceil_log2(int n) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(n - 1)));
}

/// Whether one rank may as well fold the whole vectors of all its peers.
constexpr bool all_vectors_are_short(const PatternRequest& request, int nproc) {
  return request.nbyte <= longest_short_vector &&
         request.nbyte * (nproc - 1) <= longest_short_vector;
}

struct Verdict {
  bool yes;
  const char* why;
};

/// Whether a reduce or an allreduce should cut its vector into a block for each rank.
constexpr Verdict cutting_pays(const PatternRequest& request, int nproc) {
  if (request.nbyte <= longest_short_vector) return {false, "at most 32 KiB"};
  if (nproc > most_blocks_a_step) return {false, "more than 4096 ranks"};
  // The root's half would only go there and back.
  if (request.collective == Collective::reduce && nproc <= 2) return {false, "at most two ranks"};
  return {true, "more than 32 KiB"};
}

}  // namespace sc::detail
