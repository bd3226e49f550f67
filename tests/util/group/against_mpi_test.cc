// Groups x topologies x components, against MPI's own collectives. It runs on 9 ranks, which split
// into communicators of every size.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <sstream>

#include <util/group/group_checks.h>
#include <util/group/messmpi.h>
#include <util/group/messthread.h>
#include <util/group/mpi_reference.h>

namespace sc::test {
namespace {

using enum Collective;
using Values = std::vector<double>;

/// Makes a call that has a part for each rank.
void exchange_parts(MessageGrp& grp, const Case& call, const double* in, double* out) {
  const std::vector<int> sent = call.counts(0, grp.me(), grp.n());
  const std::vector<int> got = call.counts(1, grp.me(), grp.n());
  const Count n = sent[grp.me()];
  const int root = call.root;
  const bool v = call.uneven;
  switch (call.collective) {
    case gather: return v ? grp.gatherv(in, n, out, got, root) : grp.gather(in, n, out, root);
    case scatter: return v ? grp.scatterv(in, sent, out, n, root) : grp.scatter(in, n, out, root);
    case allgather: return v ? grp.allgatherv(in, out, got) : grp.allgather(in, n, out);
    case alltoall: return v ? grp.alltoallv(in, sent, out, got) : grp.alltoall(in, n, out);
    default:
      if (call.operation == Operation::user) {
        return grp.reduce_scatter(in, n, out, non_commutative(compose));
      }
      return v ? grp.sum_scatterv(in, sent, out) : grp.sum_scatter(in, n, out);
  }
}

template <class Op>
void combine(MessageGrp& grp, const Case& call, double* data, Op op) {
  if (call.collective == scan) return grp.scan(data, call.n, op);
  if (call.collective == exclusive_scan) return grp.exclusive_scan(data, call.n, op);
  grp.reduce(data, call.n, op, nullptr, call.collective == reduce ? call.root : grp.AllRanks);
}

void locate(MessageGrp& grp, Operation operation, Values& data) {
  std::vector<Located<double>> pairs(data.size() / 2);
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    pairs[i] = {data[2 * i], static_cast<Count>(data[2 * i + 1])};
  }
  operation == Operation::min ? grp.min(pairs) : grp.max(pairs);
  data.clear();
  for (const auto& [value, at] : pairs) data.insert(data.end(), {value, static_cast<double>(at)});
}

/// An empty vector gives the call a null pointer.
Values result_of(MessageGrp& grp, const Case& call, Values in) {
  const CollectiveTraits& shape = traits(call.collective);
  Values out(call.nresult(grp.me(), grp.n()));
  if (shape.per_rank) {
    const bool has_whole = !shape.rooted || grp.me() == call.root;
    if (!call.in_place || !has_whole) return exchange_parts(grp, call, in.data(), out.data()), out;
    const std::vector<int> counts = call.counts(0, grp.me(), grp.n());
    const int own =
        call.collective == alltoall ? 0 : std::reduce(counts.begin(), counts.begin() + grp.me());
    if (shape.input == Holds::own_part) {
      std::ranges::copy(in, out.begin() + own);
      return exchange_parts(grp, call, out.data() + own, out.data()), out;
    }
    exchange_parts(grp, call, in.data(), in.data() + own);
    std::copy_n(in.begin() + own, out.size(), out.begin());
    return out;
  }
  if (call.operation == Operation::sum && !call.in_place) {
    out.resize(call.n);
    grp.collective(
        make_call(call.collective, call.operation, in.data(), call.n, out.data(), call.root));
    in = out;
  } else if (call.located) {
    locate(grp, call.operation, in);
  } else {
    switch (call.operation) {
      case Operation::none: grp.bcast(in, call.root); break;
      case Operation::min: grp.min(in); break;
      case Operation::max: grp.max(in); break;
      case Operation::sum: combine(grp, call, in.data(), GrpSumReduce<double>()); break;
      default: combine(grp, call, in.data(), non_commutative(compose));
    }
  }
  in.resize(call.nresult(grp.me(), grp.n()));
  return in;
}

void refuses_overlaps(MessageGrp& grp) {
  Values memory(2 * grp.n() + 1);
  double* const at = memory.data();
  const std::vector<int> twos(grp.n(), 2);
  fails<ProgrammingError>([&] { grp.allgather(at + 1, 2, at); }, {"overlap"});
  fails<ProgrammingError>([&] { grp.sum_scatter(at, 2, at + 1); }, {"overlap"});
  fails<ProgrammingError>([&] { grp.alltoall(at, 2, at + 1); }, {"overlap"});
  fails<ProgrammingError>([&] { grp.alltoallv(at, twos, at + 1, twos); }, {"overlap"});
}

/// The MPI library's collectives promise nothing about NaN, nor equal bits.
void compare(MessageGrp& grp, const std::vector<Answer>& answers, bool is_strict) {
  refuses_overlaps(grp);
  std::string bits;
  for (const auto& [call, input, expected, tolerance] : answers) {
    if (call.nan_rank >= 0 && !is_strict) continue;
    const Values found = result_of(grp, call, input);
    CPPUNIT_ASSERT_EQUAL(expected.size(), found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (std::isnan(tolerance[i]) ? std::isnan(found[i])
                                   : std::abs(found[i] - expected[i]) <= tolerance[i]) {
        continue;
      }
      std::ostringstream text;
      text.precision(17);
      text << call.describe() << ": element " << i << " on rank " << grp.me() << " is " << found[i]
           << ", but MPI's is " << expected[i] << " within " << tolerance[i];
      CPPUNIT_FAIL(text.str());
    }
    if (call.collective != allreduce) continue;
    bits.append(reinterpret_cast<const char*>(found.data()), found.size() * sizeof(double));
  }
  std::string bits_of_first = bits;
  grp.bcast(bits_of_first);
  CPPUNIT_ASSERT_MESSAGE("the ranks' bits differ", bits == bits_of_first || !is_strict);
  grp.sync();
}

std::vector<std::string> topologies_for(int nproc) {
  // A path, whose last rank also links back to the middle.
  std::string links =
      nproc > 3 ? "[" + std::to_string(nproc / 2 - 1) + " " + std::to_string(nproc - 1) + "]" : "";
  for (int rank = 1; rank < nproc; ++rank) {
    links += " [" + std::to_string(rank - 1) + " " + std::to_string(rank) + "]";
  }
  std::vector<std::string> topologies = {
      "<CirculantTopology>:()", "<RankOrderTopology>:()", "<HierarchicalTopology>:(group_size = 3)",
      "<GraphTopology>:(n = " + std::to_string(nproc) + " links = [" + links + "])"};
  for (const std::string& name : topology_names) topologies.push_back("<" + name + ">:()");
  return topologies;
}

/// Runs `body(options, is_strict)` for every topology and component. A failure ends the job, since
/// other ranks may be waiting in MPI.
void for_each_setting(const char* group, int nproc,
                      const std::function<void(GroupOptions, bool)>& body) {
  for (const std::string& topology : topologies_for(nproc)) {
    for (const std::string component :
         {"", "<SPACCComponent>:(priority = 40)", "<MPIComponent>:()"}) {
      std::string text = "topology" + topology;
      text += " components: [" + component + "]";
      try {
        const Ref<ParsedKeyVal> keyval = new ParsedKeyVal;
        keyval->parse_string(text, "test.in");
        body(GroupOptions(keyval), !component.starts_with("<MPI"));
      } catch (const std::exception& error) {
        std::cerr << group << " of " << nproc << " with " << text << ": " << error.what() << '\n';
        MPI_Abort(MPI_COMM_WORLD, 1);
      }
    }
  }
}

void compare_processes(MPI_Comm comm, int me, int nproc, const std::vector<Answer>& answers) {
  const auto compare_open = [&](MessageGrp& grp, const GroupOptions& options, bool is_strict) {
    CPPUNIT_ASSERT(grp.me() == me && grp.n() == nproc);
    CPPUNIT_ASSERT_EQUAL(1 + options.components.size(), grp.modules().size());
    compare(grp, answers, is_strict);
  };
  for (const bool shared_memory : {true, false}) {
    for_each_setting(shared_memory ? "an MPI group" : "an MPI group without shared memory", nproc,
                     [&](GroupOptions options, bool is_strict) {
                       options.shared_memory = shared_memory;
                       const Ref<MessageGrp> grp = new MPIMessageGrp(comm, options);
                       compare_open(*grp, options, is_strict);
                     });
  }
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(comm, 0, -me, &reversed);
  for_each_setting("a derived group", nproc, [&](const GroupOptions& options, bool is_strict) {
    const Ref<MessageGrp> parent = new MPIMessageGrp(reversed, options);
    compare_open(*parent->split(0, me), options, is_strict);
  });
  MPI_Comm_free(&reversed);
}

/// MPIComponent declines these groups, so they keep every promise.
void compare_threads(const std::vector<std::vector<Answer>>& answers) {
  const auto nproc = static_cast<int>(answers.size());
  const auto rank = [&](MessageGrp& grp) { compare(grp, answers[grp.me()], true); };
  for_each_setting("a thread group", nproc, [&](const GroupOptions& options, bool) {
    run(new ThreadMessageGrp(nproc, options), rank);
  });
  std::vector nodes = {0, 1, 0, 2, 1, 0, 0, 3, 2};
  nodes.resize(nproc);
  for_each_setting("a group on several nodes", nproc, [&](const GroupOptions& options, bool) {
    on_unbuffered_transport(nodes, options, rank);
  });
}

class AgainstMpi : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(AgainstMpi);
  CPPUNIT_TEST(every_group_topology_and_component);
  CPPUNIT_TEST_SUITE_END();

  void every_group_topology_and_component() {
    // Its barrier sleeps, where MPI's would take the cores from ranks that still work.
    const Ref<MessageGrp> world = new MPIMessageGrp;
    CPPUNIT_ASSERT_EQUAL(9, world->n());
    for (int cut = 0; cut <= world->n() / 2; ++cut) {
      const bool is_low = world->me() < cut;
      const int me = is_low ? world->me() : world->me() - cut;
      MPI_Comm comm = MPI_COMM_NULL;
      MPI_Comm_split(MPI_COMM_WORLD, is_low, me, &comm);
      const std::vector<Answer> answers = ask_mpi(comm);
      const std::vector<std::vector<Answer>> all = gather_answers(answers, comm);
      compare_processes(comm, me, is_low ? cut : world->n() - cut, answers);
      MPI_Comm_free(&comm);
      if (me == 0) compare_threads(all);
      world->sync();
    }
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(AgainstMpi);

}  // namespace
}  // namespace sc::test
