// The parsed input, as written: references and expressions are not resolved here.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <util/keyval/syntax/source.h>

namespace sc::syntax {

/// One step of an expression in postfix order.
struct Term {
  enum Kind : char {
    Number,
    Reference,
    Negate,
    Add = '+',
    Subtract = '-',
    Times = '*',
    Over = '/'
  };
  Kind kind;
  const char* at;
  double number = 0;
  std::string_view reference = {};
};

/// A key. It may have a value, a class and children all at once.
struct Node {
  /// An Array is `= [...]`. A List is `: [...]` or a table's column.
  enum Kind : std::uint8_t { Unset, Literal, Expression, Reference, Array, List };

  /// What leaves, which are most nodes, do without.
  struct Branch {
    std::vector<Node*> elements;  ///< children 0, 1, ..., as far as they came in order
    std::vector<Node*> named;     ///< the other children
    std::string_view classname;
    const char* class_at = nullptr;
  };

  Node* parent = nullptr;
  std::string_view word;  ///< the name; empty for an element, which `index` names
  std::string_view text;  ///< the literal, the expression as written, or the reference's path
  const char* name_at = nullptr;
  const char* value_at = nullptr;
  std::unique_ptr<Branch> branch;
  std::uint32_t index = 0;
  std::uint16_t depth = 0;
  Kind kind = Unset;
  mutable bool seen = false;

  bool has_text() const { return kind == Literal || kind == Expression; }
  bool is_sequence() const { return kind == Array || kind == List; }
  std::string_view classname() const { return branch ? branch->classname : std::string_view(); }
  std::string name() const { return word.empty() ? std::to_string(index) : std::string(word); }
  std::string path() const;
  std::vector<const Node*> children() const;
  Branch& grow();
};

/// Nodes by parent and word. It probes one flat array, since a node-based map spends most of a
/// large parse on cache misses.
class NameIndex {
 public:
  Node* find(const Node& parent, std::string_view word) const;
  void insert(Node& node);

 private:
  struct Slot {
    std::size_t hash = 0;
    Node* node = nullptr;
  };

  void place(const Slot& slot);

  std::vector<Slot> slots_ = std::vector<Slot>(64);  // a power of two, at most half in use
  std::size_t used_ = 0;
};

/// Finding and adding a child take constant time.
class Tree {
 public:
  Tree() { nodes_.emplace_back(); }
  Node& root() { return nodes_.front(); }
  const Node& root() const { return nodes_.front(); }

  Node* find(const Node& parent, std::string_view name) const;
  /// The child of that name or index, which is added if it is new. `at` is where it was written.
  Node& child(Node& parent, std::string_view name, const char* at);
  Node& element(Node& parent, std::size_t index, const char* at);
  /// Gives `node` a value of some kind, and returns the node to fill in. If it has a value
  /// already, that is a stand-in outside the tree, and the pair is noted as a duplicate.
  /// Only a List reopens, as a group does: basis sets that MPQC ships are read that way.
  Node& assign(Node& node, Node::Kind kind, const char* at);

  /// The outermost nodes that were never read.
  std::vector<const Node*> unseen() const;

  Sources sources;
  std::vector<std::pair<const Node*, const Node*>> duplicates;
  std::unordered_map<const Node*, std::vector<Term>> expressions;

 private:
  Node& add(Node& parent, const char* at);

  std::deque<Node> nodes_;
  NameIndex named_;
};

}  // namespace sc::syntax
