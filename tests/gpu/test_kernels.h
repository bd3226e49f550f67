// Kernels as users write them. Each function puts one on `stream`.
#pragma once

#include <cstdint>

#include <gpu/array_view.h>
#include <gpu/team_view.h>

namespace sc::test {

/// Adds 1 to `*round`, and then sets element `i` to `(i + *round) * factor`.
void produce(gpu::ArrayView<double> values, int* round, double factor, hipStream_t stream);
/// Adds to `*nwrong` the elements that are not what `produce` would make of that factor.
void consume(gpu::ArrayView<const double> values, const int* round, double factor, int* nwrong,
             hipStream_t stream);

void sum_in_kernel(gpu::TeamView team, gpu::ArrayView<double> values, hipStream_t stream);
/// In one kernel of two blocks, each on its own channel and half of `memory`: every collective on
/// `n` elements a rank, `nround` times. Each half has `2 * n * team.n()` elements.
void run_collectives_in_kernel(gpu::TeamView team, long* memory, int n, int nround, int* nwrong,
                               hipStream_t stream);
/// Each round, a rank puts into the next one's `inbox` and signals it, then gets the previous one's
/// `outbox`. All three are symmetric; there are two signals.
void pass_round_the_ring(gpu::TeamView team, gpu::ArrayView<long> inbox,
                         gpu::ArrayView<long> outbox, gpu::Signal* signals, int nround, int* nwrong,
                         hipStream_t stream);
/// Waits for a signal from `from`, and then puts to `target`.
void wait_then_put(gpu::TeamView team, gpu::Signal* signal, int from, gpu::Signal* target,
                   hipStream_t stream);

enum class Spread : std::uint8_t { thread, wave, block, grid };
/// Each thread adds 1 to its share of `visits`, in the row of its group of threads. There is a row
/// of `length` for each thread of the grid. Stores the wave's width.
void visit_shares(Spread spread, dim3 grid, dim3 block, int* visits, int length, int* wave_width,
                  hipStream_t stream);
/// Zeroes `to`, fills its elements 1 and 2 with 7, copies `from` to its end, and dumps one element.
void edit_view(gpu::ArrayView<int> to, gpu::ArrayView<const int> from, hipStream_t stream);

}  // namespace sc::test
