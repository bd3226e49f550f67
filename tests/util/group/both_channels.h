// Runs a test through shared memory, and again through the transport.
#pragma once

#include <util/group/group_checks.h>

namespace sc::test {

inline void on_both_channels(int n, const std::function<void(MessageGrp&)>& fn) {
  for (const char* channel : {"", "shared_memory = no"}) on_threads(n, channel, fn);
}

}  // namespace sc::test
