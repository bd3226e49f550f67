// `scmsg explain`: reads its options, and finds the sizes at which the answer changes.
#include <algorithm>
#include <charconv>
#include <iostream>
#include <map>

#include <boost/algorithm/string.hpp>

#include <bin/commands.h>
#include <bin/explain_table.h>
#include <bin/input.h>
#include <bin/report.h>
#include <util/keyval/spelling.h>

namespace sc::command {
namespace {

using detail::Explainer;
using detail::Placement;
using std::to_string;

// All ranks' patterns together grow with the square of the rank count.
constexpr int most_ranks_for_one_size = 1024;
constexpr int most_ranks_for_all_sizes = 128;
constexpr int most_ranks_for_a_picture = 32;
constexpr Count largest_count = (Count{1} << largest_size_class) / sizeof(double);

void check_ranks(const ExplainOptions& options) {
  const auto [most, where] =
      options.svg    ? std::pair(most_ranks_for_a_picture, " for a picture")
      : options.size ? std::pair(most_ranks_for_one_size, "")
                     : std::pair(most_ranks_for_all_sizes, " for all sizes; --size allows more");
  if (options.nproc < 1 || options.nproc > most) {
    throw InputError("--ranks must be from 1 to " + to_string(most) + where);
  }
  if (options.root < 0 || options.root >= options.nproc) {
    throw InputError("--root must be from 0 to " + to_string(options.nproc - 1));
  }
}

/// `text` is a number of nodes, or each rank's node.
Placement placement_from(const std::string& text, int nproc) {
  std::vector<std::string> words;
  std::vector<int> nodes;
  for (const std::string& word : boost::split(words, text, boost::is_any_of(","))) {
    const char* const end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, nodes.emplace_back());
    if (stop != end || error != std::errc()) nodes.back() = -1;
  }
  if (const int nnode = nodes[0]; nodes.size() == 1 && nnode >= 1 && nnode <= nproc) {
    return Placement::in_blocks(nproc, nnode);
  }
  if (std::ssize(nodes) != nproc || nproc == 1 || std::ranges::min(nodes) < 0) {
    throw InputError("--nodes must be a number from 1 to " + to_string(nproc) +
                     ", or a node for each rank, as in 0,0,1");
  }
  return Placement::from_keys(nodes);
}

std::vector<Collective> collectives_from(const std::optional<std::string>& name) {
  const std::map<std::string, Collective> by_call = {{"sync", Collective::barrier},
                                                     {"bcast", Collective::broadcast},
                                                     {"sum", Collective::allreduce},
                                                     {"sum_scatter", Collective::reduce_scatter}};
  if (name && by_call.contains(*name)) return {by_call.at(*name)};
  std::vector<Collective> found;
  std::vector<std::string> names;
  for (int index = 0; index < ncollective; ++index) {
    names.emplace_back(collective_traits[index].name);
    if (!name || *name == names.back()) found.push_back(static_cast<Collective>(index));
  }
  if (name && found.empty()) {
    throw InputError("there is no collective " + *name + detail::suggestion_or_list(*name, names));
  }
  return found;
}

/// In doubles, rounded up.
Count count_from(const std::string& size) {
  const Ref<AssignedKeyVal> given = new AssignedKeyVal;
  given->assign("--size", size);
  const std::size_t nbyte = given->get_size("--size");
  if (nbyte > largest_count * sizeof(double)) throw InputError("--size must be at most 1 TiB");
  return static_cast<Count>((nbyte + sizeof(double) - 1) / sizeof(double));
}

Call call_for(Collective collective, Count count, const ExplainOptions& options) {
  if (collective == Collective::barrier) return {};
  static constexpr UnevenParts some_parts{};
  const CollectiveTraits& shape = traits(collective);
  const Operation reduction = options.commutes ? Operation::sum : Operation::user;
  Call call = make_call<double>(collective, shape.combines ? reduction : Operation::none, nullptr,
                                count, nullptr, shape.rooted ? options.root : 0);
  call.commutes = options.commutes || !shape.combines;
  if (options.uneven && shape.per_rank) call.uneven = &some_parts;
  return call;
}

Explanation explained(const Explainer& explainer, const Call& call) {
  Explanation explanation{call, explainer.offers(call), {}};
  explanation.patterns = explainer.patterns(explanation.offers.back(), call);
  return explanation;
}

bool is_same_answer(const Explanation& a, const Explanation& b) {
  return a.offers == b.offers && a.patterns == b.patterns && a.schedule() == b.schedule() &&
         (a.patterns.empty() || a.patterns[0].reason == b.patterns[0].reason);
}

/// The largest count up to which `call` stays in its size class, and with the same components.
Count end_of_stretch(const Explainer& explainer, Call call) {
  const std::vector<detail::Offer> offers = explainer.offers(call);
  Count same = call.count;
  Count beyond = (Count{1} << call.size_class()) / Count{sizeof(double)} + 1;
  while (beyond - same > 1) {
    call.count = (same + beyond) / 2;
    (explainer.offers(call) == offers ? same : beyond) = call.count;
  }
  return same;
}

void add_all_sizes(ExplainTable& table, const Explainer& explainer, Call call) {
  Explanation held = explained(explainer, call);
  while (call.count > 0 && (call.count = end_of_stretch(explainer, call) + 1) <= largest_count) {
    Explanation next = explained(explainer, call);
    if (is_same_answer(held, next)) continue;
    table.add(held, size_text(call.nbyte() - sizeof(double)));
    held = std::move(next);
  }
  table.add(held, "any");
}

std::string counted(int n, const char* noun) { return to_string(n) + noun + (n == 1 ? "" : "s"); }

}  // namespace

void explain(const std::string& file, const ExplainOptions& options) {
  check_ranks(options);
  const std::vector<Collective> collectives = collectives_from(options.collective);
  const Count count = options.size ? count_from(*options.size) : 1;
  const Input input(file);
  const Explainer explainer(input.group_class(), input.options(),
                            placement_from(options.nodes, options.nproc));
  const std::string ranks =
      counted(options.nproc, " rank") + " on " + counted(explainer.placement().nnode, " node");

  if (options.svg) {
    const Explanation one = explained(explainer, call_for(collectives[0], count, options));
    if (one.patterns.empty()) {
      throw InputError(std::string(one.component()) +
                       " serves this call, and has no schedule to draw");
    }
    return draw(std::cout, one, explainer.placement(),
                file + ": " + traits(one.call.collective).name + " of " +
                    size_text(one.call.nbyte()) + ", " + ranks);
  }
  ExplainTable table(options.size.has_value());
  for (const Collective collective : collectives) {
    const Call call = call_for(collective, count, options);
    options.size ? table.add(explained(explainer, call), size_text(call.nbyte()))
                 : add_all_sizes(table, explainer, call);
  }
  std::cout << input.group_class().name() << " with " << input.options().topology->class_name()
            << ": " << ranks << ", root " << options.root << "\n\n";
  table.print(std::cout);
}

}  // namespace sc::command
