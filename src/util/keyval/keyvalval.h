// Single values: what a KeyVal stores, and the defaults that its readers pass.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include <util/class/class.h>

namespace sc {

/// Nothing, an object, or a scalar. Scalars are held as text that loses no digit, so that any of
/// them converts to any type by the same rules as a value in a file.
class KeyValValue : public RefCount {
 public:
  enum KeyValValueError { OK, WrongType };

  KeyValValue() = default;

  const std::optional<std::string>& text() const { return text_; }
  const Ref<DescribedClass>& object() const { return object_; }

  /// Each stores the value in `out`, or leaves `out` alone and returns WrongType.
  KeyValValueError booleanvalue(int& out) const;
  KeyValValueError doublevalue(double& out) const;
  KeyValValueError floatvalue(float& out) const;
  KeyValValueError charvalue(char& out) const;
  KeyValValueError intvalue(int& out) const;
  KeyValValueError longvalue(long& out) const;
  KeyValValueError sizevalue(std::size_t& out) const;
  /// The text stays with this value.
  KeyValValueError pcharvalue(const char*& out) const;
  KeyValValueError stringvalue(std::string& out) const;
  KeyValValueError describedclassvalue(Ref<DescribedClass>& out) const;

  void print(std::ostream& out = std::cerr) const;

 protected:
  std::optional<std::string> text_;
  Ref<DescribedClass> object_;
};

std::ostream& operator<<(std::ostream& out, const KeyValValue& value);

struct KeyValValueboolean : KeyValValue {
  KeyValValueboolean(int value = 0) { text_ = value ? "1" : "0"; }
};
struct KeyValValuedouble : KeyValValue {
  KeyValValuedouble(double value = 0);
};
struct KeyValValuefloat : KeyValValuedouble {
  KeyValValuefloat(float value = 0) : KeyValValuedouble(value) {}
};
struct KeyValValuechar : KeyValValue {
  KeyValValuechar(char value = 0) { text_ = std::string(1, value); }
};
struct KeyValValuelong : KeyValValue {
  KeyValValuelong(long value = 0) { text_ = std::to_string(value); }
};
struct KeyValValueint : KeyValValuelong {
  KeyValValueint(int value = 0) : KeyValValuelong(value) {}
};
struct KeyValValuesize : KeyValValue {
  KeyValValuesize(std::size_t value = 0) { text_ = std::to_string(value); }
};
struct KeyValValuepchar : KeyValValue {
  KeyValValuepchar(const char* value = nullptr) {
    if (value) text_ = value;
  }
};
struct KeyValValuestring : KeyValValue {
  explicit KeyValValuestring(Text value = {}) { text_ = value.str(); }
};
struct KeyValValueRefDescribedClass : KeyValValue {
  KeyValValueRefDescribedClass(const Ref<DescribedClass>& value = {}) { object_ = value; }
};

}  // namespace sc
