// The `scmsg` command: reads the arguments, and turns an exception into a message and a status.
#include <unistd.h>

#include <exception>
#include <iostream>
#include <optional>
#include <string>

#include <boost/program_options.hpp>

#include <bin/commands.h>
#include <util/keyval/keyval.h>

namespace {

namespace po = boost::program_options;

constexpr int status_failed = 1;
constexpr int status_misused = 2;

constexpr const char* usage = R"(usage: scmsg run FILE [--json] [--progress]
       scmsg check FILE [--ranks N]
       scmsg explain FILE --ranks N [--collective NAME] [--size BYTES] [--root R]
                     [--nodes K | --nodes 0,0,1] [--non-commutative] [--uneven] [--svg]
       scmsg dump FILE
       scmsg classes

  run         Times and checks the collectives that FILE lists, beside MPI's own.
              Start it with mpirun if FILE names an MPIMessageGrp.
  check       Validates FILE's message object and proves its schedules. Needs no launcher.
  explain     Says which component and schedule serve each call, and why. Needs no launcher.
  dump        Prints every key of FILE, with references followed.
  classes     Lists the classes that an input can name, with their keywords.

  --json      Prints one JSON object instead of the table.
  --progress  Shows what is being timed; the default when standard error is a terminal.
  --ranks N   The number of ranks to prove or explain the schedules for.
  --nodes     How many nodes they fill in turn, or the node of each rank.
  --uneven    Explains the calls that take a count for each rank, such as gatherv.
  --svg       Prints a picture of the schedule for one collective and size instead.
  --version, --help
)";

po::variables_map parse(int argc, char** argv) {
  po::options_description options;
  // clang-format off
  options.add_options()
      ("help,h", "")("version", "")("json", "")("progress", "")
      ("ranks", po::value<int>())("root", po::value<int>())
      ("collective", po::value<std::string>())("size", po::value<std::string>())
      ("nodes", po::value<std::string>())("non-commutative", "")("uneven", "")("svg", "")
      ("command", po::value<std::string>())
      ("file", po::value<std::string>());
  // clang-format on
  po::positional_options_description positional;
  positional.add("command", 1).add("file", 1);
  po::variables_map given;
  po::store(po::command_line_parser(argc, argv).options(options).positional(positional).run(),
            given);
  return given;
}

template <class T>
std::optional<T> value_of(const po::variables_map& given, const char* option) {
  return given.contains(option) ? std::optional(given[option].as<T>()) : std::nullopt;
}

void refuse_foreign_options(const po::variables_map& given, const std::string& command) {
  for (const auto& [option, value] : given) {
    if (option == "command" || option == "file") continue;
    const std::string owner = option == "json" || option == "progress"    ? "run"
                              : option == "ranks" && command != "explain" ? "check"
                                                                          : "explain";
    if (command != owner)
      throw po::error(("--" + option).append(" belongs to scmsg ").append(owner));
  }
}

sc::command::ExplainOptions explain_options(const po::variables_map& given) {
  if (!given.contains("ranks")) throw po::error("explain needs --ranks");
  if (given.contains("svg") && !(given.contains("collective") && given.contains("size"))) {
    throw po::error("--svg needs --collective and --size");
  }
  return {.nproc = given["ranks"].as<int>(),
          .collective = value_of<std::string>(given, "collective"),
          .size = value_of<std::string>(given, "size"),
          .root = value_of<int>(given, "root").value_or(0),
          .nodes = value_of<std::string>(given, "nodes").value_or("1"),
          .commutes = !given.contains("non-commutative"),
          .uneven = given.contains("uneven"),
          .svg = given.contains("svg")};
}

void dispatch(const po::variables_map& given) {
  if (!given.contains("command")) throw po::error("a command is missing");
  const auto& command = given["command"].as<std::string>();
  refuse_foreign_options(given, command);
  const auto file = [&] {
    if (!given.contains("file")) throw po::error(command + " needs an input file");
    return given["file"].as<std::string>();
  };
  if (command == "run") {
    const bool progress = given.contains("progress") || isatty(STDERR_FILENO) != 0;
    sc::command::run(file(), {given.contains("json"), progress});
  } else if (command == "check") {
    sc::command::check(file(), value_of<int>(given, "ranks"));
  } else if (command == "explain") {
    sc::command::explain(file(), explain_options(given));
  } else if (command == "dump") {
    sc::Ref<sc::ParsedKeyVal>(new sc::ParsedKeyVal(file()))->dump(std::cout);
  } else if (command == "classes") {
    if (given.contains("file")) throw po::error("classes takes no file");
    sc::command::list_classes();
  } else {
    throw po::error("there is no command \"" + command + "\"");
  }
}

}  // namespace

int main(int argc, char** argv) {
  // Each message is one write, so that those of several ranks do not interleave.
  try {
    const po::variables_map given = parse(argc, argv);
    if (given.contains("help")) {
      std::cout << usage;
    } else if (given.contains("version")) {
      std::cout << "scmsg " SCMSG_VERSION "\n";
    } else {
      dispatch(given);
    }
    if (!std::cout.flush()) throw sc::SystemException("the output could not be written");
    return 0;
  } catch (const po::error& error) {
    std::cerr << std::string("scmsg: ") + error.what() + "\n" + usage;
    return status_misused;
  } catch (const std::exception& error) {
    std::cerr << std::string("scmsg: ") + error.what() + "\n";
    return status_failed;
  }
}
