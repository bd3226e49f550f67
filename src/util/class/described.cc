// DescribedClass, and the names of types.
#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <set>

#include <boost/core/demangle.hpp>

#include <util/class/class.h>
#include <util/class/proxy.h>
#include <util/class/scexception.h>

namespace sc {

static ClassDesc DescribedClass_cd(typeid(DescribedClass), "DescribedClass", 1, nullptr,
                                   ClassDoc{"base of every class that an input can name"});
static ClassDesc DescribedClassProxy_cd(typeid(DescribedClassProxy), "DescribedClassProxy", 1,
                                        "public DescribedClass",
                                        ClassDoc{"base of classes that stand for another object"});

ClassDesc* DescribedClass::class_desc() const { return ClassDesc::class_desc(typeid(*this)); }
const char* DescribedClass::class_name() const { return type_name(typeid(*this)); }

int DescribedClass::class_version() const {
  const ClassDesc* desc = class_desc();
  return desc ? desc->version() : 0;
}

void DescribedClass::print(std::ostream& out) const { out << class_name() << '\n'; }

const char* type_name(const std::type_info& type) {
  static std::mutex mutex;
  static auto* const names = new std::set<std::string>;
  const ClassDesc* desc = ClassDesc::class_desc(type);
  const std::lock_guard lock(mutex);
  return names->insert(desc ? desc->name() : boost::core::demangle(type.name())).first->c_str();
}

void detail::throw_bad_cast(const DescribedClass& object, const std::type_info& wanted,
                            const char* format, ...) {
  std::array<char, 1024> context{};
  va_list args;
  va_start(args, format);
  std::vsnprintf(context.data(), context.size(), format, args);
  va_end(args);
  throw ProgrammingError(std::string(context.data()) + ": expected an object of class " +
                         type_name(wanted) + ", but got one of class " + object.class_name());
}

}  // namespace sc
