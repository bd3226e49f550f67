#include <util/group/mpi_reference.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace sc::test {
namespace {

using enum Collective;
using Values = std::vector<double>;

std::vector<Case> all_cases(int nproc) {
  std::vector<Case> cases;
  const auto add_every_collective = [&](Count n, int root, bool rooted_only, bool in_place) {
    for (int i = 1; i < ncollective; ++i) {
      const auto collective = static_cast<Collective>(i);
      const CollectiveTraits& shape = traits(collective);
      if (rooted_only && !shape.rooted) continue;
      const Case call{collective, shape.combines ? Operation::sum : Operation::none,
                      shape.per_rank && n > 1000 ? n / nproc : n, shape.rooted ? root : 0};
      for (const bool uneven : {false, true}) {
        if (uneven && !shape.per_rank) continue;
        cases.push_back(call);
        cases.back().uneven = uneven;
        cases.back().in_place = in_place != uneven;
      }
    }
  };
  for (int root = 0; root < nproc; ++root) add_every_collective(11, root, root > 0, root % 2 == 1);
  add_every_collective(0, nproc - 1, false, false);
  add_every_collective(std::max(nproc - 1, 1), nproc / 2, false, true);
  add_every_collective(4501, nproc - 1, false, nproc % 2 == 0);
  for (const Collective collective : {allreduce, reduce, scan, exclusive_scan, reduce_scatter}) {
    cases.push_back({collective, Operation::user, 13, collective == reduce ? nproc / 2 : 0});
  }
  cases.push_back({allreduce, Operation::user, 4501});
  for (const Operation operation : {Operation::min, Operation::max}) {
    cases.push_back({allreduce, operation, 13});
    cases.push_back({.collective = allreduce, .operation = operation, .n = 26, .located = true});
  }
  for (int rank = 0; rank < nproc; ++rank) {
    for (const Operation operation : {Operation::sum, Operation::min, Operation::max}) {
      cases.push_back({.collective = allreduce, .operation = operation, .n = 19, .nan_rank = rank});
    }
  }
  return cases;
}

std::vector<int> offsets_of(const std::vector<int>& counts) {
  std::vector<int> offsets(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
  return offsets;
}

void compose_all(void* firsts, void* seconds, int* n, MPI_Datatype*) {
  const auto* const a = static_cast<double*>(firsts);
  auto* const b = static_cast<double*>(seconds);
  std::transform(a, a + *n, b, b, compose);
}

Values locate(const Values& in, MPI_Op op, MPI_Comm comm) {
  struct Pair {
    double value;
    int location;
  };
  std::vector<Pair> pairs(in.size() / 2);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {in[2 * i], static_cast<int>(in[2 * i + 1])};
  }
  MPI_Allreduce(MPI_IN_PLACE, pairs.data(), static_cast<int>(pairs.size()), MPI_DOUBLE_INT, op,
                comm);
  Values out;
  for (const Pair& pair : pairs) out.insert(out.end(), {pair.value, 1.0 * pair.location});
  return out;
}

Values by_mpi(const Case& call, const Values& input, MPI_Op op, MPI_Comm comm, int me, int nproc) {
  if (call.located) return locate(input, op == MPI_MIN ? MPI_MINLOC : MPI_MAXLOC, comm);
  const auto n = static_cast<int>(call.n);
  const std::vector<int> sent = call.counts(0, me, nproc);
  const std::vector<int> got = call.counts(1, me, nproc);
  const std::vector<int> sent_at = offsets_of(sent);
  const std::vector<int> got_at = offsets_of(got);
  // Some MPIs refuse null buffers, or two that are equal, even for no elements.
  Values source = input;
  source.push_back(0);
  Values result(std::max(call.n, call.nresult(me, nproc)) + 1);
  const double* const in = source.data();
  double* const out = result.data();
  MPI_Datatype type = MPI_DOUBLE;
  switch (call.collective) {
    case barrier: break;
    case broadcast:
      result = source;
      MPI_Bcast(result.data(), n, type, call.root, comm);
      break;
    case reduce: MPI_Reduce(in, out, n, type, op, call.root, comm); break;
    case allreduce: MPI_Allreduce(in, out, n, type, op, comm); break;
    case scan: MPI_Scan(in, out, n, type, op, comm); break;
    case exclusive_scan: MPI_Exscan(in, out, n, type, op, comm); break;
    case gather:
      MPI_Gatherv(in, got[me], type, out, got.data(), got_at.data(), type, call.root, comm);
      break;
    case scatter:
      MPI_Scatterv(in, sent.data(), sent_at.data(), type, out, sent[me], type, call.root, comm);
      break;
    case allgather:
      MPI_Allgatherv(in, got[me], type, out, got.data(), got_at.data(), type, comm);
      break;
    case reduce_scatter: MPI_Reduce_scatter(in, out, sent.data(), type, op, comm); break;
    case alltoall:
      MPI_Alltoallv(in, sent.data(), sent_at.data(), type, out, got.data(), got_at.data(), type,
                    comm);
  }
  result.resize(call.nresult(me, nproc));
  return result;
}

Count held(const Case& call, int side, int me, int nproc) {
  const CollectiveTraits& shape = traits(call.collective);
  const Holds holds = side == 0 ? shape.input : shape.output;
  if (holds == Holds::all_at_root && me != call.root && call.collective != broadcast) return 0;
  if (!shape.per_rank) return call.n;
  const std::vector<int> counts = call.counts(side, me, nproc);
  return holds == Holds::own_part ? counts[me] : std::reduce(counts.begin(), counts.end());
}

}  // namespace

