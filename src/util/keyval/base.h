// KeyVal, the interface to all input. Users include <util/keyval/keyval.h>.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include <util/class/class.h>
#include <util/class/scexception.h>
#include <util/keyval/keyvalval.h>

namespace sc {

namespace detail {

template <class T, class... Types>
concept OneOf = (std::is_same_v<T, Types> || ...);
template <class T>
concept Scalar = OneOf<T, bool, char, int, long, std::size_t, float, double, std::string>;

/// The arguments of an SC Toolkit read. It refers to the default, so it must be a temporary.
struct Query {
  explicit Query(Text key = {}, const KeyValValue& def = {}) : key(key), def(def) {}
  Query(Text key, int i, const KeyValValue& def = {}) : Query(key, 1, {i}, def) {}
  Query(Text key, int i, int j, const KeyValValue& def = {}) : Query(key, 2, {i, j}, def) {}
  explicit Query(int i, const KeyValValue& def = {}) : Query(Text(), i, def) {}
  Query(int i, int j, const KeyValValue& def = {}) : Query(Text(), i, j, def) {}
  /// Takes the first `n` indices.
  Query(Text key, int n, std::initializer_list<long> indices, const KeyValValue& def = {});

  std::string key;
  const KeyValValue& def;
};

}  // namespace detail

/// A tree of keys with values, read by path: "a:b:0". A leading ':' means the root, and ".." the
/// parent. Reading changes the status and builds objects, so one thread at a time may use a KeyVal
/// and its views; unrelated KeyVals share nothing.
class KeyVal : public RefCount {
  using Query = detail::Query;

 public:
  enum KeyValError { OK, HasNoValue, WrongType, UnknownKeyword, OperationFailed };

  KeyVal(const KeyVal&) = delete;
  KeyVal& operator=(const KeyVal&) = delete;

  /// Reads a bool, int, long, float, double or std::string. Throws InputError if the key is
  /// absent and there is no fallback, or is present but is no T: also a group or a dangling
  /// reference.
  template <detail::Scalar T>
  T get(Text key);
  template <detail::Scalar T>
  T get(Text key, T fallback);
  std::string get(Text key, const char* fallback) { return get<std::string>(key, fallback); }
  /// The same for a number of bytes, such as 4096, 64MB or "1.5 GiB".
  std::size_t get_size(Text key);
  std::size_t get_size(Text key, std::size_t fallback);
  /// As `get<int>`, and throws InputError unless the value is from `least` to `most`.
  int get_bounded(Text key, int fallback, int least, int most);

  /// The object at `key`, built on first use and shared by all references to it. Null if the key
  /// is absent; InputError if it holds anything but a T.
  template <class T>
  Ref<T> object(Text key = {}) {
    const Ref<DescribedClass> found = require_object(key, typeid(T));
    Ref<T> result = dynamic_cast<T*>(found.pointer());
    if (found && !result) reject_class(key, found->class_name(), typeid(T));
    return result;
  }
  /// The checks that object() makes before it constructs: loads the plugin, finds the class, and
  /// checks its kind and keywords. Returns the class, or null if the key is absent.
  template <class T = DescribedClass>
  const ClassDesc* validate(Text key = {}) {
    return validate(key, typeid(T));
  }

  /// The class that `key` is tagged with, or null. The text lasts as long as this KeyVal.
  const char* classname(Text key = {});
  /// Whether `key` is a reference that leads nowhere, which `exists` takes for a missing key.
  bool is_dangling(Text key) { return key_info(key.str()).state == KeyInfo::Dangling; }
  /// The names below `key`: array indices, then keywords in the order written.
  std::vector<std::string> children(Text key = {});
  /// Where the value of `key` was written, or else the nearest group around it.
  SourcePosition position(Text key = {});

  /// Throws an InputError that gives the position, full path and value of `key`.
  [[noreturn]] void reject(Text key, Text cause);
  /// Rejects the first child of `group` that is not among `names`, suggesting the nearest.
  void require_known(Text group, const std::vector<std::string>& names);

