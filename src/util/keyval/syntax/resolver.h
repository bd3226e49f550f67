// Lookup in a tree: follows references and evaluates expressions, each on first use and once.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <util/keyval/syntax/tree.h>

namespace sc::syntax {

/// A reference shows the value, class and children of its target, except for those written at the
/// reference itself. Every call throws InputError where it meets a cycle.
class Resolver {
 public:
  struct Found {
    const Node* node;       ///< the key, or else the innermost group on its path
    bool exact = true;      ///< whether it is the key
    bool referred = false;  ///< whether the path led through a reference
  };

  explicit Resolver(const Tree& tree) : tree_(tree) {}

  /// Drops what was worked out, as the tree is about to change.
  void forget();

  Found find(std::string_view key);
  /// The node that holds the value of `key`, or null. Marks what it passes as seen.
  const Node* read(std::string_view key);

  /// Where the references from `node` end; null if they dangle.
  const Node* end(const Node& node);
  /// The first node on that way with a class; null if there is none.
  const Node* tagged(const Node& node);
  /// The first node on that way that is more than another name: an object's identity.
  const Node& home(const Node& node);
  std::vector<std::string> children(const Node& node);
  /// The literal, or the value of the expression.
  std::string text(const Node& node);

 private:
  struct Link {
    const Node* target;
    std::size_t length;  // of the chain of references that starts here
  };
  class Working;

  const Node* next(const Node& node);
  Found walk(const Node& scope, std::string_view path);
  void touch(const Node& node);
  double number(const Node& expression);
  double operand(const Node& expression, const Term& term);
  [[noreturn]] void fail(const Node& node, const char* at, const std::string& cause) const;

  const Tree& tree_;
  std::unordered_map<const Node*, Link> links_;
  std::unordered_map<const Node*, double> numbers_;
  std::vector<const Node*> working_;  // the references and expressions being worked out
};

}  // namespace sc::syntax
