// What each piece of a user's message says about itself.
#pragma once

#include <cstddef>
#include <cstdint>

#include <util/group/channel/parcel.h>

namespace sc::detail {

/// A message up to this long goes whole, and is kept by a receiver that has no use for it yet. A
/// longer one is offered, and follows in fragments once it is cleared. So no message stands in
/// another's way, and none that is long is ever kept.
inline constexpr std::size_t longest_whole_message = point_to_point_lane.step_bytes;

/// The type of a plain message. A receive's type may also be -1, for any that is not plain.
inline constexpr int plain_type = -2;

/// The bytes of an offer, and of its clearance.
struct Offer {
  std::uint64_t number;
  std::uint64_t nbyte;
};

struct Envelope {
  enum class Kind : std::uint8_t { whole, offer, clearance, fragment };
  static constexpr int nbit = 19 + 32;

  static Envelope whole(int type, std::size_t nbyte) {
    return {Kind::whole, type, static_cast<std::uint32_t>(nbyte)};
  }
  static Envelope unpack(std::uint64_t stamp) {
    return {static_cast<Kind>(stamp & 3), static_cast<int>(std::int64_t(stamp >> 19) + plain_type),
            static_cast<std::uint32_t>(stamp >> 2 & 0x1ffff)};
  }
  std::uint64_t packed() const {
    static_assert(longest_whole_message < 1 << 17);
    return static_cast<std::uint64_t>(kind) | std::uint64_t{nbyte} << 2 |
           static_cast<std::uint64_t>(std::int64_t{type} - plain_type) << 19;
  }

  /// A fragment needs no type and no length: it is the next of the oldest cleared message.
  Kind kind;
  int type = plain_type;
  std::uint32_t nbyte = 0;
};

}  // namespace sc::detail
