// The `scmsg` command, run as users run it.
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>

#include <nlohmann/json.hpp>

#include <support/checks.h>

namespace {

using checks::contains;

const std::string scmsg = "'" SCMSG_COMMAND "' ";
const std::string plugin = "plugin = \"" SCMSG_USERS_CLASSES "\"";

std::string on_ranks(int n) { return SCMSG_MPIRUN " " + std::to_string(n) + " "; }

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class CommandTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(CommandTest);
  CPPUNIT_TEST(every_shipped_input);
  CPPUNIT_TEST(json_for_scripts);
  CPPUNIT_TEST(a_group_from_a_plugin);
  CPPUNIT_TEST(a_wrong_result_is_noticed);
  CPPUNIT_TEST(bad_input_names_file_line_and_cause);
  CPPUNIT_TEST(bad_input_fails_on_all_ranks);
  CPPUNIT_TEST(a_host_programs_keys_are_left_alone);
  CPPUNIT_TEST(check_proves_and_finds_duplicates);
  CPPUNIT_TEST(check_tries_a_mixed_placement);
  CPPUNIT_TEST(explain_gives_ranges_and_reasons);
  CPPUNIT_TEST(explain_draws_the_manuals_picture);
  CPPUNIT_TEST(users_text_stays_text_in_a_picture);
  CPPUNIT_TEST(explain_refuses_what_it_cannot_do);
  CPPUNIT_TEST(dump_and_classes);
  CPPUNIT_TEST(misuse);
  CPPUNIT_TEST_SUITE_END();

  checks::Folder folder_;

