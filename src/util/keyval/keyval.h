// The KeyVal classes: input from text, from code, and views of other KeyVals.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <util/keyval/base.h>
#include <util/keyval/limits.h>

namespace sc {

/// Base for sources that hold their values as text.
class StringKeyVal : public KeyVal {
 public:
  /// The text at `key`. Sets the status to HasNoValue for a group and to UnknownKeyword for a
  /// missing key.
  virtual std::string stringrep(const char* key) = 0;
  /// The class that `key` is tagged with; by default none, which is null.
  virtual const char* classname(const char* key);
  using KeyVal::classname;
  /// The key that `key` is another name for; by default itself. Objects are shared by this name.
  virtual const char* truekeyword(const char* key);

 protected:
  int key_exists(const char* key) override;
  Ref<KeyValValue> key_value(const char* key, const KeyValValue& def) override;
  KeyInfo key_info(const std::string& key) override;
};

/// Input in the KeyVal language. Further reads merge in, and the first value of a key wins.
/// A mistake throws InputError; what was read before it stays.
class ParsedKeyVal : public StringKeyVal {
 public:
  /// A value that was ignored because its key had one already.
  struct Duplicate {
    std::string key;
    SourcePosition first;
    SourcePosition ignored;
  };

  ParsedKeyVal();
  explicit ParsedKeyVal(Text path);
  explicit ParsedKeyVal(std::istream& in);
  /// Reads the file or array of files at `<prefix>files`, from the folder at `<prefix>dir`, or
  /// else in $SCLIBDIR, or else the current one.
  ParsedKeyVal(Text prefix, const Ref<KeyVal>& keyval);
  ~ParsedKeyVal() override;

  void read(Text path);
  void read(std::istream& in, Text source_name = "<stream>");
  /// `source_name` stands as the file name in errors, and its folder is where plugins are sought.
  void parse_string(Text text, Text source_name = "<string>");
  /// The text of a file. Throws InputError if it cannot be read or is too long.
  static std::string read_file(const std::string& path);

  /// Writes input that reads back as the same tree, with its references and expressions.
  void write(std::ostream& out) const;
  std::vector<Duplicate> duplicates() const;

  std::string stringrep(const char* key) override;
  const char* classname(const char* key) override;
  using KeyVal::classname;
  const char* truekeyword(const char* key) override;
  int have_unseen() override;
  void print_unseen(std::ostream& out = std::cerr) override;

 protected:
  int key_exists(const char* key) override;
  KeyInfo key_info(const std::string& key) override;
  std::optional<std::string> key_text(const std::string& key) override;
  std::vector<std::string> key_children(const std::string& key) override;
  Origin key_origin(const std::string& key, Origin::Part part) override;

 private:
  struct Input;
  std::unique_ptr<Input> input_;
};

/// Values set from code. The last assignment wins; "v:0" and "v:1" make an array.
class AssignedKeyVal : public KeyVal {
 public:
  AssignedKeyVal() = default;

  void assign(Text key, const Ref<KeyValValue>& value);
  void assign(Text key, const Ref<DescribedClass>& object);
  void assign(Text key, Text text) { assign(key, new KeyValValuestring(text)); }
  void assign(Text key, char value) { assign(key, new KeyValValuechar(value)); }
  void assign(Text key, double value) { assign(key, new KeyValValuedouble(value)); }
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  void assign(Text key, Integer value) {
    assign(key, std::to_string(value));
  }
  void assign(Text key, int value) { assign(key, new KeyValValueint(value)); }
  void assignboolean(Text key, int value) { assign(key, new KeyValValueboolean(value)); }
  void clear();

 protected:
  int key_exists(const char* key) override;
  Ref<KeyValValue> key_value(const char* key, const KeyValValue& def) override;
  std::vector<std::string> key_children(const std::string& key) override;

 private:
  std::map<std::string, Ref<KeyValValue>> values_;
};

/// The part of another KeyVal below a prefix. ":key" and "..:key" reach outside it.
class PrefixKeyVal : public KeyVal {
 public:
  template <class... Index>
  PrefixKeyVal(const Ref<KeyVal>& source, Text prefix, Index... indices)
      : source_(source),
        prefix_(Query(prefix, sizeof...(Index), {static_cast<long>(indices)...}).key) {
    source_.require_nonnull();
  }
  template <class... Index>
  PrefixKeyVal(const Ref<KeyVal>& source, int i, Index... indices)
      : PrefixKeyVal(source, Text(), i, indices...) {}

  void errortrace(std::ostream& out = std::cerr, int indent = 0) override;

 protected:
  int key_exists(const char* key) override;
  Ref<KeyValValue> key_value(const char* key, const KeyValValue& def) override;
  KeyInfo key_info(const std::string& key) override;
  std::optional<std::string> key_text(const std::string& key) override;
  std::vector<std::string> key_children(const std::string& key) override;
  Origin key_origin(const std::string& key, Origin::Part part) override;
  Ref<DescribedClass> key_object(const std::string& key, const std::type_info& wanted) override;

 private:
  Ref<KeyVal> source_;
  std::string prefix_;
};

/// Up to four KeyVals as one: the first that knows a key answers. An object's constructor sees
/// all of them, so one source can set keywords of an object that another declares. Objects that
/// no other source touches are shared with the source that declares them.
class AggregateKeyVal : public KeyVal {
 public:
  explicit AggregateKeyVal(const Ref<KeyVal>& first, const Ref<KeyVal>& second = {},
                           const Ref<KeyVal>& third = {}, const Ref<KeyVal>& fourth = {});

  void errortrace(std::ostream& out = std::cerr, int indent = 0) override;

 protected:
  int key_exists(const char* key) override;
  Ref<KeyValValue> key_value(const char* key, const KeyValValue& def) override;
  KeyInfo key_info(const std::string& key) override;
  std::optional<std::string> key_text(const std::string& key) override;
  std::vector<std::string> key_children(const std::string& key) override;
  Origin key_origin(const std::string& key, Origin::Part part) override;
  Ref<DescribedClass> key_object(const std::string& key, const std::type_info& wanted) override;

 private:
  KeyVal& source_of(const std::string& key);
  KeyVal& source_of_class(const std::string& key);
  bool known_elsewhere(const KeyVal& owner, const std::string& key);
  bool reaches_elsewhere(KeyVal& owner, const std::string& key);

  std::vector<Ref<KeyVal>> sources_;
};

}  // namespace sc
