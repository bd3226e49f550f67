// What a caller keeps of a non-blocking call, and learns of a message.
#pragma once

#include <memory>
#include <utility>

#include <util/group/call.h>

#ifdef __CUDACC__
#define SCMSG_MUST_KEEP  // nvcc would warn of every assignment.
#else
#define SCMSG_MUST_KEEP [[nodiscard]]
#endif

namespace sc {

namespace detail {
class GroupCore;
struct Request;
}  // namespace detail

class MessageInfo {
 public:
  MessageInfo() = default;
  MessageInfo(int sender, int type, Count nbyte) : sender_(sender), type_(type), nbyte_(nbyte) {}

  int sender() const { return sender_; }
  /// -1 for a plain message.
  int type() const { return type_; }
  Count nbyte() const { return nbyte_; }

 private:
  int sender_ = -1;
  int type_ = -1;
  Count nbyte_ = 0;
};

/// Stands for a non-blocking call, whose buffers are the library's until `wait` has returned or
/// `test` has said true. Copies stand for the same call.
///
/// Dropping the last copy earlier waits for nobody. A receive that no message has met is withdrawn.
/// Any other unfinished call fails its group, since its buffers may be about to go too.
class SCMSG_MUST_KEEP MessageHandle {
 public:
  /// Stands for a call that is complete.
  MessageHandle() = default;

  /// Each counts as a call on the group. It also advances all other calls under way, and throws
  /// whatever this one has met. Only a receive sets `info`.
  void wait(MessageInfo* info = nullptr) const;
  bool test(MessageInfo* info = nullptr) const;

 private:
  friend class detail::GroupCore;
  explicit MessageHandle(std::shared_ptr<detail::Request> request) : request_(std::move(request)) {}
  bool complete(bool waits, MessageInfo* info) const;

  std::shared_ptr<detail::Request> request_;
};

}  // namespace sc
