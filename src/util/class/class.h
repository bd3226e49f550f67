// Classes that can be looked up, and constructed, by name.
#pragma once

#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <typeinfo>
#include <vector>

#include <util/class/text.h>
#include <util/ref/ref.h>

namespace sc {

class ClassDesc;
class KeyVal;
class StateIn;

/// Base of every class that a ClassDesc describes.
class DescribedClass : public RefCount {
 public:
  /// Null if the object's own class is not registered.
  ClassDesc* class_desc() const;
  /// The registered name, or else the C++ name.
  const char* class_name() const;
  /// 0 if the class is not registered.
  int class_version() const;
  virtual void print(std::ostream& out = std::cerr) const;
};

/// An input keyword that a class reads. The name "0" stands for every array index.
struct Keyword {
  std::string name;
  std::string fallback;  ///< the default, as a user would write it
  std::string meaning;
};

/// What a class is for, and the keywords that it adds to its parents'. Input is checked against it.
struct ClassDoc {
  std::string summary;
  std::vector<Keyword> keywords = {};
};

/// One entry of a list such as "virtual public A, public B".
class ParentClass {
 public:
  enum Access { Private, Protected, Public };

  explicit ParentClass(const std::string& declaration);
  const char* name() const { return name_.c_str(); }
  Access access() const { return access_; }
  int is_virtual() const { return virtual_; }
  /// Null until the parent has registered.
  const ClassDesc* classdesc() const;

 private:
  std::string name_;
  Access access_ = Private;
  bool virtual_ = false;
};

class ParentClasses : public std::vector<ParentClass> {
 public:
  explicit ParentClasses(Text declarations);
  int n() const { return static_cast<int>(size()); }
  const ParentClass& parent(int i) const { return at(i); }
};

/// Registers a class for as long as it lives, so define it as a static object beside the class:
///
///     static ClassDesc X_cd(typeid(X), "X", 1, "public Base", create<X>, create<X>);
///
/// Classes may register in any order, and from any thread. Two types under one name are reported
/// when that name is looked up, since an exception during static initialization ends the program.
class ClassDesc {
 public:
  using DefaultCtor = DescribedClass* (*)();
  using KeyValCtor = DescribedClass* (*)(const Ref<KeyVal>&);
  using StateInCtor = DescribedClass* (*)(StateIn&);

  ClassDesc(const std::type_info& type, Text name, int version = 1, Text parents = {},
            DefaultCtor ctor = nullptr, KeyValCtor keyval_ctor = nullptr,
            StateInCtor statein_ctor = nullptr);
  ClassDesc(const std::type_info& type, Text name, int version, Text parents,
            std::optional<ClassDoc> doc, DefaultCtor ctor = nullptr,
            KeyValCtor keyval_ctor = nullptr, StateInCtor statein_ctor = nullptr);
  ClassDesc(const ClassDesc&) = delete;
  ClassDesc& operator=(const ClassDesc&) = delete;
  ~ClassDesc();

  const char* name() const { return name_.c_str(); }
  int version() const { return version_; }
  const std::type_info& type() const { return type_; }
  const ParentClasses& parents() const { return parents_; }
  /// Null if the class declares none.
  const ClassDoc* doc() const { return doc_ ? &*doc_ : nullptr; }

  /// This class, then its registered ancestors, nearest first and each once.
  std::vector<const ClassDesc*> lineage() const;
  /// True for `base` itself too.
  bool derives_from(const ClassDesc* base) const;
  /// The keywords that the lineage declares; the nearest declaration of a name counts.
  std::vector<Keyword> keywords() const;

  /// Each returns a new object, or null if that constructor was not registered.
  DescribedClass* create() const;
  DescribedClass* create(const Ref<KeyVal>& keyval) const;
  DescribedClass* create(StateIn& state) const;
  bool has_keyval_ctor() const { return keyval_ctor_ != nullptr; }

  /// Null for an unknown name. Throws ProgrammingError if two types have it.
  static ClassDesc* name_to_class_desc(Text name);
  static ClassDesc* class_desc(const std::type_info& type);
  /// A snapshot of the registered classes, by name.
  static std::map<std::string, ClassDesc*> all();
  static void list_all_classes(std::ostream& out = std::cerr);

  /// Loads a shared library for good, which registers its classes. Throws FileOperationFailed.
  static void load_plugin(const std::string& path);
  /// Loads the library that provides a class, as listed in a file `classes` (lines of "library
  /// Class...") in a folder of LD_LIBRARY_PATH, or in "." without one. Returns 0, or -1 if none
  /// does.
  static int load_class(Text name);

 private:
  const std::type_info& type_;
  std::string name_;
  int version_;
  ParentClasses parents_;
  std::optional<ClassDoc> doc_;
  DefaultCtor ctor_;
  KeyValCtor keyval_ctor_;
  StateInCtor statein_ctor_;
};

/// Constructors for ClassDesc's slots; the slot's type picks the overload.
template <class T>
DescribedClass* create() {
  return new T;
}
template <class T>
DescribedClass* create(const Ref<KeyVal>& keyval) {
  return new T(keyval);
}
template <class T>
DescribedClass* create(StateIn& state) {
  return new T(state);
}

template <class T>
ClassDesc* class_desc() {
  return ClassDesc::class_desc(typeid(T));
}
inline ClassDesc* class_desc(const DescribedClass* object) { return object->class_desc(); }

/// The registered name of a type, or else its C++ name. The text is never freed.
const char* type_name(const std::type_info& type);

namespace detail {
[[noreturn]] void throw_bad_cast(const DescribedClass& object, const std::type_info& wanted,
                                 const char* format, ...);
}

/// A dynamic_cast to the pointer type T that lets null through, and otherwise throws
/// ProgrammingError where it fails. The message starts with the printf-style text.
template <class T, class Pointer, class... Args>
T require_dynamic_cast(const Pointer& pointer, const char* format, Args... args) {
  if (!pointer) return nullptr;
  if (const T result = dynamic_cast<T>(&*pointer)) return result;
  detail::throw_bad_cast(*pointer, typeid(std::remove_pointer_t<T>), format, args...);
}

/// `static ForceLink<X> link_x;` makes the linker take X, and so its ClassDesc, out of a static
/// library. X's constructor from `Arg` must be defined in the file that holds the ClassDesc.
template <class T, class Arg = const Ref<KeyVal>&>
class ForceLink {
  static DescribedClass* construct(Arg arg) { return new T(arg); }
  DescribedClass* (*volatile anchor_)(Arg) = nullptr;

 public:
  ForceLink() { anchor_ = construct; }  // a volatile store, which no optimizer may drop
};

}  // namespace sc
