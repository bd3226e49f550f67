#include <algorithm>
#include <set>

#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>

namespace sc {

AggregateKeyVal::AggregateKeyVal(const Ref<KeyVal>& first, const Ref<KeyVal>& second,
                                 const Ref<KeyVal>& third, const Ref<KeyVal>& fourth)
    : sources_{first, second, third, fourth} {
  std::erase_if(sources_, [](const Ref<KeyVal>& source) { return source.null(); });
  if (sources_.empty()) throw ProgrammingError("an AggregateKeyVal needs a source");
}

// The first source that has the key, or else a dangling reference there, or else the first.
KeyVal& AggregateKeyVal::source_of(const std::string& key) {
  KeyVal* dangling = nullptr;
  for (KeyVal* source : sources_) {
    const KeyInfo::State state = source->key_info(key).state;
    if (state == KeyInfo::Present) return *source;
    if (state == KeyInfo::Dangling && !dangling) dangling = source;
  }
  return dangling ? *dangling : *sources_.front();
}

// As source_of, but looks past plain groups, which only add keywords to a later source's object.
KeyVal& AggregateKeyVal::source_of_class(const std::string& key) {
  for (KeyVal* source : sources_) {
    const KeyInfo info = source->key_info(key);
    if (!info.classname.empty()) return *source;
    if (info.state == KeyInfo::Present && source->key_children(key).empty()) break;
  }
  return source_of(key);
}

int AggregateKeyVal::key_exists(const char* key) {
  KeyVal& source = source_of(key);
  const int found = source.exists(key);
  seterror(source.error());
  return found;
}

Ref<KeyValValue> AggregateKeyVal::key_value(const char* key, const KeyValValue& /*def*/) {
  KeyVal& source = source_of(key);
  Ref<KeyValValue> found = source.fetch(key);
  seterror(source.error());
  return found;
}

KeyVal::KeyInfo AggregateKeyVal::key_info(const std::string& key) {
  KeyInfo info = source_of_class(key).key_info(key);
  info.seen = source_of(key).key_info(key).seen;
  return info;
}

std::optional<std::string> AggregateKeyVal::key_text(const std::string& key) {
  return source_of(key).key_text(key);
}

std::vector<std::string> AggregateKeyVal::key_children(const std::string& key) {
  const std::string chosen = key_info(key).classname;
  std::vector<std::string> names;
  std::set<std::string> listed;
  for (KeyVal* source : sources_) {
    // The keywords of an object that another class has replaced are not the new class's.
    const std::string own = source->key_info(key).classname;
    if (!own.empty() && own != chosen) continue;
    for (std::string& name : source->key_children(key)) {
      if (listed.insert(name).second) names.push_back(std::move(name));
    }
  }
  return names;
}

KeyVal::Origin AggregateKeyVal::key_origin(const std::string& key, Origin::Part part) {
  if (key_info(key).state != KeyInfo::Absent) {
    return (part == Origin::Class ? source_of_class(key) : source_of(key)).key_origin(key, part);
  }
  return source_of_class(keypath::join(key, "..")).key_origin(key, part);
}

bool AggregateKeyVal::known_elsewhere(const KeyVal& owner, const std::string& key) {
  return std::ranges::any_of(sources_, [&](KeyVal* source) {
    return source != &owner && source->key_info(key).state == KeyInfo::Present;
  });
}

// Whether another source knows `key` or anything that references below it lead to.
bool AggregateKeyVal::reaches_elsewhere(KeyVal& owner, const std::string& key) {
  std::set<std::string> visited;
  for (std::vector<std::string> todo{key}; !todo.empty();) {
    const KeyInfo info = owner.key_info(todo.back());
    todo.pop_back();
    if (info.state != KeyInfo::Present || !visited.insert(info.truekey).second) continue;
    if (known_elsewhere(owner, info.truekey)) return true;
    for (const std::string& child : owner.key_children(info.truekey)) {
      todo.push_back(keypath::join(info.truekey, child));
    }
  }
  return false;
}

Ref<DescribedClass> AggregateKeyVal::key_object(const std::string& key,
                                                const std::type_info& wanted) {
  KeyVal& owner = source_of_class(key);
  const KeyInfo info = owner.key_info(key);
  if (!info.classname.empty()) {
    // Behind a prefix, the owner's root is not ours, and its true keys mean nothing to the others.
    const bool same_root = !info.truekey.starts_with(':');
    if (known_elsewhere(owner, key)) {
      return build(key, same_root ? keypath::canonical(key) : keypath::join("", key), wanted);
    }
    if (same_root && reaches_elsewhere(owner, key)) return build(key, info.truekey, wanted);
  }
  return owner.key_object(key, wanted);
}

void AggregateKeyVal::errortrace(std::ostream& out, int indent) {
  KeyVal::errortrace(out, indent);
  for (KeyVal* source : sources_) source->errortrace(out, indent + 2);
}

}  // namespace sc
