#include <bin/explain_table.h>

#include <algorithm>
#include <ostream>

#include <boost/algorithm/string.hpp>
#include <boost/format.hpp>

#include <bin/report.h>
#include <util/group/slices.h>

namespace sc::command {
namespace {

using detail::TimedMessage;

/// The most that any rank moves as the messages' `end`.
std::string traffic(const Explanation& explanation, const std::vector<TimedMessage>& messages,
                    int TimedMessage::* end, bool in_bytes) {
  const CollectiveTraits& shape = traits(explanation.call.collective);
  const int nblock = explanation.patterns[0].nblock;
  const detail::Slices slices(explanation.call, shape, nblock, 0, nullptr);
  std::vector<std::size_t> moved(explanation.patterns.size());
  for (const TimedMessage& message : messages) {
    moved[message.*end] += in_bytes ? slices.bytes_of(message.blocks) : message.blocks.count;
  }
  const std::size_t most = std::ranges::max(moved);
  if (in_bytes) return size_text(most);
  if (most == 0 || explanation.call.collective == Collective::barrier) return "0";
  return str(boost::format("%.4g n") % (static_cast<double>(most) / (shape.per_rank ? 1 : nblock)));
}

std::string reasons(const Explanation& explanation) {
  std::vector<std::string> all;
  if (!explanation.patterns.empty()) all.push_back(explanation.patterns[0].reason);
  all.push_back(explanation.offers.back().forecast.why);
  for (const auto& [component, forecast] :
       std::span(explanation.offers).first(explanation.offers.size() - 1)) {
    all.push_back(component->class_name() + (forecast.kind == Forecast::unknown
                                                 ? " is asked first, and may take it"
                                                 : " passes: " + forecast.why));
  }
  std::erase(all, "");
  return boost::join(all, "; ");
}

}  // namespace

ExplainTable::ExplainTable(bool has_one_size)
    : has_one_size_(has_one_size),
      rows_{{"collective", has_one_size ? "size" : "n up to", "component", "schedule", "rounds",
             "steps", "sends", "receives", "why"}} {}

void ExplainTable::add(const Explanation& explanation, const std::string& sizes) {
  std::vector<std::string> row = {traits(explanation.call.collective).name, sizes,
                                  explanation.component(), explanation.schedule()};
  if (explanation.patterns.empty()) {
    row.insert(row.end(), 4, "-");
  } else {
    const std::vector<TimedMessage> messages = detail::timed_messages(explanation.patterns);
    row.push_back(std::to_string(detail::rounds_of(messages)));
    row.push_back(std::to_string(detail::steps_of(messages)));
    row.push_back(traffic(explanation, messages, &TimedMessage::sender, has_one_size_));
    row.push_back(traffic(explanation, messages, &TimedMessage::target, has_one_size_));
  }
  row.push_back(reasons(explanation));
  rows_.push_back(std::move(row));
}

void ExplainTable::print(std::ostream& out) const {
  std::vector<std::size_t> widths(rows_[0].size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths[i] + 2 - row[i].size(), ' ');
    }
    out << boost::trim_right_copy(line) << '\n';
  }
}

}  // namespace sc::command
