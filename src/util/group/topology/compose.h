// Parts for patterns that are put together from others.
#pragma once

#include <cstdint>

#include <util/group/topology.h>

namespace sc::detail {

enum class Direction : std::uint8_t { forwards, backwards };

/// Appends the steps of `iter` as plain moves within the buffer `work`.
void append_moves(Pattern& pattern, GlobalMsgIter& iter, Direction direction, Place work);

}  // namespace sc::detail