  /// Runs a shell command in the test's folder, where `job.in` holds `input`.
  Outcome shell(const std::string& command, const std::string& input = "") const {
    folder_.add("job.in", input);
    const std::string line = "cd '" + folder_.path.string() + "' && " + command + " >out 2>err";
    const int status = std::system(line.c_str());
    const auto text_of = [&](const char* name) {
      std::ostringstream text;
      text << std::ifstream(folder_.path / name).rdbuf();
      return text.str();
    };
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, text_of("out"), text_of("err")};
  }

  Outcome succeeds(const std::string& command, const std::string& input = "") const {
    Outcome outcome = shell(command, input);
    CPPUNIT_ASSERT_EQUAL_MESSAGE(command + "\n" + outcome.err, 0, outcome.status);
    return outcome;
  }

  void fails(const std::string& command, const std::string& input,
             std::initializer_list<std::string> words, int status = 1) const {
    const Outcome outcome = shell(command, input);
    CPPUNIT_ASSERT_EQUAL_MESSAGE(input + "\n" + outcome.err, status, outcome.status);
    contains(outcome.err, words);
  }

  void every_shipped_input() {
    for (const auto& entry : std::filesystem::directory_iterator(SCMSG_INPUT_DIR)) {
      const std::string file = "'" + entry.path().string() + "'";
      if (entry.path().filename().string().starts_with("gpu"))
        continue;  // The GPU tests run those.
      const std::string checked = succeeds(std::string(scmsg).append("check ").append(file)).out;
      if (entry.path().filename().string().starts_with("benchmark")) continue;
      const bool on_mpi = checked.starts_with("MPIMessageGrp");
      const Outcome outcome =
          succeeds((on_mpi ? on_ranks(2) : "").append(scmsg).append("run " + file));
      contains(outcome.out, {"scmsg (us)", "\nsum ", "All results are right."});
      CPPUNIT_ASSERT_EQUAL(on_mpi, outcome.out.find("geometric mean") != std::string::npos);
    }
  }

  void json_for_scripts() {
    const std::string input = R"(message<MPIMessageGrp>: (topology<RingTopology>: ())
        run: (collectives = [sum min max reduce bcast send scan gather scatter allgather alltoall
                             sum_scatter]
              sizes = [0 100 70KiB]  buffers = [ordinary allocated]  offset = 1  repeats = 2))";
    const std::string name = "a \"quoted\" \\ name.in";
    folder_.add(name, input);
    const Outcome outcome = succeeds(on_ranks(3) + scmsg + "run --json --progress '" + name + "'");
    contains(outcome.err, {"72/72"});
    const auto json = nlohmann::json::parse(outcome.out);
    CPPUNIT_ASSERT(json["file"] == name && json["ranks"] == 3 &&
                   json["topology"] == "RingTopology");
    CPPUNIT_ASSERT(json["results"].size() == 72 && json["means"].size() == 24);
    CPPUNIT_ASSERT(json["results"][1]["bytes"] == 104);
    double product = 1;
    for (int i = 0; i < 3; ++i) {
      const auto& row = json["results"][i];
      product *= row["mpi_us"].get<double>() / row["scmsg_us"].get<double>();
    }
    CPPUNIT_ASSERT_DOUBLES_EQUAL(1, json["means"][0]["speedup"].get<double>() / std::cbrt(product),
                                 1e-9);
  }

  void a_group_from_a_plugin() {
    contains(succeeds(scmsg + "run job.in", "message<SoloGrp>: (" + plugin + ") run:sizes = 8").out,
             {"SoloGrp with AutoTopology: 1 rank", "All results are right."});
  }

  void a_wrong_result_is_noticed() {
    fails(scmsg + "run job.in",
          "message<ThreadMessageGrp>: (components: [<IdleSums>: (" + plugin + ")])",
          {"sum of 8 bytes gave a wrong result"});
  }

  void bad_input_names_file_line_and_cause() {
    const auto refused = [&](const std::string& second_line, const char* cause) {
      for (const char* command : {"run job.in", "check job.in"}) {
        fails(scmsg + command, "message<ThreadMessageGrp>: (n = 2)\n" + second_line,
              {"job.in:2:", cause});
      }
    };
    refused("run: (sizes = [8)", "']'");
    refused("message:topology<Torus>: ()", "Torus");
    refused("message:timout = 5", "timeout");
    refused("run: (size = [8])", "sizes");
    refused("run: (root = 2)", "out of range");
    refused("run: (root = -1)", "out of range");
    refused("run: (sizes = [8 -8])", "negative");
    refused("run: (sizes = 1TB)", "below 16 GiB");
    refused("run: (collectives = [sum allreduce])", "one of sum, min");
    refused("run: (repeats = 0)", "out of range");
    refused("run: (sizes = $:absent)", "leads nowhere");
    refused("run = $:absent", "leads nowhere");
    refused("run = sum", "write a group");
    refused("runs: (sizes = 8)", "'run'");
    refused("sizes = 8", "belongs inside run");
    refused("topology<RingTopology>: ()", "belongs inside the message object");
    fails(scmsg + "run absent.in", "", {"absent.in"});
    fails(scmsg + "run job.in", "mesage<ProcMessageGrp>: ()", {"job.in:1:", "'message'"});
    fails(scmsg + "run job.in", "", {"job.in", "no message object"});
    fails(scmsg + "run job.in",
          "message<ThreadMessageGrp>: (n = 64) run: (collectives = alltoall sizes = 15GiB)",
          {"more memory"});
  }

  void bad_input_fails_on_all_ranks() {
    // The shell hides each status from the launcher, which would kill the rest at the first.
    const Outcome outcome =
        shell(on_ranks(3) + "sh -c \"" + scmsg + "run job.in; echo status \\$?\"",
              "message<MPIMessageGrp>: ()\nrun: (root = 3)");
    CPPUNIT_ASSERT_EQUAL(std::string("status 1\nstatus 1\nstatus 1\n"), outcome.out.substr(0, 27));
    contains(outcome.err, {"job.in:2:", "the ranks are 0 to 2"});
  }

  void a_host_programs_keys_are_left_alone() {
    const Outcome outcome = succeeds(scmsg + "run job.in",
                                     "molecule<Molecule>: (charge = 0)  sizes = [8]  "
                                     "message<ProcMessageGrp>: ()  run:sizes = $:sizes");
    contains(outcome.err, {"not used: molecule\n"});
  }

  void check_proves_and_finds_duplicates() {
    const std::string stunted = "message<MPIMessageGrp>: (topology<StuntedTopology>: (" + plugin +
                                ")\n"
                                "timeout = 1\ntimeout = 2)";
    contains(
        succeeds(scmsg + "check --ranks 4 job.in", stunted).out,
        {"job.in:3:", "message:timeout is ignored", "job.in:2:", "4 ranks: 88 schedules proved"});
    fails(scmsg + "check job.in", stunted,
          {"StuntedTopology is wrong for broadcast on 5 ranks with root 0", "rank 4"});
    fails(scmsg + "check --ranks 0 job.in", stunted, {"--ranks must be"});
  }

  void check_tries_a_mixed_placement() {
    fails(scmsg + "check --ranks 6 job.in",
          "message<MPIMessageGrp>: (topology<NaiveTopology>: (" + plugin + "))",
          {"NaiveTopology is wrong for broadcast on 6 ranks"});
  }

  void explain_gives_ranges_and_reasons() {
    const auto table = [&](const std::string& options, const std::string& keywords) {
      const Outcome outcome = succeeds(scmsg + "explain job.in " + options,
                                       "message<MPIMessageGrp>: (" + keywords + ")");
      return std::regex_replace(outcome.out, std::regex("  +"), "|");
    };
    const std::string cube = "topology<HypercubeTopology>: () ";
    contains(table("--ranks 8", cube),
             {"allreduce|32 KiB|ScheduleComponent|recursive doubling|3|3|3 n|3 n|at most 32 KiB\n"
              "allreduce|any|ScheduleComponent|Rabenseifner|6|6|1.75 n|1.75 n|more than 32 KiB\n",
              "\nbarrier|any|", "\nalltoall|any|"});
    contains(table("--ranks 5 --collective bcast", cube), {"|hypercube tree|2|3|3 n|1 n"});
    const std::string spacc = "components: [<SPACCComponent>: (priority = 31)]";
    contains(table("--ranks 6 --collective sum", spacc),
             {"|40 B|ScheduleComponent|", "SPACCComponent passes: fewer elements than ranks\n",
              "|any|SPACCComponent|Rabenseifner|"});
    contains(table("--ranks 4 --collective reduce --size 1MiB --non-commutative", spacc),
             {"in rank order", "SPACCComponent passes: the operation does not commute"});
    contains(table("--ranks 4 --collective gather --size 1KiB --root 3 --uneven", cube),
             {"root 3", "gather|1 KiB|ScheduleComponent|direct|1|1|1 KiB|3 KiB"});
    contains(table("--ranks 4 --nodes 7,2,7,2 --size 8", ""), {"on 2 nodes", "within nodes"});
    contains(table("--ranks 2 --collective bcast",
                   "components: [<MPIComponent>: () <IdleSums>: (" + plugin + ")]"),
             {"|2147483640 B|MPIComponent|-|", "IdleSums is asked first", "2 GiB or more"});
  }

  void explain_draws_the_manuals_picture() {
    const std::string redraw = "explain input/hypercube.in --ranks 6 --collective sum --size 1MiB";
    succeeds("(cd '" SCMSG_INPUT_DIR "/..' && " + scmsg + redraw +
             " --svg | cmp - doc/rabenseifner.svg)");
  }

  void users_text_stays_text_in_a_picture() {
    const std::string name = "<b>&\x01\xff\xc3\xa9%1%.in";
    folder_.add(name, "message<ProcMessageGrp>: ()");
    const std::string svg =
        succeeds(scmsg + "explain '" + name + "' --ranks 2 --collective sum --size 8 --svg").out;
    contains(svg, {"<title>&#60;b&#62;&#38;&#233;%1%.in: "});
    CPPUNIT_ASSERT(svg.find("<b>") == std::string::npos);
  }

  void explain_refuses_what_it_cannot_do() {
    const auto refused = [&](const std::string& options, const char* cause, int status = 1) {
      fails(scmsg + "explain job.in " + options,
            "message<MPIMessageGrp>: (components: [<MPIComponent>: ()])", {cause}, status);
    };
    const std::string picture = " --collective sum --size 8 --svg";
    refused("--ranks 33" + picture, "1 to 32 for a picture");
    refused("--ranks 2" + picture, "no schedule to draw");
    refused("--ranks 2000000000", "1 to 128");
    refused("--ranks 1025 --size 8", "1 to 1024");
    refused("--ranks 2 --root 2", "--root must be");
    refused("--ranks 2 --size 2TiB", "at most 1 TiB");
    refused("--ranks 2 --collective alreduce", "allreduce");
    for (const std::string nodes : {"0", "4", "0,1", "0,x,1", "0,,1"}) {
      refused("--ranks 3 --nodes " + nodes, "--nodes must be");
    }
    fails(scmsg + "explain job.in --ranks 32 --collective allgather --size 8 --svg",
          "message<MPIMessageGrp>: (topology<NaiveTopology>: (" + plugin + "))", {"128 steps"});
    refused("", "needs --ranks", 2);
    refused("--ranks 2 --svg", "--svg needs", 2);
  }

  void dump_and_classes() {
    CPPUNIT_ASSERT_EQUAL(std::string("a = 1\nb <Unknown>\nb:c = 1\n"),
                         succeeds(scmsg + "dump job.in", "b<Unknown>: (c = $:a)  a = 1").out);
    contains(succeeds(scmsg + "classes").out,
             {"ThreadMessageGrp (MessageGrp)", "n = 2", "shared_memory = yes", "RingTopology"});
  }

  void misuse() {
    for (const char* arguments :
         {"", "run", "walk job.in", "run job.in --fast", "dump job.in --json"}) {
      fails(scmsg + arguments, "", {"usage:"}, 2);
    }
    contains(succeeds(scmsg + "--help").out, {"usage:"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(CommandTest);

}  // namespace
