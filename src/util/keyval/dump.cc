// KeyVal: the flat listing of a tree, with references followed.
#include <algorithm>

#include <util/keyval/keyval.h>

namespace sc {

class KeyVal::Dump {
 public:
  explicit Dump(KeyVal& keyval) : keyval_(keyval) {
    open_.push_back(keyval_.key_info("").truekey);
    for (const std::string& child : keyval_.key_children("")) visit(child);
    std::ranges::sort(lines_);
  }

  const std::vector<std::string>& lines() const { return lines_; }

 private:
  void visit(const std::string& path) {
    const KeyInfo info = keyval_.key_info(path);
    charge(path, info, path.size() + info.truekey.size());
    if (info.state != KeyInfo::Present) return add(path, info, " = ?");
    if (info.referred && std::ranges::count(open_, info.truekey) > 0) {
      return add(path, info, " = ...");
    }
    if (open_.size() > keyval_limits::depth) {
      keyval_.reject(path,
                     "references nest more than " + std::to_string(keyval_limits::depth) + " deep");
    }

    const std::size_t before = lines_.size();
    if (!info.classname.empty()) add(path, info, " <" + info.classname + '>');
    if (const auto text = keyval_.key_text(path)) add(path, info, " = " + *text);
    open_.push_back(info.truekey);
    const std::string group = path + ':';
    for (const std::string& child : keyval_.key_children(path)) visit(group + child);
    open_.pop_back();
    if (lines_.size() == before) add(path, info, " = ()");
  }

  void add(const std::string& path, const KeyInfo& info, const std::string& rest) {
    charge(path, info, rest.size());
    lines_.push_back(path + rest);
  }

  // A few lines of references to references can stand for more keys than memory holds.
  void charge(const std::string& path, const KeyInfo& info, std::size_t bytes) {
    const auto check = [&](std::size_t used, std::size_t limit, const char* what) {
      if (used > limit) keyval_.reject(path, what + std::to_string(limit >> 20) + " MiB");
    };
    if (info.referred) {
      check(expanded_ += bytes, keyval_limits::expansion_bytes, "references expand to more than ");
    }
    check(total_ += bytes, keyval_limits::dump_bytes, "the dump is longer than ");
  }

  KeyVal& keyval_;
  std::vector<std::string> lines_;
  std::vector<std::string> open_;  // the true keys of the groups being listed
  std::size_t expanded_ = 0;
  std::size_t total_ = 0;
};

void KeyVal::dump(std::ostream& out, int indent) {
  const Dump listing(*this);
  const std::string margin(indent, ' ');
  for (const std::string& line : listing.lines()) out << margin << line << '\n';
}

}  // namespace sc
