// Matches the sends and receives of ranks that are threads.
#pragma once

#include <atomic>
#include <cstddef>
#include <list>
#include <mutex>
#include <vector>

namespace sc::detail {

/// It carries the set-up, and everything under `shared_memory = no`. Whoever comes second copies
/// the bytes. Records are reused, so a steady state allocates nothing.
class ThreadHub {
 public:
  /// One end of a message. It belongs to the mailbox of the receiving rank.
  struct End {
    int sender = 0;
    int receiver = 0;
    int tag = 0;
    bool is_send = false;
    std::byte* data = nullptr;
    std::size_t nbyte = 0;
    bool done = false;
    /// A short send that has no receive yet completes by leaving its bytes here.
    bool buffered = false;
    std::vector<std::byte> buffer;
    std::list<End>::iterator self;
  };

  explicit ThreadHub(int nproc) : mailboxes_(nproc) {}

  /// Returns null if the transfer is complete already.
  End* start(int sender, int receiver, int tag, bool is_send, void* data, std::size_t nbyte);
  /// Throws CommunicationError if the peer has ended without meeting the transfer.
  bool test(End* end);
  void cancel(End* end) noexcept;

  /// The rank has returned or failed. Only the first call for a rank counts.
  void end_rank(int rank, bool failed = true);
  /// Ranks that have ended are numbered from 1, in the order in which they did.
  int end_order(int rank) const { return mailboxes_[rank].end_order; }

 private:
  struct Mailbox {
    std::mutex mutex;
    std::list<End> unmatched;
    /// Matched, and not yet seen to be so by `test`.
    std::list<End> matched;
    std::list<End> spare;
    std::atomic<int> end_order = 0;
    std::atomic<bool> has_failed = false;
  };

  static void recycle(Mailbox& mailbox, End& end);

  std::vector<Mailbox> mailboxes_;
  std::atomic<int> nended_ = 0;
};

}  // namespace sc::detail
