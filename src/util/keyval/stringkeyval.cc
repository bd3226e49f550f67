#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>

namespace sc {

const char* StringKeyVal::classname(const char* /*key*/) { return {}; }
const char* StringKeyVal::truekeyword(const char* key) { return keep(keypath::canonical(key)); }

int StringKeyVal::key_exists(const char* key) {
  key_value(key, KeyValValue());
  return error() == OK || error() == HasNoValue;
}

Ref<KeyValValue> StringKeyVal::key_value(const char* key, const KeyValValue& /*def*/) {
  const std::string text = stringrep(keypath::canonical(key).c_str());
  return error() == OK ? new KeyValValuestring(text) : nullptr;
}

KeyVal::KeyInfo StringKeyVal::key_info(const std::string& key) {
  KeyInfo info = KeyVal::key_info(key);
  if (info.state != KeyInfo::Present) return info;
  const std::string path = info.truekey;
  info.classname = Text(classname(path.c_str())).str();
  info.truekey = Text(truekeyword(path.c_str())).str();
  info.referred = info.truekey != path;
  return info;
}

}  // namespace sc
