// A collective call in two words, for ranks to compare.
#pragma once

#include <cstdint>
#include <string>

#include <util/group/call.h>

namespace sc::detail {

struct CallRecord {
  /// Who made the call.
  enum class Origin : std::uint8_t { user, library, refused, user_with_uneven_parts };

  static constexpr CallRecord of(const Call& call, Origin origin) {
    const auto bits = [](auto field, int shift) {
      return static_cast<std::uint64_t>(field) << shift;
    };
    if (call.uneven != nullptr) origin = Origin::user_with_uneven_parts;
    return {static_cast<std::uint64_t>(call.count),
            bits(call.collective, 0) | bits(call.element, 4) | bits(call.operation, 8) |
                bits(origin, 12) | bits(call.element_size & size_mask, 14) | bits(call.root, 32) |
                bits(!call.commutes, 63)};
  }

  /// Extends a running hash.
  constexpr std::uint64_t mixed_into(std::uint64_t hash) const {
    hash = (hash ^ hash >> 32 ^ count) * golden_ratio;
    return (hash ^ hash >> 32 ^ kind) * golden_ratio;
  }

  /// In the words of MessageGrp, such as "sum of 100 double to rank 2".
  std::string describe() const;
  friend bool operator==(const CallRecord&, const CallRecord&) = default;

  static constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  static constexpr std::uint64_t size_mask = (1 << 18) - 1;
  std::uint64_t count;
  std::uint64_t kind;
};

/// The member of MessageGrp that makes this call.
std::string call_name(Collective collective, Operation operation, bool uneven = false);

}  // namespace sc::detail
