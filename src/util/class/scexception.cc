#include <util/class/scexception.h>

#include <array>
#include <cerrno>
#include <forward_list>
#include <system_error>

#include <util/class/class.h>

namespace sc {

// The stream writes straight into the message, so that what() only reads and threads may share it.
struct SCException::State : std::streambuf {
  std::string message, description, file, type;
  int line = 0;
  const ClassDesc* class_desc = nullptr;
  std::forward_list<std::string> kept;
  std::ostream stream{this};
  bool elaborated = false;

  int_type overflow(int_type c) override {
    if (!std::exchange(elaborated, true)) message += '\n';
    message += traits_type::to_char_type(c);
    return c;
  }
};

SCException::SCException(Text description, Text file, int line, const ClassDesc* class_desc,
                         Text type) {
  const int saved_errno = errno;  // SyscallFailed reads it after this constructor has allocated
  state_ = std::make_shared<State>();
  state_->message = description.empty() ? type : description;
  state_->description = description;
  state_->file = file;
  state_->type = type;
  state_->line = line;
  state_->class_desc = class_desc;
  if (!file.empty()) detail("at", line > 0 ? file.str() + ':' + std::to_string(line) : file.str());
  if (class_desc) detail("class", class_desc->name());
  errno = saved_errno;
}

const char* SCException::what() const noexcept { return state_->message.c_str(); }
const char* SCException::description() const noexcept { return state_->description.c_str(); }
const char* SCException::file() const noexcept { return state_->file.c_str(); }
int SCException::line() const noexcept { return state_->line; }
const ClassDesc* SCException::class_desc() const noexcept { return state_->class_desc; }
const char* SCException::exception_type() const noexcept { return state_->type.c_str(); }
std::ostream& SCException::elaborate() { return state_->stream; }

void SCException::detail(Text name, Text value) {
  if (!value.empty()) state_->message += "\n  " + name.str() + ": " + value.str();
}

const char* SCException::keep(Text text) { return state_->kept.emplace_front(text).c_str(); }
void SCException::set_message(Text message) { state_->message = message; }

std::string SourcePosition::str() const {
  return file + ':' + std::to_string(line) + ':' + std::to_string(column);
}

InputError::InputError(Text description, Text file, int line, Text keyword, Text value,
                       const ClassDesc* class_desc, Text type)
    : SCException(description, file, line, class_desc, type),
      keyword_(keep(keyword)),
      value_(keep(value)) {
  detail("keyword", keyword);
  detail("value", value);
}

InputError::InputError(const SourcePosition& position, Text cause, Text keyword, Text value)
    : InputError(cause, position.file, position.line, keyword, value) {
  constexpr std::size_t longest_value = 200;
  column_ = position.column;
  std::string message = keyword.str();
  if (!value.empty()) message += " = " + std::string(value.substr(0, longest_value));
  if (value.size() > longest_value) message += "...";
  message += (message.empty() ? "" : ": ") + cause.str();
  if (position.line > 0) {
    message = position.str() + ": " + message + '\n' + position.excerpt;
  } else if (!position.file.empty()) {
    message = position.file + ": " + message;
  }
  set_message(message);
}

MemAllocFailed::MemAllocFailed(Text description, Text file, int line, std::size_t nbyte,
                               const ClassDesc* class_desc, Text type)
    : SystemException(description, file, line, class_desc, type), nbyte_(nbyte) {
  if (nbyte > 0) detail("bytes", std::to_string(nbyte));
}

FileOperationFailed::FileOperationFailed(Text description, Text file, int line, Text filename,
                                         FileOperation operation, const ClassDesc* class_desc,
                                         Text type)
    : SystemException(description, file, line, class_desc, type),
      filename_(keep(filename)),
      operation_(operation) {
  constexpr std::array names{"",     "open to read", "open to write", "open to update", "close",
                             "read", "write",        "check",         "other"};
  detail("file", filename);
  detail("operation", names.at(operation));
}

SyscallFailed::SyscallFailed(Text description, Text file, int line, Text syscall, int err,
                             const ClassDesc* class_desc, Text type)
    : SystemException(description, file, line, class_desc, type),
      err_(err ? err : errno),
      syscall_(keep(syscall)) {
  if (err_) detail(syscall.empty() ? "error" : syscall, std::generic_category().message(err_));
}

MaxIterExceeded::MaxIterExceeded(Text description, Text file, int line, int max_iter,
                                 const ClassDesc* class_desc, Text type)
    : AlgorithmException(description, file, line, class_desc, type), max_iter_(max_iter) {
  if (max_iter > 0) detail("iterations", std::to_string(max_iter));
}

ToleranceExceeded::ToleranceExceeded(Text description, Text file, int line, double tolerance,
                                     double value, const ClassDesc* class_desc, Text type)
    : AlgorithmException(description, file, line, class_desc, type),
      tolerance_(tolerance),
      value_(value) {
  if (tolerance != 0 || value != 0) {
    elaborate() << "  tolerance: " << tolerance << "\n  value: " << value;
  }
}

}  // namespace sc
