// Patterns in which ranks swap data, and which therefore are no walk of a spreading iterator.
#pragma once

#include <util/group/pattern.h>

namespace sc {

/// Everyone sends to everyone and folds in rank order: one step, (p - 1) n received.
/// For at most `max_peers_per_step + 1` ranks.
Pattern one_shot_allreduce(int nproc, int me);

/// Recursive doubling: log2 p steps of n each, and two more if p is no power of two.
Pattern doubling_allreduce(int nproc, int me);

/// Recursive doubling over ranges of ranks that need not halve evenly: ceil(log2 p) steps of n
/// each, in rank order. Where one half has a rank more, a rank of the other sends twice in that
/// step.
Pattern bisection_allreduce(int nproc, int me);

/// An inclusive scan in rank order: ceil(log2 p) steps of n each.
Pattern doubling_scan(int nproc, int me);

/// An exclusive scan in rank order: a shift by one rank, and then the inclusive scan of the rest.
/// 1 + ceil(log2 (p - 1)) steps of n each.
Pattern doubling_exclusive_scan(int nproc, int me);

/// Each pair swaps its blocks in one step, so that it also works in place.
Pattern pairwise_alltoall(int nproc, int me);

}  // namespace sc
