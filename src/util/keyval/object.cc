// KeyVal: objects. Finds their classes, checks their keywords, constructs and shares them.
#include <algorithm>
#include <filesystem>

#include <util/class/proxy.h>
#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>
#include <util/keyval/spelling.h>

namespace sc {
namespace {

// The keyword that any object may use to name the library that provides its class.
constexpr const char* plugin_keyword = "plugin";

// Whether the declared parents prove that objects of `desc` are not of type `wanted`.
bool cannot_be(const ClassDesc& desc, const std::type_info& wanted) {
  const ClassDesc* base = ClassDesc::class_desc(wanted);
  if (!base || desc.derives_from(base) || desc.derives_from(class_desc<DescribedClassProxy>())) {
    return false;
  }
  const auto names_its_parents = [](const ClassDesc* ancestor) {
    if (ancestor->parents().empty()) return ancestor->type() == typeid(DescribedClass);
    return std::ranges::all_of(ancestor->parents(), &ParentClass::classdesc);
  };
  return std::ranges::all_of(desc.lineage(), names_its_parents);
}

// The classes that an input could name where a `wanted` is needed.
std::vector<std::string> candidates(const std::type_info& wanted) {
  std::vector<std::string> names;
  for (const auto& [name, desc] : ClassDesc::all()) {
    if (desc->has_keyval_ctor() && !cannot_be(*desc, wanted)) names.push_back(name);
  }
  return names;
}

std::vector<std::string> keyword_names(const ClassDesc& desc) {
  std::vector<std::string> names;
  for (const Keyword& keyword : desc.keywords()) names.push_back(keyword.name);
  return names;
}

bool declares_all_keywords(const ClassDesc& desc) {
  return std::ranges::all_of(desc.lineage(), &ClassDesc::doc);
}

// Holds a count without ever deleting, so that a KeyVal that no Ref owns can lend itself out.
class Pin {
 public:
  explicit Pin(const RefCount& object) : object_(object) { object_.reference(); }
  Pin(const Pin&) = delete;
  ~Pin() { object_.dereference(); }

