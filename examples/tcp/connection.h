// Tagged messages over one TCP socket.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <boost/asio/ip/tcp.hpp>

#include <util/group/transport.h>

namespace tcp {

using Socket = boost::asio::ip::tcp::socket;

/// No member blocks. The socket reads and writes only this object's own memory, so a transfer can
/// be given up at any time. That costs a copy at each end.
class Connection {
 public:
  /// Goes before each message. Like the data, it is in the host's byte order.
  struct Header {
    std::uint32_t tag;
    std::uint32_t nbyte;
  };
  /// The tag of the last frame from a rank that ends without a fault. No message has it.
  static constexpr std::uint32_t farewell_tag = sc::Transport::highest_tag + 1;
  static constexpr std::size_t max_bytes = 1 << 20;
  /// A send up to this long is complete once it is queued.
  static constexpr std::size_t eager_bytes = 4096;

  /// `peer` names the other end in errors.
  Connection(Socket socket, std::string peer);

  /// Queues a copy, and returns a mark for `sent`.
  std::uint64_t send(int tag, std::span<const std::byte> data);
  /// Throws CommunicationError if the message can no longer be written.
  bool sent(std::uint64_t mark);
  /// Queues the frame after which the peer's errors are PeerHasLeft.
  void say_farewell() { send(farewell_tag, {}); }

  /// Takes a place in the tag's line of receives, under an `id` that no other has.
  void expect(int tag, std::uint64_t id);
  /// Copies the receive's message to `room`, if it has come. Throws CommunicationError if it never
  /// will, or is too long.
  bool take(int tag, std::uint64_t id, std::span<std::byte> room);
  /// Gives up the place in line. A message that was not taken goes to the next receive.
  void forget(int tag, std::uint64_t id) noexcept;

  /// Writes and reads what the socket allows. A failure is kept for `sent` and `take` to report,
  /// since it does not concern whoever waits for another peer.
  void advance();
  /// Whether closing now could lose a message that the peer may still want.
  bool has_undelivered();

 private:
  [[noreturn]] void fail(const std::string& what) const;
  void write();
  bool read_message();
  bool fill(std::span<std::byte> room, std::size_t& filled);

  Socket socket_;
  std::string peer_;

  std::deque<std::vector<std::byte>> outbox_;  ///< each with its header
  std::size_t front_written_ = 0;
  std::uint64_t nwritten_ = 0;  ///< whole messages
  std::string write_fault_;

  Header header_{};
  std::vector<std::byte> body_;
  std::size_t header_read_ = 0;
  std::size_t body_read_ = 0;
  std::string read_fault_;
  bool has_left_ = false;

  // By tag. A multimap keeps equal keys in the order of insertion.
  std::multimap<int, std::vector<std::byte>> arrived_;
  std::multimap<int, std::uint64_t> expected_;
};

}  // namespace tcp
