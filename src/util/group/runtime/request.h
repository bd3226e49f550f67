// A non-blocking call. Its MessageHandles own it.
#pragma once

#include <exception>
#include <memory>
#include <optional>

#include <util/group/messaging/transfer.h>
#include <util/group/runtime/uneven_layout.h>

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
  bool is_done() const { return transfer ? transfer->done : queued.done; }

  std::shared_ptr<GroupCore> core;
  /// Whatever the call needs that its caller has let go of.
  std::shared_ptr<void> kept;
  /// For a message. A collective has the other.
  std::optional<Transfer> transfer;
  QueuedCall queued;
  bool is_send = false;
  /// Its owner has seen that it is done, so the group no longer knows of it.
  bool is_settled = false;
};

}  // namespace sc::detail