 private:
  const RefCount& object_;
};

}  // namespace

// An input that is one unnamed object keeps it under TOP, and a read without a key means that.
std::string KeyVal::object_key(Text key) {
  const bool top =
      key.empty() && key_info("").classname.empty() && !key_info("TOP").classname.empty();
  return top ? "TOP" : key.str();
}

const char* KeyVal::classname(Text key) { return keep(key_info(object_key(key)).classname); }

Ref<DescribedClass> KeyVal::read_object(const Query& query) {
  const std::string key = object_key(query.key);
  if (!exists(key)) return query.def.object();
  const bool is_group = error_ == HasNoValue;
  const Ref<DescribedClass> found = key_object(key, typeid(DescribedClass));
  seterror(found ? OK : is_group ? HasNoValue : WrongType);
  return found ? found : query.def.object();
}

Ref<DescribedClass> KeyVal::require_object(Text key, const std::type_info& wanted) {
  const std::string path = object_key(key);
  Ref<DescribedClass> found = exists(path) ? key_object(path, wanted) : Ref<DescribedClass>();
  if (!found && validate(path, wanted)) reject(path, "this proxy gave no object");
  seterror(found ? OK : UnknownKeyword);
  return found;
}

const ClassDesc* KeyVal::validate(Text key, const std::type_info& wanted) {
  const std::string path = object_key(key);
  if (!written(path)) return nullptr;
  const KeyInfo info = key_info(path);
  if (info.state == KeyInfo::Dangling) reject(path, "this reference leads to no key");
  if (!info.classname.empty()) return &check_class(path, info.classname, wanted);

  const Ref<KeyValValue> found = fetch(path);
  if (found && found->object()) return found->object()->class_desc();
  const std::vector<std::string> names = candidates(wanted);
  std::string example = detail::near_miss(key_text(path).value_or(""), names);
  const std::string list = example.empty() ? detail::suggestion_or_list("", names) : "";
  if (example.empty()) example = "Class";
  reject(path, "expected an object, written as " + path.substr(path.rfind(':') + 1) + '<' +
                   example + ">: ( ... )" + list);
}

void KeyVal::reject_class(Text key, Text name, const std::type_info& wanted) {
  reject_part(object_key(key), Origin::Class,
              name.str() + " is not a " + type_name(wanted) +
                  detail::suggestion_or_list(name, candidates(wanted)));
}

void KeyVal::load_plugin(const std::string& key) {
  if (!written(key)) return;
  const std::filesystem::path file = position(key).file;
  try {
    ClassDesc::load_plugin("." / file.parent_path() / get<std::string>(key));
  } catch (const FileOperationFailed& failure) {
    reject(key, failure.description());
  }
}

const ClassDesc& KeyVal::check_class(const std::string& key, const std::string& name,
                                     const std::type_info& wanted) {
  load_plugin(keypath::join(key, plugin_keyword));
  const ClassDesc* desc = ClassDesc::name_to_class_desc(name);
  if (!desc) {
    reject_part(key, Origin::Class,
                "unknown class " + name + detail::suggestion_or_list(name, candidates(wanted)));
  }
  if (cannot_be(*desc, wanted)) reject_class(key, name, wanted);
  if (!desc->has_keyval_ctor()) {
    const bool any = wanted == typeid(DescribedClass);
    reject_part(key, Origin::Class,
                name + " cannot be built from input: it registers no KeyVal constructor" +
                    detail::suggestion_or_list("", candidates(any ? desc->type() : wanted)));
  }
  if (declares_all_keywords(*desc)) {
    std::vector<std::string> names = keyword_names(*desc);
    names.emplace_back(plugin_keyword);
    require_known(key, names);
  }
  return *desc;
}

Ref<DescribedClass> KeyVal::construct(const std::string& key, const ClassDesc& desc) {
  const Pin pin(*this);
  Ref<DescribedClass> object = desc.create(new PrefixKeyVal(this, key));

  // The class may have keywords that it does not declare, so only a likely slip is an error.
  const std::vector<std::string> names = keyword_names(desc);
  for (const std::string& child : children(key)) {
    const std::string path = keypath::join(key, child);
    if (std::ranges::count(names, child) > 0 || key_info(path).seen) continue;
    const std::string hint = detail::suggestion(child, names);
    if (!hint.empty()) reject_part(path, Origin::Name, "unknown keyword" + hint);
  }

  auto* const proxy = dynamic_cast<DescribedClassProxy*>(object.pointer());
  return proxy ? proxy->object() : object;
}

Ref<DescribedClass> KeyVal::describedclass(Text classname) {
  Ref<DescribedClass> object =
      construct("", check_class("", classname.str(), typeid(DescribedClass)));
  seterror(OK);
  return object;
}

Ref<DescribedClass> KeyVal::key_object(const std::string& key, const std::type_info& wanted) {
  const KeyInfo info = key_info(key);
  if (!info.classname.empty()) return build(key, info.truekey, wanted);
  const Ref<KeyValValue> found = fetch(key);
  return found ? found->object() : Ref<DescribedClass>();
}

Ref<DescribedClass> KeyVal::build(const std::string& key, const std::string& home,
                                  const std::type_info& wanted) {
  if (const auto cached = objects_.find(home); cached != objects_.end()) return cached->second;
  if (auto link = std::ranges::find(building_, home); link != building_.end()) {
    std::string chain;
    for (; link != building_.end(); ++link) chain.append(*link).append(" -> ");
    reject(key, "this object is needed to construct itself: " + chain + home);
  }
  if (building_.size() == keyval_limits::depth) {
    reject(key, "objects nest more than " + std::to_string(keyval_limits::depth) + " deep");
  }

  const ClassDesc& desc = check_class(home, key_info(home).classname, wanted);
  building_.push_back(home);
  try {
    objects_.emplace(home, construct(home, desc));
  } catch (...) {
    building_.pop_back();
    throw;
  }
  building_.pop_back();
  return objects_.at(home);
}

}  // namespace sc
