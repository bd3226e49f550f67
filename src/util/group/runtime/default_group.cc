// Where a program's group comes from: its arguments, its environment, or sc::run.
#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include <boost/algorithm/string/trim.hpp>

#include <util/group/message.h>
#include <util/group/messmpi.h>
#include <util/group/runtime/supervisor.h>

namespace sc {
namespace {

/// Inside sc::run, the calling rank's default group.
thread_local Ref<MessageGrp>* default_of_this_rank = nullptr;

struct DefaultGroup {
  std::recursive_mutex mutex;
  Ref<MessageGrp> grp;
};

DefaultGroup& default_group() {
  static DefaultGroup instance;
  return instance;
}

/// `source` names where the text came from, for errors.
Ref<MessageGrp> group_described_by(const std::string& text, const std::string& source) {
  const Ref<ParsedKeyVal> keyval = new ParsedKeyVal;
  std::error_code too_long;
  const bool is_class = ClassDesc::name_to_class_desc(text.c_str()) != nullptr;
  const bool is_text = text.find('<') != std::string::npos;
  const bool looks_like_file = text.find_first_of("./") != std::string::npos;
  if (is_text) {
    keyval->parse_string(text, source);
  } else if (!is_class && (looks_like_file || std::filesystem::exists(text, too_long))) {
    keyval->parse_string(ParsedKeyVal::read_file(text), text);
  } else {
    keyval->parse_string("<" + text + ">:()", source);
  }
  const char* key = keyval->exists("TOP") ? "TOP" : "message";
  Ref<MessageGrp> grp = keyval->object<MessageGrp>(key);
  if (grp.null()) {
    throw InputError(source + ": \"" + text + "\" has no message<…> object and is no unnamed one");
  }
  return grp;
}

/// Hands the object over as a new one is: with no reference counted.
MessageGrp* release(Ref<MessageGrp> grp) {
  MessageGrp* const pointer = grp.pointer();
  pointer->reference();
  grp.clear();
  pointer->dereference();
  return pointer;
}

}  // namespace

MessageGrp* MessageGrp::initial_messagegrp(int& argc, char**& argv) {
  std::string source = "$MESSAGEGRP";
  const char* text = std::getenv("MESSAGEGRP");
  char** const end = argv + argc;
  if (char** option = std::find(argv, end, std::string_view("-messagegrp")); option != end) {
    source = *option;
    if (option + 1 == end) {
      throw InputError("-messagegrp needs KeyVal text, a class name or a file name after it");
    }
    text = option[1];
    *std::copy(option + 2, end, option) = nullptr;
    argc -= 2;
  }
  if (text == nullptr) return new MPIMessageGrp;
  const std::string trimmed = boost::trim_copy(std::string(text), std::locale::classic());
  return trimmed.empty() ? nullptr : release(group_described_by(trimmed, source));
}

MessageGrp* MessageGrp::get_default_messagegrp() {
  if (default_of_this_rank != nullptr && default_of_this_rank->nonnull()) {
    return default_of_this_rank->pointer();
  }
  DefaultGroup& instance = default_group();
  const std::scoped_lock lock(instance.mutex);
  if (instance.grp.null()) {
    int argc = 0;
    char** argv = nullptr;
    instance.grp = initial_messagegrp(argc, argv);
    if (instance.grp.null()) instance.grp = new MPIMessageGrp;
  }
  return instance.grp.pointer();
}

void MessageGrp::set_default_messagegrp(const Ref<MessageGrp>& grp) {
  if (default_of_this_rank != nullptr) {
    *default_of_this_rank = grp;
    return;
  }
  DefaultGroup& instance = default_group();
  const std::scoped_lock lock(instance.mutex);
  instance.grp = grp;
}

void detail::run_as_rank(const Ref<MessageGrp>& grp, const RankFunction& fn) {
  Ref<MessageGrp> own_default = grp;
  Ref<MessageGrp>* const outer = std::exchange(default_of_this_rank, &own_default);
  try {
    fn(grp);
  } catch (...) {
    default_of_this_rank = outer;
    grp->leave(describe_current_exception());
    throw;
  }
  default_of_this_rank = outer;
}

}  // namespace sc
