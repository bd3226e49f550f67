#include <util/keyval/syntax/writer.h>

#include <algorithm>

#include <util/keyval/keypath.h>
#include <util/keyval/syntax/scanner.h>

namespace sc::syntax {
namespace {

// Whether `= value` can say all there is to a node, apart from its own class.
bool is_value(const Node& node) {
  if (node.kind == Node::Unset) return false;
  if (!node.branch) return true;
  if (!node.branch->named.empty()) return false;
  return std::ranges::all_of(node.branch->elements, [&](const Node* element) {
    return node.is_sequence() && element->classname().empty() && is_value(*element);
  });
}

// No word holds a quote or a line feed, since the parser could not have read it.
void write_word(std::string_view word, std::ostream& out) {
  const char* const quote = is_bare_word(word) ? "" : "\"";
  out << quote << word << quote;
}

void write_reference(std::string_view path, std::ostream& out) {
  out << (path.starts_with(':') ? "$:" : "$");
  std::string_view name = keypath::take_segment(path);
  write_word(name, out);
  while (!(name = keypath::take_segment(path)).empty()) write_word(name, out << ':');
}

void write_value(const Node& node, std::ostream& out) {
  if (node.kind == Node::Literal) {
    write_word(node.text, out);
  } else if (node.kind == Node::Reference) {
    write_reference(node.text, out);
  } else if (node.kind == Node::Expression) {
    out << node.text;
  } else {
    out << '[';
    for (const Node* element : node.children()) write_value(*element, out << ' ');
    out << " ]";
  }
}

void write_definition(const Node& node, std::ostream& out) {
  const std::string margin(std::size_t{2} * (node.depth - 1), ' ');
  const auto write_head = [&] {
    write_word(node.name(), out << margin);
    if (node.classname().empty()) return;
    write_word(node.classname(), out << '<');
    out << '>';
  };

  const bool complete = is_value(node);
  if (complete || (node.kind != Node::Unset && !node.is_sequence())) {
    write_head();
    write_value(node, out << " = ");
    out << '\n';
  }
  if (complete) return;
  const std::vector<const Node*> children = node.children();
  write_head();
  out << (children.empty() ? ": (" : ": (\n");
  for (const Node* child : children) write_definition(*child, out);
  out << (children.empty() ? "" : margin) << ")\n";
}

}  // namespace

void write(const Tree& tree, std::ostream& out) {
  for (const Node* node : tree.root().children()) write_definition(*node, out);
}

}  // namespace sc::syntax
