#include <bin/input.h>

#include <algorithm>
#include <sstream>

#include <bin/plan.h>
#include <util/keyval/spelling.h>

namespace sc::command {

Input::Input(const std::string& file)
    : keyval_(new ParsedKeyVal(file)),
      group_key_(keyval_->exists("TOP") ? "TOP" : "message"),
      group_class_(keyval_->validate<MessageGrp>(group_key_)) {
  if (group_class_ != nullptr) {
    options_ = GroupOptions(new PrefixKeyVal(keyval_, group_key_));
    return;
  }
  for (const std::string& key : keyval_->children()) {
    const std::string hint = detail::suggestion(key, {"message"});
    if (!hint.empty()) keyval_->reject(key, "unknown keyword" + hint);
  }
  throw InputError(file +
                   ": there is no message object; add one, such as message<MPIMessageGrp>: ()");
}

std::vector<std::string> Input::foreign_keys() const {
  std::stringstream unseen;
  keyval_->print_unseen(unseen);
  const std::vector<std::string> run_keywords = Plan::keywords();
  const std::vector<Keyword> group_keywords = group_class_->keywords();
  std::vector<std::string> foreign;
  for (std::string key; std::getline(unseen, key);) {
    if (key == "run" || key == group_key_ || key.find(':') != std::string::npos) continue;
    const std::string hint = detail::suggestion(key, {"message", "run"});
    if (!hint.empty()) keyval_->reject(key, "unknown keyword" + hint);
    if (std::ranges::count(run_keywords, key) > 0) {
      keyval_->reject(key, "this keyword belongs inside run: ( )");
    }
    if (std::ranges::count(group_keywords, key, &Keyword::name) > 0) {
      keyval_->reject(key, "this keyword belongs inside the message object");
    }
    foreign.push_back(key);
  }
  return foreign;
}

}  // namespace sc::command
