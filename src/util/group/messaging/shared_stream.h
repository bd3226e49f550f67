// The pieces of users' messages to and from one peer, through shared memory.
#pragma once

#include <vector>

#include <util/group/channel/shared_channel.h>
#include <util/group/messaging/stream.h>

namespace sc::detail {

/// All of a node's peers share the staging ring, and one that is busy elsewhere can keep it full. A
/// piece then trickles through the pair's own cells, which is slower but needs no third rank.
class SharedStream final : public Stream {
 public:
  SharedStream(SharedChannel& channel, SharedChannel::Link& link)
      : Stream(longest_whole_message), channel_(channel), link_(link) {}

  std::optional<Ticket> put(Envelope envelope, Bytes bytes) override;
  bool put_at_once(Envelope envelope, Bytes bytes) override {
    return trickle_.empty() && post(envelope.packed(), bytes, /*lends=*/false);
  }
  bool is_clear(Ticket ticket) override;
  bool is_at_rest() override { return go_on_trickling(); }
  bool peek(Envelope& envelope, std::size_t nbyte) override;
  bool take(Bytes to) override;

 private:
  bool post(std::uint64_t stamp, Bytes bytes, bool lends);
  bool go_on_trickling();

  SharedChannel& channel_;
  SharedChannel::Link& link_;
  /// The count of cells that includes the latest loan.
  std::uint64_t last_loan_ = 0;
  int nblocked_by_others_ = 0;

  /// The piece that is trickling out, its stamp, and how much of it has gone.
  std::vector<std::byte> trickle_;
  std::uint64_t trickle_stamp_ = 0;
  std::size_t ntrickled_ = 0;
  /// The one that is trickling in, and its envelope once it is whole.
  std::vector<std::byte> gathered_;
  std::optional<Envelope> gathered_envelope_;
};

}  // namespace sc::detail
