#include <util/keyval/syntax/tree.h>

#include <util/keyval/keypath.h>
#include <util/keyval/limits.h>

namespace sc::syntax {
namespace {

std::size_t hash_name(const Node* parent, std::string_view word) {
  constexpr std::size_t mixer = 0x9E3779B97F4A7C15;  // spreads addresses that differ in few bits
  return std::hash<std::string_view>()(word) ^ (std::hash<const Node*>()(parent) * mixer >> 32);
}

void collect_unseen(const Node& node, std::vector<const Node*>& found) {
  for (const Node* child : node.children()) {
    if (child->seen) {
      collect_unseen(*child, found);
    } else {
      found.push_back(child);
    }
  }
}

}  // namespace

std::string Node::path() const {
  if (!parent) return {};
  return parent->parent ? parent->path().append(1, ':').append(name()) : name();
}

std::vector<const Node*> Node::children() const {
  if (!branch) return {};
  std::vector<const Node*> all(branch->elements.begin(), branch->elements.end());
  all.insert(all.end(), branch->named.begin(), branch->named.end());
  return all;
}

Node::Branch& Node::grow() {
  if (!branch) branch = std::make_unique<Branch>();
  return *branch;
}

Node* NameIndex::find(const Node& parent, std::string_view word) const {
  const std::size_t hash = hash_name(&parent, word);
  for (std::size_t i = hash;; ++i) {
    const auto [its_hash, node] = slots_[i & (slots_.size() - 1)];
    if (!node || (its_hash == hash && node->parent == &parent && node->word == word)) return node;
  }
}

void NameIndex::insert(Node& node) {
  if (2 * ++used_ > slots_.size()) {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.node) place(slot);
    }
  }
  place({hash_name(node.parent, node.word), &node});
}

void NameIndex::place(const Slot& slot) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t i = slot.hash & mask;
  while (slots_[i].node) i = (i + 1) & mask;
  slots_[i] = slot;
}

Node* Tree::find(const Node& parent, std::string_view name) const {
  if (!parent.branch) return nullptr;
  const std::vector<Node*>& elements = parent.branch->elements;
  if (const auto i = keypath::index(name); i && *i < elements.size()) return elements[*i];
  return named_.find(parent, name);
}

Node& Tree::add(Node& parent, const char* at) {
  if (parent.depth == keyval_limits::depth) {
    throw InputError(sources.position(at),
                     "keys nest more than " + std::to_string(keyval_limits::depth) + " deep");
  }
  Node& node = nodes_.emplace_back();
  node.parent = &parent;
  node.name_at = at;
  node.depth = parent.depth + 1;
  return node;
}

Node& Tree::child(Node& parent, std::string_view name, const char* at) {
  if (Node* known = find(parent, name)) return *known;
  Node::Branch& branch = parent.grow();
  if (keypath::index(name) == branch.elements.size()) {
    return element(parent, branch.elements.size(), at);
  }
  Node& node = add(parent, at);
  node.word = name;
  named_.insert(node);
  return *branch.named.emplace_back(&node);
}

Node& Tree::element(Node& parent, std::size_t index, const char* at) {
  Node::Branch& branch = parent.grow();
  if (index < branch.elements.size()) return *branch.elements[index];
  if (!branch.named.empty()) {
    const std::string name = std::to_string(index);
    if (Node* known = find(parent, name)) return *known;
    if (index > branch.elements.size()) return child(parent, sources.keep(name), at);
  }
  Node& node = add(parent, at);
  node.index = index;
  return *branch.elements.emplace_back(&node);
}

Node& Tree::assign(Node& node, Node::Kind kind, const char* at) {
  if (kind == Node::List && node.kind == Node::List) return node;
  Node* target = &node;
  if (node.kind != Node::Unset) {
    target = &add(*node.parent, at);
    target->word = node.word;
    target->index = node.index;
    duplicates.emplace_back(&node, target);
  }
  target->kind = kind;
  target->value_at = at;
  return *target;
}

std::vector<const Node*> Tree::unseen() const {
  std::vector<const Node*> found;
  collect_unseen(root(), found);
  return found;
}

}  // namespace sc::syntax
