// ClassDesc and the registry behind it.
#include <util/class/class.h>

#include <algorithm>
#include <mutex>
#include <sstream>
#include <typeindex>

#include <util/class/scexception.h>

namespace sc {
namespace {

// Equal keys stay in order of registration, and the first counts.
struct Registry {
  std::mutex mutex;
  std::multimap<std::string_view, ClassDesc*> by_name;
  std::multimap<std::type_index, ClassDesc*> by_type;
};

// Made on first use and never destroyed, so that static objects may use it in any order.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

ParentClass::ParentClass(const std::string& declaration) {
  std::istringstream words(declaration);
  for (std::string word; words >> word;) {
    if (word == "virtual") {
      virtual_ = true;
    } else if (word == "public") {
      access_ = Public;
    } else if (word == "protected") {
      access_ = Protected;
    } else if (word != "private") {
      name_ = word;
    }
  }
}

const ClassDesc* ParentClass::classdesc() const { return ClassDesc::name_to_class_desc(name_); }

ParentClasses::ParentClasses(Text declarations) {
  std::istringstream list(declarations.str());
  for (std::string declaration; std::getline(list >> std::ws, declaration, ',');) {
    emplace_back(declaration);
  }
}

ClassDesc::ClassDesc(const std::type_info& type, Text name, int version, Text parents,
                     DefaultCtor ctor, KeyValCtor keyval_ctor, StateInCtor statein_ctor)
    : ClassDesc(type, name, version, parents, std::nullopt, ctor, keyval_ctor, statein_ctor) {}

ClassDesc::ClassDesc(const std::type_info& type, Text name, int version, Text parents,
                     std::optional<ClassDoc> doc, DefaultCtor ctor, KeyValCtor keyval_ctor,
                     StateInCtor statein_ctor)
    : type_(type),
      name_(name),
      version_(version),
      parents_(parents),
      doc_(std::move(doc)),
      ctor_(ctor),
      keyval_ctor_(keyval_ctor),
      statein_ctor_(statein_ctor) {
  const std::lock_guard lock(registry().mutex);
  registry().by_name.emplace(name_, this);
  registry().by_type.emplace(type_, this);
}

ClassDesc::~ClassDesc() {
  const auto is_this = [this](const auto& entry) { return entry.second == this; };
  const std::lock_guard lock(registry().mutex);
  std::erase_if(registry().by_name, is_this);
  std::erase_if(registry().by_type, is_this);
}

std::vector<const ClassDesc*> ClassDesc::lineage() const {
  std::vector<const ClassDesc*> found{this};
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (const ParentClass& parent : found[i]->parents()) {
      const ClassDesc* desc = parent.classdesc();
      if (desc && std::ranges::count(found, desc) == 0) found.push_back(desc);
    }
  }
  return found;
}

bool ClassDesc::derives_from(const ClassDesc* base) const {
  return base && std::ranges::any_of(lineage(), [base](const ClassDesc* ancestor) {
           return ancestor->type_ == base->type_;
         });
}

std::vector<Keyword> ClassDesc::keywords() const {
  std::vector<Keyword> found;
  for (const ClassDesc* ancestor : lineage()) {
    if (!ancestor->doc()) continue;
    for (const Keyword& keyword : ancestor->doc()->keywords) {
      if (std::ranges::count(found, keyword.name, &Keyword::name) == 0) found.push_back(keyword);
    }
  }
  return found;
}

DescribedClass* ClassDesc::create() const { return ctor_ ? ctor_() : nullptr; }

DescribedClass* ClassDesc::create(const Ref<KeyVal>& keyval) const {
  return keyval_ctor_ ? keyval_ctor_(keyval) : nullptr;
}

DescribedClass* ClassDesc::create(StateIn& state) const {
  return statein_ctor_ ? statein_ctor_(state) : nullptr;
}

ClassDesc* ClassDesc::name_to_class_desc(Text name) {
  const std::lock_guard lock(registry().mutex);
  const auto [first, last] = registry().by_name.equal_range(name);
  for (auto other = first; other != last; ++other) {
    if (other->second->type_ != first->second->type_) {
      throw ProgrammingError("two different classes are registered as " + name.str() +
                             "; rename one of them");
    }
  }
  return first == last ? nullptr : first->second;
}

ClassDesc* ClassDesc::class_desc(const std::type_info& type) {
  const std::lock_guard lock(registry().mutex);
  const auto [first, last] = registry().by_type.equal_range(type);
  return first == last ? nullptr : first->second;
}

std::map<std::string, ClassDesc*> ClassDesc::all() {
  const std::lock_guard lock(registry().mutex);
  return {registry().by_name.begin(), registry().by_name.end()};
}

void ClassDesc::list_all_classes(std::ostream& out) {
  for (const auto& [name, desc] : all()) {
    out << name;
    const char* separator = ": ";
    for (const ParentClass& parent : desc->parents()) {
      out << std::exchange(separator, ", ") << parent.name();
    }
    out << '\n';
  }
}

}  // namespace sc
