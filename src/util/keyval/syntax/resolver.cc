#include <util/keyval/syntax/resolver.h>

#include <algorithm>
#include <unordered_set>

#include <util/keyval/keypath.h>
#include <util/keyval/limits.h>
#include <util/keyval/number.h>
#include <util/keyval/syntax/expression.h>

namespace sc::syntax {
namespace {

std::string chain_too_long() {
  return "more than " + std::to_string(keyval_limits::depth) + " references depend on one another";
}

void mark_seen(const Node& node) {
  for (const Node* at = &node; at && !at->seen; at = at->parent) at->seen = true;
}

}  // namespace

// Notes that a node is being worked out; to meet it again meanwhile is a cycle.
class Resolver::Working {
 public:
  Working(Resolver& resolver, const Node& node) : stack_(resolver.working_) {
    if (auto link = std::ranges::find(stack_, &node); link != stack_.end()) {
      std::string chain;
      for (; link != stack_.end(); ++link) chain.append((*link)->path()).append(" -> ");
      resolver.fail(node, node.value_at, "reference cycle: " + chain + node.path());
    }
    if (stack_.size() == keyval_limits::depth) resolver.fail(node, node.value_at, chain_too_long());
    stack_.push_back(&node);
  }
  Working(const Working&) = delete;
  ~Working() { stack_.pop_back(); }

 private:
  std::vector<const Node*>& stack_;
};

void Resolver::forget() {
  links_ = {};
  numbers_ = {};
}

void Resolver::fail(const Node& node, const char* at, const std::string& cause) const {
  throw InputError(tree_.sources.position(at), cause, node.path());
}

// The target of a reference; null if it dangles or `node` is none. The whole chain is resolved
// with its first link, so loops over next() are short and end.
const Node* Resolver::next(const Node& node) {
  if (node.kind != Node::Reference) return nullptr;
  if (const auto known = links_.find(&node); known != links_.end()) return known->second.target;
  const Working working(*this, node);
  const Found found = walk(*node.parent, node.text);
  Link link{found.exact ? found.node : nullptr, 1};
  if (link.target && next(*link.target)) link.length += links_.at(link.target).length;
  if (link.length > keyval_limits::depth) fail(node, node.value_at, chain_too_long());
  links_.emplace(&node, link);
  return link.target;
}

Resolver::Found Resolver::walk(const Node& scope, std::string_view path) {
  Found found{path.starts_with(':') ? &tree_.root() : &scope};
  for (std::string_view name; !(name = keypath::take_segment(path)).empty();) {
    const Node* child = name == ".." ? found.node->parent : tree_.find(*found.node, name);
    for (const Node* at = found.node; !child && name != ".." && (at = next(*at));) {
      child = tree_.find(*at, name);
      found.referred = true;
    }
    if (!child) return {found.node, false};
    found.node = child;
  }
  return found;
}

Resolver::Found Resolver::find(std::string_view key) {
  if (key.find("..") == key.npos) return walk(tree_.root(), key);
  return walk(tree_.root(), keypath::canonical(key));
}

void Resolver::touch(const Node& node) {
  for (const Node* at = &node; at; at = next(*at)) mark_seen(*at);
}

const Node* Resolver::read(std::string_view key) {
  const std::string path = keypath::canonical(key);
  Found found{&tree_.root()};
  std::string_view rest = path;
  for (std::string_view name; found.exact && !(name = keypath::take_segment(rest)).empty();) {
    found = walk(*found.node, name);
    touch(*found.node);
  }
  return found.exact ? end(*found.node) : nullptr;
}

const Node* Resolver::end(const Node& node) {
  const Node* at = &node;
  while (at && at->kind == Node::Reference) at = next(*at);
  return at;
}

const Node* Resolver::tagged(const Node& node) {
  const Node* at = &node;
  while (at && at->classname().empty()) at = next(*at);
  return at;
}

const Node& Resolver::home(const Node& node) {
  const Node* at = &node;
  while (!at->branch && next(*at)) at = next(*at);
  return *at;
}

std::vector<std::string> Resolver::children(const Node& node) {
  const Node& first = home(node);
  std::vector<std::string> names;
  for (const Node* child : first.children()) names.push_back(child->name());
  if (!next(first)) return names;

  std::unordered_set<std::string> listed(names.begin(), names.end());
  for (const Node* at = next(first); at; at = next(*at)) {
    for (const Node* child : at->children()) {
      if (listed.insert(child->name()).second) names.push_back(child->name());
    }
  }
  return names;
}

std::string Resolver::text(const Node& node) {
  return node.kind == Node::Expression ? detail::format(number(node)) : std::string(node.text);
}

double Resolver::number(const Node& expression) {
  if (const auto known = numbers_.find(&expression); known != numbers_.end()) return known->second;
  const Working working(*this, expression);
  const double value = evaluate(tree_.expressions.at(&expression), tree_.sources,
                                [&](const Term& term) { return operand(expression, term); });
  return numbers_[&expression] = value;
}

double Resolver::operand(const Node& expression, const Term& term) {
  const std::string written = '$' + std::string(term.reference);
  const Found found = walk(*expression.parent, term.reference);
  const Node* node = found.exact ? end(*found.node) : nullptr;
  if (!node) {
    const bool has_operator = written.find_first_of("+-*/") != written.npos;
    fail(expression, term.at,
         written + " leads to no key" +
             (has_operator ? "; put a space between a reference and an operator" : ""));
  }
  if (!node->has_text()) fail(expression, term.at, written + " is a group, not a number");
  touch(*found.node);
  if (node->kind == Node::Expression) return number(*node);
  double value = 0;
  const std::string cause = detail::parse(node->text, value);
  if (!cause.empty()) fail(*node, node->value_at, cause);
  return value;
}

}  // namespace sc::syntax
