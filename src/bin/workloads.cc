#include <bin/workloads.h>

#include <algorithm>
#include <cstdint>

namespace sc::command {
namespace {

Source rank_input(int rank, int part = 0) { return {part, rank + 1.0, rank + 1.0}; }

Source sum_of_first(int nrank, int part = 0) {
  const double factor = nrank * (nrank + 1.0) / 2;
  return {part, factor, factor};
}

Source halved_for(int owner, int nproc, Source source) {
  source.is_half = owner == nproc - 1;
  return source;
}

int next_rank(int rank, int nproc) { return (rank + 1) % nproc; }

void allreduce(MPI_Comm comm, const Arguments& a, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, a.out, a.n, MPI_DOUBLE, op, comm);
}

sc::Parts parts(const Arguments& a) { return {a.uneven->counts, a.uneven->offsets}; }

using Grp = MessageGrp&;
using Args = const Arguments&;
using At = const Position&;

const Workload all[] = {
    {"sum", Collective::allreduce, [](Grp g, Args a) { g.sum(a.out, a.n); },
     [](MPI_Comm c, int, int, Args a) { allreduce(c, a, MPI_SUM); },
     [](At p) { return sum_of_first(p.nproc); }},
    {"min", Collective::allreduce, [](Grp g, Args a) { g.min(a.out, a.n); },
     [](MPI_Comm c, int, int, Args a) { allreduce(c, a, MPI_MIN); },
     [](At p) { return Source{0, 1, 1.0 * p.nproc}; }},
    {"max", Collective::allreduce, [](Grp g, Args a) { g.max(a.out, a.n); },
     [](MPI_Comm c, int, int, Args a) { allreduce(c, a, MPI_MAX); },
     [](At p) { return Source{0, 1.0 * p.nproc, 1}; }},
    {"reduce", Collective::reduce, [](Grp g, Args a) { g.sum(a.out, a.n, nullptr, a.root); },
     [](MPI_Comm c, int me, int, Args a) {
       MPI_Reduce(me == a.root ? MPI_IN_PLACE : a.in, me == a.root ? a.out : nullptr, a.n,
                  MPI_DOUBLE, MPI_SUM, a.root, c);
     },
     [](At p) { return p.me == p.root ? sum_of_first(p.nproc) : rank_input(p.me); }},
    {"bcast", Collective::broadcast, [](Grp g, Args a) { g.bcast(a.out, a.n, a.root); },
     [](MPI_Comm c, int, int, Args a) { MPI_Bcast(a.out, a.n, MPI_DOUBLE, a.root, c); },
     [](At p) { return rank_input(p.root); }},
    {"sync", Collective::barrier, [](Grp g, Args) { g.sync(); },
     [](MPI_Comm c, int, int, Args) { MPI_Barrier(c); }, [](At p) { return rank_input(p.me); }},
    {"send", Collective::broadcast,
     [](Grp g, Args a) {
       const int target = next_rank(a.root, g.n());
       if (g.me() == a.root) g.send(target, a.out, a.n);
       if (g.me() == target) g.recv(a.root, a.out, a.n);
     },
     [](MPI_Comm c, int me, int nproc, Args a) {
       const int target = next_rank(a.root, nproc);
       if (target == a.root) return;  // MPI_Send to oneself may wait for ever.
       if (me == a.root) MPI_Send(a.out, a.n, MPI_DOUBLE, target, 0, c);
       if (me == target) MPI_Recv(a.out, a.n, MPI_DOUBLE, a.root, 0, c, MPI_STATUS_IGNORE);
     },
     [](At p) { return rank_input(p.me == next_rank(p.root, p.nproc) ? p.root : p.me); }, false},
    {"nb_sendt", Collective::alltoall,
     [](Grp g, Args a) {
       std::vector<MessageHandle> handles(2 * std::size_t(g.n()));
       for (int i = 0; i < g.n(); ++i)
         g.nb_recvt(i, 0, a.out + std::size_t(i) * a.n, a.n, handles[i]);
       for (int i = 0; i < g.n(); ++i)
         g.nb_sendt(i, 0, a.in + std::size_t(i) * a.n, a.n, handles[g.n() + i]);
       for (const MessageHandle& handle : handles) handle.wait();
     },
     [](MPI_Comm c, int, int nproc, Args a) {
       std::vector<MPI_Request> requests(2 * std::size_t(nproc));
       for (int i = 0; i < nproc; ++i)
         MPI_Irecv(a.out + std::size_t(i) * a.n, a.n, MPI_DOUBLE, i, 0, c, &requests[i]);
       for (int i = 0; i < nproc; ++i)
         MPI_Isend(a.in + std::size_t(i) * a.n, a.n, MPI_DOUBLE, i, 0, c, &requests[nproc + i]);
       MPI_Waitall(2 * nproc, requests.data(), MPI_STATUSES_IGNORE);
     },
     [](At p) { return rank_input(p.part, p.me); }, false},
    {"async_sum", Collective::allreduce, [](Grp g, Args a) { g.async().sum(a.out, a.n).wait(); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Request request = MPI_REQUEST_NULL;
       MPI_Iallreduce(MPI_IN_PLACE, a.out, a.n, MPI_DOUBLE, MPI_SUM, c, &request);
       MPI_Wait(&request, MPI_STATUS_IGNORE);
     },
     [](At p) { return sum_of_first(p.nproc); }},
    {"split", Collective::barrier, [](Grp g, Args) { g.split(0, -g.me())->sync(); },
     [](MPI_Comm c, int me, int, Args) {
       MPI_Comm derived = MPI_COMM_NULL;
       MPI_Comm_split(c, 0, -me, &derived);
       MPI_Barrier(derived);
       MPI_Comm_free(&derived);
     },
     [](At p) { return rank_input(p.me); }},
    {"exclusive_scan", Collective::exclusive_scan,
     [](Grp g, Args a) { g.exclusive_scan(a.out, a.n, GrpSumReduce<double>()); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Exscan(MPI_IN_PLACE, a.out, a.n, MPI_DOUBLE, MPI_SUM, c);
     },
     [](At p) { return sum_of_first(std::max(p.me, 1)); }},
    {"scan", Collective::scan,
     [](Grp g, Args a) {
       GrpSumReduce<double> sum;
       g.scan(a.out, a.n, sum);
     },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Scan(MPI_IN_PLACE, a.out, a.n, MPI_DOUBLE, MPI_SUM, c);
     },
     [](At p) { return sum_of_first(p.me + 1); }},
    {"gather", Collective::gather, [](Grp g, Args a) { g.gather(a.in, a.n, a.out, a.root); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Gather(a.in, a.n, MPI_DOUBLE, a.out, a.n, MPI_DOUBLE, a.root, c);
     },
     [](At p) { return rank_input(p.part); }},
    {"scatter", Collective::scatter, [](Grp g, Args a) { g.scatter(a.in, a.n, a.out, a.root); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Scatter(a.in, a.n, MPI_DOUBLE, a.out, a.n, MPI_DOUBLE, a.root, c);
     },
     [](At p) { return rank_input(p.root, p.me); }},
    {"allgather", Collective::allgather, [](Grp g, Args a) { g.allgather(a.in, a.n, a.out); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Allgather(a.in, a.n, MPI_DOUBLE, a.out, a.n, MPI_DOUBLE, c);
     },
     [](At p) { return rank_input(p.part); }},
    {"alltoall", Collective::alltoall, [](Grp g, Args a) { g.alltoall(a.in, a.n, a.out); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Alltoall(a.in, a.n, MPI_DOUBLE, a.out, a.n, MPI_DOUBLE, c);
     },
     [](At p) { return rank_input(p.part, p.me); }},
    {"sum_scatter", Collective::reduce_scatter,
     [](Grp g, Args a) { g.sum_scatter(a.in, a.n, a.out); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Reduce_scatter_block(a.in, a.out, a.n, MPI_DOUBLE, MPI_SUM, c);
     },
     [](At p) { return sum_of_first(p.nproc, p.me); }},
    {"gatherv", Collective::gather,
     [](Grp g, Args a) { g.gatherv(a.in, a.uneven->own[0], a.out, parts(a), a.root); },
     [](MPI_Comm c, int, int, Args a) {
       const UnevenCounts& u = *a.uneven;
       MPI_Gatherv(a.in, u.own[0], MPI_DOUBLE, a.out, u.counts.data(), u.offsets.data(), MPI_DOUBLE,
                   a.root, c);
     },
     [](At p) { return halved_for(p.part, p.nproc, rank_input(p.part)); }},
    {"scatterv", Collective::scatter,
     [](Grp g, Args a) { g.scatterv(a.in, parts(a), a.out, a.uneven->own[0], a.root); },
     [](MPI_Comm c, int, int, Args a) {
       const UnevenCounts& u = *a.uneven;
       MPI_Scatterv(a.in, u.counts.data(), u.offsets.data(), MPI_DOUBLE, a.out, u.own[0],
                    MPI_DOUBLE, a.root, c);
     },
     [](At p) { return halved_for(p.me, p.nproc, rank_input(p.root, p.me)); }},
    {"allgatherv", Collective::allgather,
     [](Grp g, Args a) { g.allgatherv(a.in, a.out, parts(a)); },
     [](MPI_Comm c, int, int, Args a) {
       const UnevenCounts& u = *a.uneven;
       MPI_Allgatherv(a.in, u.own[0], MPI_DOUBLE, a.out, u.counts.data(), u.offsets.data(),
                      MPI_DOUBLE, c);
     },
     [](At p) { return halved_for(p.part, p.nproc, rank_input(p.part)); }},
    {"alltoallv", Collective::alltoall,
     [](Grp g, Args a) { g.alltoallv(a.in, parts(a), a.out, {a.uneven->own, a.uneven->offsets}); },
     [](MPI_Comm c, int, int, Args a) {
       const UnevenCounts& u = *a.uneven;
       MPI_Alltoallv(a.in, u.counts.data(), u.offsets.data(), MPI_DOUBLE, a.out, u.own.data(),
                     u.offsets.data(), MPI_DOUBLE, c);
     },
     [](At p) { return halved_for(p.me, p.nproc, rank_input(p.part, p.me)); }},
    {"sum_scatterv", Collective::reduce_scatter,
     [](Grp g, Args a) { g.sum_scatterv(a.in, a.uneven->counts, a.out); },
     [](MPI_Comm c, int, int, Args a) {
       MPI_Reduce_scatter(a.in, a.out, a.uneven->counts.data(), MPI_DOUBLE, MPI_SUM, c);
     },
     [](At p) { return halved_for(p.me, p.nproc, sum_of_first(p.nproc, p.me)); }},
};

}  // namespace

UnevenCounts::UnevenCounts(int n, int me, int nproc) : counts(nproc, n), offsets(nproc) {
  counts.back() = half(n);
  for (int rank = 0; rank < nproc; ++rank) {
    // A size whose offsets MPI cannot count is refused before they are used.
    offsets[rank] = static_cast<int>(std::int64_t{rank} * n);
  }
  own.assign(nproc, counts[me]);
}

std::span<const Workload> workloads() { return all; }

}  // namespace sc::command
