// KeyVal: scalar reads, status and errors.
#include <util/keyval/base.h>

#include <algorithm>
#include <array>

#include <util/keyval/keypath.h>
#include <util/keyval/number.h>
#include <util/keyval/spelling.h>

namespace sc {

detail::Query::Query(Text key, int n, std::initializer_list<long> indices, const KeyValValue& def)
    : key(key), def(def) {
  if (std::cmp_greater(n, indices.size())) {
    throw ProgrammingError("a read of '" + this->key + "' announces " + std::to_string(n) +
                           " indices, but gives " + std::to_string(indices.size()));
  }
  for (int i = 0; i < n; ++i) {
    this->key += (this->key.empty() ? "" : ":") + std::to_string(indices.begin()[i]);
  }
}

// The stored value, or null with the reason in error().
Ref<KeyValValue> KeyVal::fetch(const std::string& key) {
  seterror(OK);
  Ref<KeyValValue> found = key_value(key.c_str(), KeyValValue());
  if (error_ != OK) found.clear();
  if (error_ == OK && !found) seterror(UnknownKeyword);
  if (verbose_ && found) std::clog << key << " = " << *found << '\n';
  if (verbose_ && !found) std::clog << key << ": " << errormsg() << '\n';
  return found;
}

template <class T>
T KeyVal::read(const Query& query) {
  T result{};
  const Ref<KeyValValue> found = fetch(query.key);
  if (const auto& text = found ? found->text() : std::nullopt) {
    const std::string cause = detail::parse(*text, result);
    if (cause.empty()) return result;
    reject(query.key, cause);
  }
  if (found || error_ == HasNoValue) {
    const bool is_object = found || !key_info(query.key).classname.empty();
    constexpr bool is_text = detail::OneOf<T, std::string, char>;
    if (is_object && !is_text) reject(query.key, "expected a value, but this is an object");
    seterror(is_object ? WrongType : HasNoValue);
  }
  if (const auto& text = query.def.text()) {
    const std::string cause = detail::parse(*text, result);
    if (!cause.empty()) {
      throw ProgrammingError("the default " + *text + " for '" + query.key + "': " + cause);
    }
  }
  return result;
}

// Whether the input mentions `key` at all, if only as a dangling reference.
bool KeyVal::written(const std::string& key) { return exists(key) || is_dangling(key); }

template <detail::Scalar T>
T KeyVal::get(Text key) {
  T result = read<T>(Query(key));
  if (error_ == OK) return result;
  if (error_ != UnknownKeyword) reject(key, "expected a single value, not a group or an array");
  if (written(key.str())) reject(key, "this reference leads to no key");
  const std::string name =
      detail::near_miss(key.substr(key.rfind(':') + 1), children(keypath::join(key, "..")));
  reject(key, "this keyword is required" + (name.empty() ? "" : "; is '" + name + "' a slip?"));
}

template <detail::Scalar T>
T KeyVal::get(Text key, T fallback) {
  return written(key.str()) ? get<T>(key) : std::move(fallback);
}

#define INSTANTIATE(T)                   \
  template T KeyVal::read(const Query&); \
  template T KeyVal::get(Text);          \
  template T KeyVal::get(Text, T);
INSTANTIATE(bool)
INSTANTIATE(char)
INSTANTIATE(int)
INSTANTIATE(long)
INSTANTIATE(std::size_t)
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::string)
#undef INSTANTIATE

int KeyVal::get_bounded(Text key, int fallback, int least, int most) {
  const int value = get(key, fallback);
  if (value < least || value > most) {
    reject(key, "out of range: it must be from " + std::to_string(least) + " to " +
                    std::to_string(most));
  }
  return value;
}

std::size_t KeyVal::get_size(Text key) { return get<std::size_t>(key); }
std::size_t KeyVal::get_size(Text key, std::size_t fallback) { return get(key, fallback); }

int KeyVal::read_exists(const Query& query) {
  seterror(OK);
  if (key_exists(query.key.c_str())) return 1;
  seterror(UnknownKeyword);
  return 0;
}

int KeyVal::read_count(const Query& query) {
  int n = 0;
  while (written(Query(query.key, n).key)) ++n;
  const bool is_array = n > 0 || (exists(query.key) && error_ == HasNoValue);
  seterror(is_array ? OK : UnknownKeyword);
  return n;
}

char* KeyVal::read_pchar(const Query& query) {
  const auto text = read<std::string>(query);
  if (error_ != OK && !query.def.text()) return nullptr;
  char* const copy = new char[text.size() + 1]();
  text.copy(copy, text.size());
  return copy;
}

Ref<KeyValValue> KeyVal::read_value(const Query& query) {
  if (classname(query.key)) return new KeyValValueRefDescribedClass(read_object(query));
  Ref<KeyValValue> found = fetch(query.key);
  if (!found && (query.def.text() || query.def.object())) return new KeyValValue(query.def);
  return found;
}

std::vector<std::string> KeyVal::children(Text key) { return key_children(key.str()); }
SourcePosition KeyVal::position(Text key) { return key_origin(key.str(), Origin::Value).position; }

void KeyVal::reject(Text key, Text cause) { reject_part(key.str(), Origin::Value, cause); }

void KeyVal::reject_part(const std::string& key, Origin::Part part, Text cause) {
  const Origin origin = key_origin(key, part);
  seterror(WrongType);
  throw InputError(origin.position, cause, origin.path, origin.value);
}

void KeyVal::require_known(Text group, const std::vector<std::string>& names) {
  for (const std::string& child : children(group)) {
    if (std::ranges::count(names, keypath::index(child) ? "0" : child) == 0 &&
        std::ranges::count(names, child) == 0) {
      reject_part(keypath::join(group, child), Origin::Name,
                  "unknown keyword" + detail::suggestion_or_list(child, names));
    }
  }
}

const char* KeyVal::errormsg(KeyValError error) {
  constexpr std::array messages{"no error", "the keyword has no value",
                                "the value has the wrong type", "the keyword is not in the input",
                                "the operation failed"};
  return messages.at(error);
}

void KeyVal::errortrace(std::ostream& out, int indent) {
  out << std::string(indent, ' ') << type_name(typeid(*this)) << ": " << errormsg() << '\n';
}

void KeyVal::print_unseen(std::ostream& out) {
  out << type_name(typeid(*this)) << " does not track which keywords were read\n";
}

KeyVal::KeyInfo KeyVal::key_info(const std::string& key) {
  const KeyValError status = error_;
  const bool present = exists(key);
  seterror(status);
  return {.state = present ? KeyInfo::Present : KeyInfo::Absent,
          .truekey = keypath::canonical(key)};
}

std::optional<std::string> KeyVal::key_text(const std::string& key) {
  const Ref<KeyValValue> found = fetch(key);
  return found ? found->text() : std::nullopt;
}

std::vector<std::string> KeyVal::key_children(const std::string& key) {
  std::vector<std::string> names(count(key));
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  return names;
}

KeyVal::Origin KeyVal::key_origin(const std::string& key, Origin::Part /*part*/) {
  return {keypath::canonical(key), key_text(key).value_or("")};
}

}  // namespace sc
