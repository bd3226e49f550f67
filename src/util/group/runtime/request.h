// A non-blocking call. Its MessageHandles own it.
#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include <util/group/messaging/transfer.h>
#include <util/group/runtime/uneven_layout.h>
#include <util/ref/ref.h>

namespace sc::detail {

class GroupCore;

struct QueuedCall
    : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
  Call call;
  UnevenLayout layout;
  /// Calls with a bad argument that were made after this one and before the next.
  int nrefused_after = 0;
  bool done = false;
  /// What it has met, if that left the group usable.
  std::exception_ptr error;
};

struct Request {
  explicit Request(std::shared_ptr<void> needed) : kept(std::move(needed)) {}
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request();

  bool is_done() const { return transfer ? transfer->done : !queued || queued->done; }

  /// Null once the owner has seen that it is done, and so the group no longer knows of it.
  GroupCore* core = nullptr;
  /// Until then, it keeps the group open or, if no Ref owns that, keeps at least the core.
  Ref<RefCount> group;
  std::shared_ptr<GroupCore> core_owner;
  /// Whatever the call needs that its caller has let go of.
  std::shared_ptr<void> kept;
  // It is one or the other.
  std::optional<Transfer> transfer;
  std::optional<QueuedCall> queued;
  bool is_send = false;
  int me = 0;
};

}  // namespace sc::detail
