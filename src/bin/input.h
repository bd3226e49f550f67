// An input file as the commands see it: a message group, and perhaps a host program's own keys.
#pragma once

#include <string>
#include <vector>

#include <util/group/message.h>
#include <util/keyval/keyval.h>

namespace sc::command {

class Input {
 public:
  /// Throws InputError unless the file has a valid `message` object, or is one unnamed object.
  explicit Input(const std::string& file);

  ParsedKeyVal& keyval() const { return *keyval_; }
  const std::string& group_key() const { return group_key_; }
  const ClassDesc& group_class() const { return *group_class_; }
  const GroupOptions& options() const { return options_; }

  /// The top-level keys that nothing has read. Throws InputError for one that looks like a
  /// misspelt or misplaced keyword of ours.
  std::vector<std::string> foreign_keys() const;

 private:
  Ref<ParsedKeyVal> keyval_;
  std::string group_key_;
  const ClassDesc* group_class_;
  GroupOptions options_;
};

}  // namespace sc::command
