// ParsedKeyVal: files and streams in, and the parsed tree behind the KeyVal interface.
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>
#include <util/keyval/spelling.h>
#include <util/keyval/syntax/parser.h>
#include <util/keyval/syntax/resolver.h>
#include <util/keyval/syntax/writer.h>

namespace sc {
namespace {

namespace fs = std::filesystem;
using syntax::Node;
using syntax::Resolver;

[[noreturn]] void reject_source(Text name, const std::string& cause) {
  SourcePosition whole_file;
  whole_file.file = name;
  throw InputError(whole_file, cause);
}

void check_length(Text name, std::size_t bytes) {
  if (bytes <= keyval_limits::input_bytes) return;
  reject_source(name, "the input is longer than the limit of " +
                          std::to_string(keyval_limits::input_bytes >> 20) + " MiB");
}

std::string read_all(std::istream& in, Text name) {
  if (!in) reject_source(name, "the stream cannot be read");
  std::string text;
  std::array<char, 16384> block;
  while (const auto n = in.read(block.data(), block.size()).gcount()) {
    check_length(name, text.size() + n);
    text.append(block.data(), n);
  }
  if (in.bad()) reject_source(name, "reading failed: " + std::generic_category().message(errno));
  return text;
}

std::string similar_file(const fs::path& path) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator("." / path.parent_path(), unreadable)) {
    if (entry.path().filename() != path.filename()) names.push_back(entry.path().filename());
  }
  return detail::suggestion(path.filename().string(), names);
}

}  // namespace

struct ParsedKeyVal::Input {
  syntax::Tree tree;
  Resolver resolver{tree};
};

ParsedKeyVal::ParsedKeyVal() : input_(std::make_unique<Input>()) {}
ParsedKeyVal::ParsedKeyVal(Text path) : ParsedKeyVal() { read(path); }
ParsedKeyVal::ParsedKeyVal(std::istream& in) : ParsedKeyVal() { read(in); }
ParsedKeyVal::~ParsedKeyVal() = default;

ParsedKeyVal::ParsedKeyVal(Text prefix, const Ref<KeyVal>& keyval) : ParsedKeyVal() {
  const fs::path folder = keyval->get(prefix.str() + "dir", Text(std::getenv("SCLIBDIR")).str());
  const std::string files = prefix.str() + "files";
  const int n = keyval->count(files);
  if (n == 0 && keyval->exists(files) && keyval->error() == OK) {
    read((folder / keyval->get<std::string>(files)).string());
  }
  for (int i = 0; i < n; ++i) {
    read((folder / keyval->get<std::string>(files + ':' + std::to_string(i))).string());
  }
}

std::string ParsedKeyVal::read_file(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  if (!in) {
    const std::string cause = std::generic_category().message(errno);
    reject_source(path, "cannot open the input file: " + cause + similar_file(path));
  }
  return read_all(in, path);
}

void ParsedKeyVal::read(Text path) { parse_string(read_file(path.str()), path); }

void ParsedKeyVal::read(std::istream& in, Text source_name) {
  parse_string(read_all(in, source_name), source_name);
}

void ParsedKeyVal::parse_string(Text text, Text source_name) {
  check_length(source_name, text.size());
  input_->resolver.forget();
  syntax::parse(input_->tree, input_->tree.sources.add(source_name, text));
}

void ParsedKeyVal::write(std::ostream& out) const { syntax::write(input_->tree, out); }

std::vector<ParsedKeyVal::Duplicate> ParsedKeyVal::duplicates() const {
  const syntax::Sources& sources = input_->tree.sources;
  std::vector<Duplicate> found;
  for (const auto& [first, ignored] : input_->tree.duplicates) {
    found.push_back(
        {first->path(), sources.position(first->value_at), sources.position(ignored->value_at)});
  }
  return found;
}

int ParsedKeyVal::key_exists(const char* key) {
  const Node* node = input_->resolver.read(key);
  if (node && !node->has_text()) seterror(HasNoValue);
  return node != nullptr;
}

std::string ParsedKeyVal::stringrep(const char* key) {
  const Node* node = input_->resolver.read(Text(key));
  seterror(!node ? UnknownKeyword : node->has_text() ? OK : HasNoValue);
  return error() == OK ? input_->resolver.text(*node) : "";
}

const char* ParsedKeyVal::classname(const char* key) { return KeyVal::classname(key); }
const char* ParsedKeyVal::truekeyword(const char* key) {
  return keep(key_info(Text(key).str()).truekey);
}

KeyVal::KeyInfo ParsedKeyVal::key_info(const std::string& key) {
  Resolver& resolver = input_->resolver;
  const Resolver::Found found = resolver.find(key);
  if (!found.exact) return {};
  KeyInfo info{.state = KeyInfo::Dangling, .seen = found.node->seen, .referred = found.referred};
  if (!resolver.end(*found.node)) return info;
  info.state = KeyInfo::Present;
  info.referred |= found.node->kind == Node::Reference;
  info.truekey = resolver.home(*found.node).path();
  if (const Node* tagged = resolver.tagged(*found.node)) info.classname = tagged->classname();
  return info;
}

std::optional<std::string> ParsedKeyVal::key_text(const std::string& key) {
  const Resolver::Found found = input_->resolver.find(key);
  const Node* node = found.exact ? input_->resolver.end(*found.node) : nullptr;
  if (!node || !node->has_text()) return {};
  return input_->resolver.text(*node);
}

std::vector<std::string> ParsedKeyVal::key_children(const std::string& key) {
  const Resolver::Found found = input_->resolver.find(key);
  return found.exact ? input_->resolver.children(*found.node) : std::vector<std::string>();
}

KeyVal::Origin ParsedKeyVal::key_origin(const std::string& key, Origin::Part part) {
  Resolver& resolver = input_->resolver;
  const auto [node, exact, referred] = resolver.find(key);
  Origin origin{keypath::canonical(key)};
  const char* at = node->name_at;
  if (exact && part == Origin::Class) {
    if (const Node* tagged = resolver.tagged(*node)) at = tagged->branch->class_at;
  } else if (exact && part == Origin::Value) {
    const Node* end = resolver.end(*node);
    const Node* shown = end && end->has_text() ? end : node;
    if (shown->value_at) at = shown->value_at;
    origin.value = (shown->kind == Node::Reference ? "$" : "") + std::string(shown->text);
  }
  origin.position = input_->tree.sources.position(at);
  return origin;
}

int ParsedKeyVal::have_unseen() { return !input_->tree.unseen().empty(); }

void ParsedKeyVal::print_unseen(std::ostream& out) {
  for (const Node* node : input_->tree.unseen()) out << node->path() << '\n';
}

}  // namespace sc
