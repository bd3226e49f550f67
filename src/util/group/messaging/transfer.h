// One end of a user's message, while it is under way.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <boost/intrusive/list.hpp>

#include <util/group/messaging/stream.h>

namespace sc::detail {

inline constexpr int any_sender = -1;
inline constexpr int any_type = -1;

struct Heading {
  int peer;
  int type;
  std::size_t nbyte;

  /// Whether a receive with this heading takes the message.
  bool matches(const Heading& message) const {
    return (peer == any_sender || peer == message.peer) &&
           (type == message.type || (type == any_type && message.type != plain_type));
  }
};

/// Its owner keeps it in place until it is `done` or withdrawn. It is in one queue at a time.
struct Transfer
    : boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
  Transfer(const Heading& wanted, const void* buffer, bool lendable)
      : heading(wanted),
        room(wanted.nbyte),
        data(static_cast<std::byte*>(const_cast<void*>(buffer))),
        may_lend(lendable) {}

  /// The next `most` bytes, or as many as are left.
  Stream::Bytes next(std::size_t most) const {
    return {data + nbyte_moved, std::min(most, heading.nbyte - nbyte_moved), may_lend};
  }

  /// A receive's becomes that of the message that it meets. If that is longer than `room`, it is
  /// done, and has received nothing.
  Heading heading;
  std::size_t room;
  std::byte* data;
  /// As in Stream::Bytes.
  bool may_lend;
  std::size_t nbyte_moved = 0;
  /// A send's offer, and then its ticket; a posted receive's place among all of them.
  std::uint64_t number = 0;
  bool is_posted = false;
  bool done = false;
};

using Transfers = boost::intrusive::list<Transfer, boost::intrusive::constant_time_size<false>>;

}  // namespace sc::detail
