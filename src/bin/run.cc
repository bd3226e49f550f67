#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <string>

#include <boost/algorithm/string/join.hpp>

#include <bin/commands.h>
#include <bin/device_buffer.h>
#include <bin/input.h>
#include <bin/report.h>
#include <util/group/messmpi.h>

namespace sc::command {
namespace {

/// The name and version, without the build details that follow.
std::string mpi_library() {
  char text[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(text, &length);
  const std::string version = text;
  return version.substr(0, version.find_first_of(",\n"));
}

bool in_one_series(const Cell& a, const Cell& b) {
  return a.workload == b.workload && a.buffers == b.buffers;
}

void run_rank(MessageGrp& grp, const Plan& plan, const std::string& file,
              const RunOptions& options) {
  const bool on_mpi = dynamic_cast<MPIMessageGrp*>(&grp) != nullptr;
  const std::optional<MPI_Comm> comm =
      on_mpi ? std::optional<MPI_Comm>(MPI_COMM_WORLD) : std::nullopt;
  std::ostream nowhere(nullptr);
  std::ostream& progress = grp.me() == 0 && options.progress ? std::cerr : nowhere;
  const auto report = (options.json ? json_report : table_report)(
      grp.me() == 0 ? std::cout : nowhere,
      {file, grp.class_name(), grp.topology()->class_name(), grp.n(), grp.nnode(),
       grp.shares_memory_with(grp.me()), on_mpi ? std::optional(mpi_library()) : std::nullopt,
       std::ranges::any_of(plan.cells, &Cell::on_device) ? std::optional(device_name(grp))
                                                         : std::nullopt});

  double log_speedup = 0;
  int nrow = 0;
  for (std::size_t i = 0; i < plan.cells.size(); ++i) {
    const Cell& cell = plan.cells[i];
    constexpr const char* erase_line = "\r\033[K";
    progress << erase_line + std::to_string(i + 1) + "/" + std::to_string(plan.cells.size()) + " " +
                    std::string(cell.workload->name) + " " + size_text(cell.nbyte()) + "\r";
    const Timing timing = measure(grp, comm, plan, cell);
    if (options.json) progress << erase_line;  // A row of the table overwrites it.
    report->row(cell, timing);
    if (!timing.mpi) continue;
    log_speedup += std::log(*timing.mpi / timing.ours);
    ++nrow;
    if (i + 1 < plan.cells.size() && in_one_series(cell, plan.cells[i + 1])) continue;
    report->mean(cell, std::exp(log_speedup / nrow));
    log_speedup = 0;
    nrow = 0;
  }
  report->finish();
}

}  // namespace

void run(const std::string& file, const RunOptions& options) {
  const Input input(file);
  const Plan plan(input.keyval());
  const std::vector<std::string> foreign = input.foreign_keys();
  // The library would ask for MPI_THREAD_MULTIPLE, whose locks would slow MPI's own collectives.
  const bool starts_mpi = &input.group_class() == class_desc<MPIMessageGrp>();
  if (starts_mpi) MPI_Init(nullptr, nullptr);
  const Ref<MessageGrp> grp = input.keyval().object<MessageGrp>(input.group_key());
  if (grp->me() == 0 && !foreign.empty()) {
    std::cerr << "scmsg: these keys of " + file + " are not used: " + boost::join(foreign, ", ") +
                     "\n";
  }
  if (plan.fits(grp->n()))
    sc::run(grp, [&](MessageGrp& own) { run_rank(own, plan, file, options); });
  if (starts_mpi) MPI_Finalize();
  // After MPI_Finalize, so that the launcher lets every rank say it.
  if (!plan.fits(grp->n())) Plan::reject_root(input.keyval(), grp->n());
}

}  // namespace sc::command
