#include <util/keyval/keypath.h>
#include <util/keyval/keyval.h>

namespace sc {

using keypath::join;

int PrefixKeyVal::key_exists(const char* key) {
  const int found = source_->exists(join(prefix_, key));
  seterror(source_->error());
  return found;
}

Ref<KeyValValue> PrefixKeyVal::key_value(const char* key, const KeyValValue& /*def*/) {
  Ref<KeyValValue> found = source_->fetch(join(prefix_, key));
  seterror(source_->error());
  return found;
}

KeyVal::KeyInfo PrefixKeyVal::key_info(const std::string& key) {
  KeyInfo info = source_->key_info(join(prefix_, key));
  info.truekey = join(":", info.truekey);
  return info;
}

std::optional<std::string> PrefixKeyVal::key_text(const std::string& key) {
  return source_->key_text(join(prefix_, key));
}

std::vector<std::string> PrefixKeyVal::key_children(const std::string& key) {
  return source_->key_children(join(prefix_, key));
}

KeyVal::Origin PrefixKeyVal::key_origin(const std::string& key, Origin::Part part) {
  return source_->key_origin(join(prefix_, key), part);
}

Ref<DescribedClass> PrefixKeyVal::key_object(const std::string& key, const std::type_info& wanted) {
  return source_->key_object(join(prefix_, key), wanted);
}

void PrefixKeyVal::errortrace(std::ostream& out, int indent) {
  KeyVal::errortrace(out, indent);
  out << std::string(indent + 2, ' ') << "prefix: " << prefix_ << '\n';
  source_->errortrace(out, indent + 2);
}

}  // namespace sc
