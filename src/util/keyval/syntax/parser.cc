// Recursive descent over this grammar:
//
//   definition = head "=" value | head ":" (definition | group | list) | table
//   head       = word [class] [parents] | word parents class | class
//   group      = "(" {definition} ")"
//   list       = "[" {definition | group | list} "]"
//   table      = "{" column {column} "}" "=" "{" {value} "}"
//   value      = word | reference | expression | "[" {value} "]"
#include <util/keyval/syntax/parser.h>

#include <util/keyval/keypath.h>
#include <util/keyval/limits.h>
#include <util/keyval/syntax/expression.h>
#include <util/keyval/syntax/scanner.h>

namespace sc::syntax {
namespace {

class Parser {
 public:
  Parser(Tree& tree, std::string_view text) : tree_(tree), in_(tree.sources, text) {}

  void input() {
    while (!in_.at_end()) {
      if (in_.peek() == ')' || in_.peek() == ']' || in_.peek() == '}') {
        in_.fail(in_.at(), std::string("this '") + in_.peek() + "' closes nothing; remove it");
      }
      definition(tree_.root());
    }
  }

 private:
  void definition(Node& scope) {
    if (in_.peek() == '{') return table(scope);
    const char* const at = in_.at();
    // The tree limits its own depth, but a head that is only a class nests without adding a key.
    if (++nesting_ > keyval_limits::depth) {
      in_.fail(at, "keys nest more than " + std::to_string(keyval_limits::depth) + " deep");
    }
    Node& node = head(scope);
    if (in_.accept('=')) {
      value(node);
    } else if (!in_.accept(':')) {
      lacks_value(node, at);
    } else if (!container(node)) {
      definition(node);
    }
    --nesting_;
  }

  // A keyword at `at` that neither '=' nor ':' follows.
  [[noreturn]] void lacks_value(const Node& node, const char* at) {
    const std::string name = node.name().substr(0, 40);
    if (name.starts_with("//") || name.starts_with("/*")) {
      in_.fail(at, "'" + name.substr(0, 2) + "' does not start a comment; write '%' instead");
    }
    if (name == ",") in_.fail(at, "a comma separates nothing in this language; remove it");
    const bool is_object = !node.classname().empty();
    if (!is_object && (in_.at_word() || in_.at_end() || in_.peek() == ']' || in_.peek() == ')')) {
      in_.fail(at, "'" + name +
                       "' is read as a keyword, but no '=' or ':' follows; write 'name = value', "
                       "'name = \"two words\"' or 'name = [1 2]'");
    }
    in_.unexpected(is_object
                       ? "':' after the class (an object without keywords is 'name<Class>: ()')"
                       : "'=' or ':' after '" + name + "'");
  }

  Node& head(Node& scope) {
    const char* const at = in_.at();
    const bool named = *at != '<';
    std::string_view name = named ? in_.word("a keyword") : "TOP";
    const bool had_parents = named && parents(name);

    std::string_view classname;
    const char* class_at = nullptr;
    if (in_.accept('<')) {
      class_at = in_.at();
      classname = in_.word("a class name");
      if (classname.empty()) in_.fail(class_at, "the class name is empty");
      if (!in_.accept('>')) in_.unexpected("'>' after the class name");
      if (named && !had_parents) parents(name);
    }

    Node& node = named || &scope == &tree_.root() ? descend(scope, name, at) : scope;
    if (class_at) tag(node, classname, class_at);
    return node;
  }

  // A list of parents, <<A,B>>, is only a part of the name.
  bool parents(std::string_view& name) {
    if (!in_.accept("<<")) return false;
    std::string full = std::string(name).append("<<").append(in_.word("a list of classes"));
    if (!in_.accept(">>")) in_.unexpected("'>>' after the list of classes");
    name = tree_.sources.keep(std::move(full.append(">>")));
    return true;
  }

  // A quoted keyword may hold ':', and then names the same path that a lookup of it would.
  Node& descend(Node& scope, std::string_view path, const char* at) {
    Node* node = &scope;
    for (std::string_view name; !(name = keypath::take_segment(path)).empty();) {
      if (name == "..") in_.fail(at, "'..' cannot be defined; it means the enclosing group");
      node = &tree_.child(*node, name, at);
    }
    if (node == &scope) in_.fail(at, "the keyword is empty");
    return *node;
  }

