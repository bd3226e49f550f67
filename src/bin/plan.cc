#include <bin/plan.h>

#include <algorithm>
#include <climits>
#include <string>

#include <boost/algorithm/string/join.hpp>

namespace sc::command {
namespace {

/// MPI's counts are int.
constexpr std::size_t most_bytes = std::size_t{INT_MAX} * sizeof(double);
/// By default, `allocate`d buffers are timed from this size up.
constexpr std::size_t least_allocated_bytes = 4 << 10;

/// The keys of a list's elements. A single value is a list of one.
std::vector<std::string> elements(KeyVal& input, const std::string& key) {
  std::vector<std::string> keys = input.children(key);
  for (std::string& child : keys) child.insert(0, key + ":");
  if (keys.empty() && input.exists(key)) keys.push_back(key);
  return keys;
}

std::size_t choice(KeyVal& input, const std::string& key, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, input.get<std::string>(key));
  if (found == names.end()) input.reject(key, "must be one of " + boost::join(names, ", "));
  return found - names.begin();
}

std::vector<const Workload*> read_workloads(KeyVal& input) {
  std::vector<std::string> names;
  for (const Workload& workload : workloads()) names.emplace_back(workload.name);
  std::vector<const Workload*> chosen;
  for (const std::string& key : elements(input, "run:collectives")) {
    chosen.push_back(&workloads()[choice(input, key, names)]);
  }
  if (!chosen.empty()) return chosen;
  for (const char* name : {"sum", "bcast", "sync"}) {
    chosen.push_back(&*std::ranges::find(workloads(), name, &Workload::name));
  }
  return chosen;
}

std::vector<int> read_lengths(KeyVal& input) {
  std::vector<int> lengths;
  for (const std::string& key : elements(input, "run:sizes")) {
    const std::size_t nbyte = input.get_size(key);
    if (nbyte > most_bytes) input.reject(key, "a size must be below 16 GiB, which MPI can count");
    lengths.push_back(static_cast<int>((nbyte + sizeof(double) - 1) / sizeof(double)));
  }
  if (!lengths.empty()) return lengths;
  return {1, 32, 512, 4 << 10, 32 << 10, 256 << 10, 2 << 20};
}

}  // namespace

std::vector<std::string> Plan::keywords() {
  return {"collectives", "sizes", "buffers", "root", "offset", "repeats", "gpu_aware_mpi"};
}

void Plan::reject_root(KeyVal& input, int nproc) {
  input.reject("run:root",
               "the root is out of range: the ranks are 0 to " + std::to_string(nproc - 1));
}

Plan::Plan(KeyVal& input) {
  const auto require_target = [&](const std::string& key) {
    if (input.is_dangling(key)) input.reject(key, "this reference leads nowhere");
  };
  require_target("run");
  for (const std::string& child : input.children("run")) require_target("run:" + child);
  if (!input.stringvalue("run").empty()) input.reject("run", "write a group: run: ( sizes = [8] )");
  input.require_known("run", keywords());
  if (input.exists("run:root")) root = input.get<int>("run:root");
  if (root.value_or(0) < 0)
    input.reject("run:root", "the root is out of range: ranks count from 0");
  offset = input.get_bounded("run:offset", 0, 0, 7);
  repeats = input.get_bounded("run:repeats", 15, 1, 1000000);

  gpu_aware_mpi = input.get("run:gpu_aware_mpi", false);

  std::vector<Buffers> kinds;
  for (const std::string& key : elements(input, "run:buffers")) {
    kinds.push_back(static_cast<Buffers>(choice(input, key, buffers_names)));
  }
  const bool default_kinds = kinds.empty();
  if (default_kinds) kinds = {Buffers::ordinary, Buffers::allocated};
  const std::vector<int> lengths = read_lengths(input);
  for (const Workload* workload : read_workloads(input)) {
    if (workload->shape == Collective::barrier) {
      cells.push_back({workload, Buffers::ordinary, 0});
      continue;
    }
    for (const Buffers buffers : kinds) {
      for (const int ndouble : lengths) {
        const Cell cell{workload, buffers, ndouble};
        if (cell.on_device() && !workload->takes_device_memory)
          input.reject("run:buffers", std::string(workload->name) + " takes only host memory");
        const bool telling = workload->name == "sum" && cell.nbyte() >= least_allocated_bytes;
        if (buffers == Buffers::ordinary || !default_kinds || telling) cells.push_back(cell);
      }
    }
  }
}

}  // namespace sc::command
