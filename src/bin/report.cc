#include <bin/report.h>

#include <boost/format.hpp>
#include <nlohmann/json.hpp>

namespace sc::command {
namespace {

using boost::format;

constexpr double microseconds = 1e6;

const std::string& buffers_text(const Cell& cell) {
  return buffers_names[static_cast<int>(cell.buffers)];
}

class TableReport : public Report {
 public:
  TableReport(std::ostream& out, const Setting& setting) : out_(out), compares_(setting.mpi) {
    out_ << format("%s with %s: %d rank%s on %d node%s, %s\n") % setting.group % setting.topology %
                setting.nproc % (setting.nproc == 1 ? "" : "s") % setting.nnode %
                (setting.nnode == 1 ? "" : "s") %
                (setting.shared_memory ? "shared memory" : "no shared memory");
    if (setting.device) out_ << "on " << *setting.device << '\n';
    if (compares_) out_ << "beside " << *setting.mpi << '\n';
    out_ << format("\n%-12s %-10s %12s %13s") % "collective" % "buffers" % "size" % "scmsg (us)";
    if (compares_) out_ << format(" %13s %9s") % "MPI (us)" % "speed-up";
    out_ << '\n' << std::flush;
  }

  void row(const Cell& cell, const Timing& timing) override {
    out_ << format("%-12s %-10s %12s %13.3f") % cell.workload->name % buffers_text(cell) %
                size_text(cell.nbyte()) % (timing.ours * microseconds);
    if (timing.mpi) {
      out_ << format(" %13.3f %8.2fx") % (*timing.mpi * microseconds) % (*timing.mpi / timing.ours);
    }
    out_ << '\n' << std::flush;
  }

  void mean(const Cell&, double speedup) override {
    out_ << format("%64s %8.2fx\n") % "geometric mean" % speedup << '\n' << std::flush;
  }

  void finish() override {
    out_ << (compares_ ? "" : "\n") << "All results are right." << '\n' << std::flush;
  }

 private:
  std::ostream& out_;
  bool compares_;
};

class JsonReport : public Report {
 public:
  JsonReport(std::ostream& out, const Setting& setting)
      : out_(out),
        json_{{"file", setting.file},
              {"group", setting.group},
              {"topology", setting.topology},
              {"ranks", setting.nproc},
              {"nodes", setting.nnode},
              {"shared_memory", setting.shared_memory},
              {"mpi", setting.mpi ? Json(*setting.mpi) : Json()},
              {"device", setting.device ? Json(*setting.device) : Json()},
              {"results", Json::array()},
              {"means", Json::array()}} {}

  void row(const Cell& cell, const Timing& timing) override {
    json_["results"].push_back(
        {{"collective", cell.workload->name},
         {"buffers", buffers_text(cell)},
         {"bytes", cell.nbyte()},
         {"scmsg_us", timing.ours * microseconds},
         {"mpi_us", timing.mpi ? Json(*timing.mpi * microseconds) : Json()},
         {"speedup", timing.mpi ? Json(*timing.mpi / timing.ours) : Json()}});
  }

  void mean(const Cell& last, double speedup) override {
    json_["means"].push_back({{"collective", last.workload->name},
                              {"buffers", buffers_text(last)},
                              {"speedup", speedup}});
  }

  void finish() override {
    out_ << json_.dump(2, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
  }

 private:
  using Json = nlohmann::ordered_json;
  std::ostream& out_;
  Json json_;
};

}  // namespace

std::unique_ptr<Report> table_report(std::ostream& out, const Setting& setting) {
  return std::make_unique<TableReport>(out, setting);
}

std::unique_ptr<Report> json_report(std::ostream& out, const Setting& setting) {
  return std::make_unique<JsonReport>(out, setting);
}

std::string size_text(std::size_t nbyte) {
  const char* unit = "B";
  for (const char* larger : {"KiB", "MiB", "GiB"}) {
    if (nbyte == 0 || nbyte % 1024 != 0) break;
    nbyte /= 1024;
    unit = larger;
  }
  return std::to_string(nbyte) + " " + unit;
}

}  // namespace sc::command