double compose(double first, double second) {
  constexpr std::uint64_t modulus = 1 << 20;
  const auto a = static_cast<std::uint64_t>(first);
  const auto b = static_cast<std::uint64_t>(second);
  const std::uint64_t slope = b / modulus | 1;
  return static_cast<double>((a / modulus | 1) * slope % modulus * modulus +
                             (a * slope + b) % modulus);
}

std::vector<int> Case::counts(int side, int me, int nproc) const {
  std::vector<int> counts(nproc, static_cast<int>(n));
  for (int rank = 0; uneven && rank < nproc; ++rank) {
    const auto [from, to] = side == 0 ? std::pair(me, rank) : std::pair(rank, me);
    // In place, two ranks must send each other equally much.
    const int key = collective != alltoall ? rank + root : in_place ? from + to : 2 * from + to;
    counts[rank] = static_cast<int>(n * ((key + 1) % 4) / 2);
  }
  return counts;
}

Count Case::ninput(int me, int nproc) const { return held(*this, 0, me, nproc); }
Count Case::nresult(int me, int nproc) const {
  return collective == exclusive_scan && me == 0 ? 0 : held(*this, 1, me, nproc);
}

Values Case::input(int me, int nproc) const {
  std::mt19937_64 random(((n * ncollective + static_cast<int>(collective)) * 16 + root) * 16 + me);
  Values values(ninput(me, nproc));
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (located || operation == Operation::user) {
      values[i] = static_cast<double>(random() >> (!located ? 24 : i % 2 == 0 ? 62 : 50));
    } else if (me == nan_rank && i % 2 == 0) {
      values[i] = -std::nan("7");
    } else {
      const double mantissa = std::uniform_real_distribution(-1.0, 1.0)(random);
      values[i] = mantissa * std::pow(10.0, std::uniform_int_distribution(-15, 15)(random));
    }
  }
  return values;
}

std::string Case::describe() const {
  return traits(collective).name + std::string(uneven ? "v" : "") + " of " + std::to_string(n) +
         ", operation " + std::to_string(static_cast<int>(operation)) + ", root " +
         std::to_string(root) + (in_place ? ", in place" : "") + (located ? ", located" : "") +
         (nan_rank >= 0 ? ", NaN on rank " + std::to_string(nan_rank) : "");
}

// A sum of p terms, in any order, is within g S of the exact one, where S is the sum of their
// magnitudes, g = (p - 1) u / (1 - (p - 1) u) and u = 2^-53. So two sums differ by at most 2 g S,
// and 2 p u times the computed S is more than that.
std::vector<Answer> ask_mpi(MPI_Comm comm) {
  int me = 0;
  int nproc = 0;
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &nproc);
  MPI_Op composition = MPI_OP_NULL;
  MPI_Op_create(compose_all, /*commute=*/0, &composition);
  std::vector<Answer> answers;
  for (const Case& call : all_cases(nproc)) {
    MPI_Op op = call.operation == Operation::user  ? composition
                : call.operation == Operation::min ? MPI_MIN
                : call.operation == Operation::max ? MPI_MAX
                                                   : MPI_SUM;
    Answer& answer = answers.emplace_back(Answer{call, call.input(me, nproc), {}, {}});
    answer.result = by_mpi(call, answer.input, op, comm, me, nproc);
    answer.tolerance.resize(answer.result.size());
    if (call.operation != Operation::sum && call.nan_rank < 0) continue;
    const double share =
        call.operation == Operation::sum ? nproc * std::numeric_limits<double>::epsilon() : 0;
    Values magnitudes = answer.input;
    for (double& value : magnitudes) value = share * std::abs(value);
    answer.tolerance = by_mpi(call, magnitudes, MPI_SUM, comm, me, nproc);
  }
  MPI_Op_free(&composition);
  return answers;
}

std::vector<std::vector<Answer>> gather_answers(const std::vector<Answer>& own, MPI_Comm comm) {
  int me = 0;
  int nproc = 0;
  MPI_Comm_rank(comm, &me);
  MPI_Comm_size(comm, &nproc);
  Values flat;
  for (const Answer& answer : own) {
    flat.insert(flat.end(), answer.result.begin(), answer.result.end());
    flat.insert(flat.end(), answer.tolerance.begin(), answer.tolerance.end());
  }
  const auto nown = static_cast<int>(flat.size());
  std::vector<int> counts(nproc);
  MPI_Gather(&nown, 1, MPI_INT, counts.data(), 1, MPI_INT, 0, comm);
  Values all(std::reduce(counts.begin(), counts.end()));
  MPI_Gatherv(flat.data(), nown, MPI_DOUBLE, all.data(), counts.data(), offsets_of(counts).data(),
              MPI_DOUBLE, 0, comm);
  std::vector<std::vector<Answer>> answers(me == 0 ? nproc : 0);
  auto next = all.begin();
  for (int rank = 0; rank < std::ssize(answers); ++rank) {
    for (const Answer& answer : own) {
      const Count n = answer.call.nresult(rank, nproc);
      answers[rank].push_back({answer.call,
                               answer.call.input(rank, nproc),
                               {next, next + n},
                               {next + n, next + 2 * n}});
      next += 2 * n;
    }
  }
  return answers;
}

}  // namespace sc::test
