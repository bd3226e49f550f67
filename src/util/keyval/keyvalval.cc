#include <util/keyval/keyvalval.h>

#include <util/keyval/number.h>

namespace sc {
namespace {

template <class T>
KeyValValue::KeyValValueError convert(const std::optional<std::string>& text, T& out) {
  return text && detail::parse(*text, out).empty() ? KeyValValue::OK : KeyValValue::WrongType;
}

}  // namespace

using Status = KeyValValue::KeyValValueError;

Status KeyValValue::doublevalue(double& out) const { return convert(text_, out); }
Status KeyValValue::floatvalue(float& out) const { return convert(text_, out); }
Status KeyValValue::charvalue(char& out) const { return convert(text_, out); }
Status KeyValValue::intvalue(int& out) const { return convert(text_, out); }
Status KeyValValue::longvalue(long& out) const { return convert(text_, out); }
Status KeyValValue::sizevalue(std::size_t& out) const { return convert(text_, out); }
Status KeyValValue::stringvalue(std::string& out) const { return convert(text_, out); }

Status KeyValValue::booleanvalue(int& out) const {
  bool value = false;
  if (convert(text_, value) != OK) return WrongType;
  out = value;
  return OK;
}

Status KeyValValue::pcharvalue(const char*& out) const {
  if (!text_) return WrongType;
  out = text_->c_str();
  return OK;
}

Status KeyValValue::describedclassvalue(Ref<DescribedClass>& out) const {
  if (text_) return WrongType;
  out = object_;
  return OK;
}

void KeyValValue::print(std::ostream& out) const {
  if (object_) {
    out << '<' << object_->class_name() << '>';
  } else {
    out << text_.value_or("(no value)");
  }
}

std::ostream& operator<<(std::ostream& out, const KeyValValue& value) {
  value.print(out);
  return out;
}

KeyValValuedouble::KeyValValuedouble(double value) { text_ = detail::format(value); }

}  // namespace sc
