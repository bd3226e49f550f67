// A pattern compiled for execution: two flat tables that the host or a kernel can read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include <util/group/blocks.h>
#include <util/group/pattern.h>

namespace sc {

struct Port {
  Place place;
  // The rest is set only on a sink that is a peer.
  /// The step in which the peer takes the message: the pass's own, or the next.
  std::int32_t step = 0;
  /// The peer is also a source of this pass, so the result may go back in the memory it came in.
  bool replies = false;
  /// The value stands in the input or output until that step ends; the peer may read it there.
  bool lendable = false;
  /// And the peer's next message replaces those blocks, so it may as well write them itself.
  bool writable = false;
};

/// The commonest passes, each on a single block. An executor may know them by name, and so skip
/// looking at the kinds of their ports.
enum class PassShape : std::uint8_t {
  general,
  /// A buffer to a peer.
  send,
  /// A peer to a buffer.
  receive,
  /// A buffer to a buffer.
  copy,
  /// A peer and a buffer, in that order, to a buffer.
  fold_from_left,
  /// A buffer and a peer, in that order, to a buffer.
  fold_from_right
};

/// One sweep over a set of blocks: fold the sources from left to right, write the result to every
/// sink. A send, a receive, a copy and a fused receive-combine-send are all passes.
struct Pass {
  BlockSet blocks;
  /// Its sources stand in the port table from here on, and then its sinks, a local one first.
  std::int32_t first_port = 0;
  std::int32_t nsource = 0;
  std::int32_t nsink = 0;
  /// How many of the sinks are peers.
  std::int32_t ntarget = 0;
  std::int32_t step = 0;
  /// It writes a buffer that an earlier step may have lent, so such loans must be back first.
  bool overwrites_loans = false;
  PassShape shape = PassShape::general;
};

static_assert(std::is_trivially_copyable_v<Port> && std::is_trivially_copyable_v<Pass>);

/// Run the passes in order. If every rank does, and can have two steps' messages on their way,
/// none waits for ever. A long message repeats the table for one slice of each block at a time.
struct Schedule {
  /// As in Pattern.
  std::int32_t nblock = 1;
  std::int32_t width = 1;
  std::int32_t nstep = 0;
  std::uint32_t fingerprint = 0;
  std::vector<Pass> passes;
  std::vector<Port> ports;
};

/// Drops empty steps, stages a value once for all who get it, and fuses each send into the fold
/// that made its value. `in_place` says that the input is the output. The pattern must be one that
/// `prove` accepts.
Schedule compile(Pattern pattern, bool in_place);

}  // namespace sc
