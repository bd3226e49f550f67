// Parts for patterns that are put together from others.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <util/group/topology.h>

namespace sc::detail {

enum class Direction : std::uint8_t { forwards, backwards };

/// Appends the steps of `iter` as plain moves within the buffer `work`.
void append_moves(Pattern& pattern, GlobalMsgIter& iter, Direction direction, Place work);

/// Appends to a pattern of one block the steps of `part`, in which rank `i` stands for `ranks[i]`
/// and the two buffers for `input` and `output`. The blocks of a vector do not affect each other,
/// so where `part` has several, all the data goes the way of its first.
void append_part(Pattern& pattern, const Pattern& part, std::span<const int> ranks, Place input,
                 Place output);

/// Cuts rising block numbers into few sets, of at most `longest` blocks each. Long stretches are
/// cut at multiples of that, so that lists which are nearly alike give mostly equal sets.
std::vector<BlockSet> sets_of(std::span<const int> blocks, int longest = INT32_MAX);

/// An iterator whose steps are worked out beforehand.
class ListedGMI : public BlockMsgIter {
 public:
  ListedGMI(int nproc, int me, int root, int nblock) : BlockMsgIter(nproc, me, root) {
    nblock_ = nblock;
  }

  std::string algorithm() const override { return name_; }
  void set_algorithm(std::string name) { name_ = std::move(name); }
  void widen(int width) { width_ = std::max(width_, width); }

  struct Message {
    int peer;
    std::vector<BlockSet> sets;
  };
  /// Appends as many steps as the longest message has sets.
  void add_step(const std::vector<Message>& sends, const std::vector<Message>& recvs);

  /// Appends the messages of `part`, which only spreads data. Its rank `i` stands for `ranks[i]`,
  /// and its block `i` for the blocks `shares[i]`, in rising order, or for none beyond those.
  void add_messages(const Pattern& part, std::span<const int> ranks,
                    std::span<const std::vector<int>> shares);

 private:
  Transfers fwdtransfers() override { return steps_[i_]; }

  std::string name_;
  std::vector<Transfers> steps_;
};

}  // namespace sc::detail