  // The SC Toolkit's reads. Each takes (key), (key, i), (key, i, j), (i) or (i, j), and then an
  // optional default such as KeyValValuedouble(1.5). A Va_ form takes (key, n, n indices).
  // A missing key or a group gives the default and sets error(). A value that is not the number,
  // boolean or size asked for throws InputError.
#define SCMSG_KEYVAL_READ(Type, name, call)                      \
  template <class... Args>                                       \
  Type name(const Args&... args) {                               \
    return call(Query(args...));                                 \
  }                                                              \
  template <class... Index>                                      \
  Type Va_##name(Text key, int n, Index... indices) {            \
    return call(Query(key, n, {static_cast<long>(indices)...})); \
  }
  /// True for groups too.
  SCMSG_KEYVAL_READ(int, exists, read_exists)
  /// The number of children 0, 1, ... up to the first gap. Linear in the result.
  SCMSG_KEYVAL_READ(int, count, read_count)
  SCMSG_KEYVAL_READ(Ref<KeyValValue>, value, read_value)
  SCMSG_KEYVAL_READ(int, booleanvalue, read<bool>)
  SCMSG_KEYVAL_READ(double, doublevalue, read<double>)
  SCMSG_KEYVAL_READ(float, floatvalue, read<float>)
  SCMSG_KEYVAL_READ(char, charvalue, read<char>)
  SCMSG_KEYVAL_READ(int, intvalue, read<int>)
  SCMSG_KEYVAL_READ(long, longvalue, read<long>)
  SCMSG_KEYVAL_READ(std::size_t, sizevalue, read<std::size_t>)
  SCMSG_KEYVAL_READ(std::string, stringvalue, read<std::string>)
  /// A copy for the caller to delete[], or null.
  SCMSG_KEYVAL_READ(char*, pcharvalue, read_pchar)
  SCMSG_KEYVAL_READ(Ref<DescribedClass>, describedclassvalue, read_object)
#undef SCMSG_KEYVAL_READ

  /// A new object of the named class, constructed from this KeyVal's own keywords.
  Ref<DescribedClass> describedclass(Text classname);

  /// The outcome of the latest read.
  KeyValError error() const { return error_; }
  const char* errormsg() const { return errormsg(error_); }
  static const char* errormsg(KeyValError error);
  virtual void errortrace(std::ostream& out = std::cerr, int indent = 0);

  /// Writes a sorted line for each value and class, with references followed. Builds no object.
  virtual void dump(std::ostream& out = std::cerr, int indent = 0);
  /// 1 if some key was never read, 0 if all were, and -1 if this KeyVal does not keep track.
  virtual int have_unseen() { return -1; }
  /// Lists the outermost keys that were never read.
  virtual void print_unseen(std::ostream& out = std::cerr);

  /// While set, each read is echoed to std::clog.
  void verbose(int on) { verbose_ = on; }
  int verbose() const { return verbose_; }

 protected:
  /// What a source knows of a key.
  struct KeyInfo {
    enum State { Absent, Dangling, Present } state = Absent;
    bool seen = true;       ///< it has been read, or the source cannot tell
    bool referred = false;  ///< a reference leads to it
    std::string classname = {};
    std::string truekey = {};  ///< where references lead; starts with ':' if seen through a prefix
  };

  /// Where a key was written, for messages.
  struct Origin {
    enum Part { Name, Class, Value };
    std::string path;
    std::string value = {};
    SourcePosition position = {};
  };

  KeyVal() = default;
  /// A copy of `text` that lasts as long as this KeyVal; null if it is empty.
  const char* keep(const std::string& text) {
    return text.empty() ? nullptr : kept_.insert(text).first->c_str();
  }
  void seterror(KeyValError error) { error_ = error; }

  // A source of keys defines these two. Both start with the status OK, and set any other.
  virtual int key_exists(const char* key) = 0;
  virtual Ref<KeyValValue> key_value(const char* key, const KeyValValue& def) = 0;

  // The rest are optional, and all but key_object leave a key unread.
  virtual KeyInfo key_info(const std::string& key);
  virtual std::optional<std::string> key_text(const std::string& key);
  virtual std::vector<std::string> key_children(const std::string& key);
  virtual Origin key_origin(const std::string& key, Origin::Part part);
  /// The object at a key that is present, or null. `wanted` allows an early refusal.
  virtual Ref<DescribedClass> key_object(const std::string& key, const std::type_info& wanted);

  /// The object cached for `home`, which is built from the keywords there if there is none yet.
  Ref<DescribedClass> build(const std::string& key, const std::string& home,
                            const std::type_info& wanted);

 private:
  friend class AggregateKeyVal;
  friend class PrefixKeyVal;
  class Dump;

  template <class T>
  T read(const Query& query);
  int read_exists(const Query& query);
  int read_count(const Query& query);
  char* read_pchar(const Query& query);
  Ref<KeyValValue> read_value(const Query& query);
  Ref<DescribedClass> read_object(const Query& query);
  Ref<KeyValValue> fetch(const std::string& key);
  bool written(const std::string& key);
  [[noreturn]] void reject_part(const std::string& key, Origin::Part part, Text cause);

  std::string object_key(Text key);
  Ref<DescribedClass> require_object(Text key, const std::type_info& wanted);
  const ClassDesc* validate(Text key, const std::type_info& wanted);
  const ClassDesc& check_class(const std::string& key, const std::string& name,
                               const std::type_info& wanted);
  Ref<DescribedClass> construct(const std::string& key, const ClassDesc& desc);
  void load_plugin(const std::string& key);
  [[noreturn]] void reject_class(Text key, Text name, const std::type_info& wanted);

  std::set<std::string> kept_;
  KeyValError error_ = OK;
  int verbose_ = 0;
  std::map<std::string, Ref<DescribedClass>> objects_;
  std::vector<std::string> building_;  // the objects under construction, outermost first
};

}  // namespace sc
