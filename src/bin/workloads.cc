#include <bin/workloads.h>

namespace sc::command {
namespace {

Source rank_input(int rank, int part = 0) { return {part, rank + 1.0, rank + 1.0}; }

Source sum_of_first(int nrank, int part = 0) {
  const double factor = nrank * (nrank + 1.0) / 2;
  return {part, factor, factor};
}

int next_rank(int rank, int nproc) { return (rank + 1) % nproc; }

void allreduce(MPI_Comm comm, const Arguments& a, MPI_Op op) {
  MPI_Allreduce(MPI_IN_PLACE, a.out, a.n, MPI_DOUBLE, op, comm);
}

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
     [](At p) { return rank_input(p.me == next_rank(p.root, p.nproc) ? p.root : p.me); }},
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
};

}  // namespace

std::span<const Workload> workloads() { return all; }

}  // namespace sc::command