  void tag(Node& node, std::string_view classname, const char* at) {
    Node::Branch& branch = node.grow();
    if (!branch.class_at) {
      branch.classname = classname;
      branch.class_at = at;
    } else if (branch.classname != classname) {
      in_.fail(at, "'" + node.path() + "' already has the class " + std::string(branch.classname) +
                       ", from " + tree_.sources.position(branch.class_at).str());
    }
  }

  // Takes a group or a list if one is next.
  bool container(Node& node) {
    const char* const opening = in_.at();
    if (in_.accept('(')) {
      while (!in_.closes(opening)) definition(node);
    } else if (in_.accept('[')) {
      Node& list = tree_.assign(node, Node::List, opening);
      for (std::size_t i = 0; !in_.closes(opening); ++i) {
        Node& element = tree_.element(list, i, in_.at());
        if (!container(element)) definition(element);
      }
    }
    return in_.at() != opening;
  }

  void value(Node& node) {
    const char* const at = in_.at();
    if (in_.accept('[')) {
      Node& array = tree_.assign(node, Node::Array, at);
      for (std::size_t i = 0; !in_.closes(at); ++i) item(array, i, at);
    } else if (*at == '$') {
      const std::string_view path = in_.reference();
      tree_.assign(node, Node::Reference, at).text = path;
    } else if (*at == '(') {
      Expression expression = parse_expression(in_);
      Node& target = tree_.assign(node, Node::Expression, at);
      target.text = expression.text;
      tree_.expressions.emplace(&target, std::move(expression.terms));
    } else {
      const std::string_view word = in_.word("a value");
      tree_.assign(node, Node::Literal, at).text = word;
    }
  }

  // One value among several inside the bracket at `opening`. A definition among them most likely
  // means that the bracket should have closed before it.
  void item(Node& array, std::size_t index, const char* opening) {
    if (in_.peek() == '=' || in_.peek() == ':' || in_.peek() == '<') {
      const bool is_array = *opening == '[';
      in_.fail(opening,
               std::string("this '") + *opening + "' is still open at the '" + in_.peek() +
                   "' on line " + std::to_string(tree_.sources.position(in_.at()).line) +
                   (is_array ? "; add a ']', or write 'name: [ ... ]' for a list of definitions"
                             : "; add a '}'"));
    }
    in_.refuse_parenthesis_in_word();
    value(tree_.element(array, index, in_.at()));
  }

  void table(Node& scope) {
    const char* const header = in_.take(1).data();
    std::vector<Node*> columns;
    while (!in_.closes(header)) {
      const char* const at = in_.at();
      Node* column = &scope;
      do {
        column = &descend(*column, in_.word("a column name or '}'"), at);
      } while (in_.accept(':'));
      columns.push_back(&tree_.assign(*column, Node::List, at));
    }
    if (columns.empty()) in_.fail(header, "a table needs a column; write { a b } = { 1 2 }");
    if (!in_.accept('=')) in_.unexpected("'=' after the table's columns");
    const char* const body = in_.at();
    if (!in_.accept('{')) in_.unexpected("'{' and the table's cells");

    const std::size_t width = columns.size();
    const char* row = body;
    std::size_t cells = 0;
    for (; !in_.closes(body); ++cells) {
      if (cells % width == 0) row = in_.at();
      item(*columns[cells % width], cells / width, body);
    }
    if (cells % width != 0) {
      in_.fail(row, "the table's last row has " + std::to_string(cells % width) + " of " +
                        std::to_string(width) + " cells; add the missing ones, here or in an " +
                        "earlier row (the next column is '" + columns[cells % width]->name() +
                        "')");
    }
  }

  Tree& tree_;
  Scanner in_;
  std::size_t nesting_ = 0;
};

}  // namespace

void parse(Tree& tree, std::string_view text) { Parser(tree, text).input(); }

}  // namespace sc::syntax
