#include <algorithm>

#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>

namespace sc {
namespace {

// What the stored keys below `key` start with.
std::string stem(std::string_view key) {
  const std::string path = keypath::canonical(key);
  return path.empty() ? path : path + ':';
}

}  // namespace

void AssignedKeyVal::assign(Text key, const Ref<KeyValValue>& value) {
  if (!value) throw ProgrammingError("a null value was assigned to '" + key.str() + "'");
  values_[keypath::canonical(key)] = value;
}

void AssignedKeyVal::assign(Text key, const Ref<DescribedClass>& object) {
  assign(key, new KeyValValueRefDescribedClass(object));
}

// Inline, it crashes the device pass of Clang 15.
void AssignedKeyVal::clear() { values_.clear(); }

int AssignedKeyVal::key_exists(const char* key) {
  return key_value(key, KeyValValue()) || error() == HasNoValue;
}

Ref<KeyValValue> AssignedKeyVal::key_value(const char* key, const KeyValValue& /*def*/) {
  if (const auto found = values_.find(keypath::canonical(key)); found != values_.end()) {
    return found->second;
  }
  const std::string group = stem(key);
  const auto below = values_.lower_bound(group);
  seterror(below != values_.end() && below->first.starts_with(group) ? HasNoValue : UnknownKeyword);
  return nullptr;
}

std::vector<std::string> AssignedKeyVal::key_children(const std::string& key) {
  const std::string group = stem(key);
  std::vector<std::string> names;
  for (auto at = values_.lower_bound(group); at != values_.end() && at->first.starts_with(group);
       ++at) {
    std::string_view rest = std::string_view(at->first).substr(group.size());
    if (!rest.empty()) names.emplace_back(keypath::take_segment(rest));
  }
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair(keypath::index(name).value_or(name.npos), std::string_view(name));
  });
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

}  // namespace sc
