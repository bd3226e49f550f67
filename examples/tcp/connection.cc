#include "connection.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <utility>

#include <util/group/errors.h>

namespace tcp {

namespace asio = boost::asio;

Connection::Connection(Socket socket, std::string peer)
    : socket_(std::move(socket)), peer_(std::move(peer)) {
  socket_.non_blocking(true);
  socket_.set_option(asio::ip::tcp::no_delay(true));
  socket_.set_option(Socket::keep_alive(true));
  // A program that this rank starts must not keep the socket open after the rank has died.
  fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
}

std::uint64_t Connection::send(int tag, std::span<const std::byte> data) {
  const Header header{static_cast<std::uint32_t>(tag), static_cast<std::uint32_t>(data.size())};
  std::vector<std::byte>& frame = outbox_.emplace_back(sizeof header + data.size());
  std::ranges::copy(std::as_bytes(std::span(&header, 1)), frame.data());
  std::ranges::copy(data, frame.data() + sizeof header);
  const std::uint64_t mark = nwritten_ + outbox_.size();
  write();
  // Longer messages wait for the socket, which holds back a sender that outruns its peer.
  return data.size() <= eager_bytes && write_fault_.empty() ? 0 : mark;
}

void Connection::fail(const std::string& what) const {
  if (has_left_) throw sc::PeerHasLeft(what);
  throw sc::CommunicationError(what);
}

bool Connection::sent(std::uint64_t mark) {
  if (nwritten_ >= mark) return true;
  if (write_fault_.empty()) return false;
  while (read_fault_.empty() && read_message()) continue;  // There may be a farewell.
  fail("cannot send to " + peer_ + ": " + write_fault_);
}

void Connection::expect(int tag, std::uint64_t id) { expected_.emplace(tag, id); }

// The k-th receive in a tag's line gets the k-th message with that tag.
bool Connection::take(int tag, std::uint64_t id, std::span<std::byte> room) {
  auto message = arrived_.lower_bound(tag);
  const auto has_come = [&] { return message != arrived_.end() && message->first == tag; };
  for (auto ahead = expected_.lower_bound(tag); ahead->second != id && has_come(); ++ahead) {
    ++message;
  }
  if (!has_come()) {
    if (read_fault_.empty()) return false;
    fail("cannot receive from " + peer_ + ": " + read_fault_);
  }
  const std::vector<std::byte> bytes = std::move(arrived_.extract(message).mapped());
  if (bytes.size() > room.size()) {
    throw sc::CommunicationError(peer_ + " sent " + std::to_string(bytes.size()) +
                                 " bytes to a receive of " + std::to_string(room.size()));
  }
  std::ranges::copy(bytes, room.begin());
  return true;
}

void Connection::forget(int tag, std::uint64_t id) noexcept {
  auto place = expected_.lower_bound(tag);
  while (place->second != id) ++place;
  expected_.erase(place);
}

void Connection::advance() {
  write();
  // Reads whether or not a receive is waiting, or two ranks that both send would block each other.
  // The bound keeps a busy peer from holding the caller here.
  for (int count = 0; count < 64 && read_fault_.empty() && read_message();) ++count;
}

bool Connection::has_undelivered() {
  if (!read_fault_.empty() || !write_fault_.empty()) return false;
  // Bytes in the kernel count too: it drops them if anything arrives for a closed socket.
  int unacknowledged = 0;
  ioctl(socket_.native_handle(), SIOCOUTQ, &unacknowledged);
  return !outbox_.empty() || unacknowledged > 0;
}

void Connection::write() {
  while (!outbox_.empty() && write_fault_.empty()) {
    boost::system::error_code error;
    front_written_ += socket_.write_some(asio::buffer(outbox_.front()) + front_written_, error);
    if (error == asio::error::would_block) return;
    if (error) write_fault_ = error.message();
    if (front_written_ < outbox_.front().size()) continue;
    outbox_.pop_front();
    front_written_ = 0;
    ++nwritten_;
  }
}

/// Goes on where the last call stopped, and says whether a message is now whole.
bool Connection::read_message() {
  if (!fill(std::as_writable_bytes(std::span(&header_, 1)), header_read_)) return false;
  if (header_.tag == farewell_tag) {
    has_left_ = true;
    read_fault_ = "it has left the group";
    return false;
  }
  if (header_.tag > farewell_tag || header_.nbyte > max_bytes) {
    read_fault_ = "it sent an impossible header, with tag " + std::to_string(header_.tag) +
                  " and length " + std::to_string(header_.nbyte);
    return false;
  }
  body_.resize(header_.nbyte);
  if (!fill(body_, body_read_)) return false;
  arrived_.emplace(header_.tag, std::exchange(body_, {}));
  header_read_ = body_read_ = 0;
  return true;
}

bool Connection::fill(std::span<std::byte> room, std::size_t& filled) {
  boost::system::error_code error;
  while (filled < room.size() && !error) {
    filled += socket_.read_some(asio::buffer(room.data(), room.size()) + filled, error);
  }
  if (error && error != asio::error::would_block) {
    read_fault_ = error == asio::error::eof ? "it has closed the connection" : error.message();
  }
  return !error;
}

}  // namespace tcp
