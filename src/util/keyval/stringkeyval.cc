#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>

namespace sc {

std::string StringKeyVal::classname(const char* /*key*/) { return {}; }
std::string StringKeyVal::truekeyword(const char* key) { return keypath::canonical(key); }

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
  info.classname = classname(path.c_str());
  info.truekey = truekeyword(path.c_str());
  info.referred = info.truekey != path;
  return info;
}

}  // namespace sc
