// The exceptions. `file` and `line` say where the throw is, as __FILE__ and __LINE__ give them.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>
#include <ostream>
#include <string>

#include <util/class/text.h>

namespace sc {

class ClassDesc;

/// Base of the library's exceptions. Copies share one message, so copying never throws.
class SCException : public std::exception {
 public:
  explicit SCException(Text description = {}, Text file = {}, int line = 0,
                       const ClassDesc* class_desc = nullptr, Text type = "SCException");
  SCException(const SCException&) = default;
  SCException& operator=(const SCException&) = default;

  /// The description, the details that were given, and whatever was written to elaborate().
  const char* what() const noexcept override;
  const char* description() const noexcept;
  const char* file() const noexcept;
  int line() const noexcept;
  const ClassDesc* class_desc() const noexcept;
  const char* exception_type() const noexcept;

  /// A stream whose text is appended to what(), starting on a new line.
  std::ostream& elaborate();

 protected:
  /// Adds a line "name: value" to what(), unless the value is empty.
  void detail(Text name, Text value);
  /// Keeps a copy of `text` for as long as any copy of the exception lives.
  const char* keep(Text text);
  void set_message(Text message);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// The calling code is wrong.
class ProgrammingError : public SCException {
 public:
  explicit ProgrammingError(Text description = {}, Text file = {}, int line = 0,
                            const ClassDesc* class_desc = nullptr, Text type = "ProgrammingError")
      : SCException(description, file, line, class_desc, type) {}
};

class FeatureNotImplemented : public ProgrammingError {
 public:
  explicit FeatureNotImplemented(Text description = {}, Text file = {}, int line = 0,
                                 const ClassDesc* class_desc = nullptr,
                                 Text type = "FeatureNotImplemented")
      : ProgrammingError(description, file, line, class_desc, type) {}
};

/// A place in an input text. Lines and columns count from 1; line 0 means that there is no place.
struct SourcePosition {
  std::string file;
  int line = 0;
  int column = 0;       ///< in characters
  std::string excerpt;  ///< the line, and under it a caret at the column

  /// "file:line:column"
  std::string str() const;
};

/// The user's input is wrong.
class InputError : public SCException {
 public:
  explicit InputError(Text description = {}, Text file = {}, int line = 0, Text keyword = {},
                      Text value = {}, const ClassDesc* class_desc = nullptr,
                      Text type = "InputError");
  /// Reads "file:line:column: keyword = value: cause", then shows the line. file() and line()
  /// refer to the input.
  InputError(const SourcePosition& position, Text cause, Text keyword = {}, Text value = {});

  const char* keyword() const noexcept { return keyword_; }
  const char* value() const noexcept { return value_; }
  int column() const noexcept { return column_; }

 private:
  const char* keyword_;
  const char* value_;
  int column_ = 0;
};

/// The operating system, or another process, failed.
class SystemException : public SCException {
 public:
  explicit SystemException(Text description = {}, Text file = {}, int line = 0,
                           const ClassDesc* class_desc = nullptr, Text type = "SystemException")
      : SCException(description, file, line, class_desc, type) {}
};

class MemAllocFailed : public SystemException {
 public:
  explicit MemAllocFailed(Text description = {}, Text file = {}, int line = 0,
                          std::size_t nbyte = 0, const ClassDesc* class_desc = nullptr,
                          Text type = "MemAllocFailed");
  std::size_t nbyte() const noexcept { return nbyte_; }

 private:
  std::size_t nbyte_;
};

class FileOperationFailed : public SystemException {
 public:
  enum FileOperation { Unknown, OpenR, OpenW, OpenRW, Close, Read, Write, Corrupt, Other };

  explicit FileOperationFailed(Text description = {}, Text file = {}, int line = 0,
                               Text filename = {}, FileOperation operation = Unknown,
                               const ClassDesc* class_desc = nullptr,
                               Text type = "FileOperationFailed");
  const char* filename() const noexcept { return filename_; }
  FileOperation operation() const noexcept { return operation_; }

 private:
  const char* filename_;
  FileOperation operation_;
};

class SyscallFailed : public SystemException {
 public:
  /// An `err` of 0 stands for the current errno.
  explicit SyscallFailed(Text description = {}, Text file = {}, int line = 0, Text syscall = {},
                         int err = 0, const ClassDesc* class_desc = nullptr,
                         Text type = "SyscallFailed");
  const char* syscall() const noexcept { return syscall_; }
  int err() const noexcept { return err_; }

 private:
  int err_;
  const char* syscall_;
};

/// A numerical method failed.
class AlgorithmException : public SCException {
 public:
  explicit AlgorithmException(Text description = {}, Text file = {}, int line = 0,
                              const ClassDesc* class_desc = nullptr,
                              Text type = "AlgorithmException")
      : SCException(description, file, line, class_desc, type) {}
};

class MaxIterExceeded : public AlgorithmException {
 public:
  explicit MaxIterExceeded(Text description = {}, Text file = {}, int line = 0, int max_iter = 0,
                           const ClassDesc* class_desc = nullptr, Text type = "MaxIterExceeded");
  int max_iter() const noexcept { return max_iter_; }

 private:
  int max_iter_;
};

class ToleranceExceeded : public AlgorithmException {
 public:
  explicit ToleranceExceeded(Text description = {}, Text file = {}, int line = 0,
                             double tolerance = 0, double value = 0,
                             const ClassDesc* class_desc = nullptr,
                             Text type = "ToleranceExceeded");
  double tolerance() const noexcept { return tolerance_; }
  double value() const noexcept { return value_; }

 private:
  double tolerance_;
  double value_;
};

template <class T>
class LimitExceeded : public SCException {
 public:
  explicit LimitExceeded(Text description = {}, Text file = {}, int line = 0, T limit = {},
                         T value = {}, const ClassDesc* class_desc = nullptr,
                         Text type = "LimitExceeded")
      : SCException(description, file, line, class_desc, type), limit_(limit), value_(value) {
    if (limit != T{} || value != T{}) elaborate() << "  limit: " << limit << "\n  value: " << value;
  }
  T limit() const { return limit_; }
  /// The SC Toolkit's name for limit().
  T tolerance() const { return limit_; }
  T value() const { return value_; }

 private:
  T limit_;
  T value_;
};

}  // namespace sc
