#include <conformance/letters.h>

#include <algorithm>
#include <cstring>

namespace sc::conformance {

using std::to_string;

Bytes Letter::bytes() const {
  const std::uint64_t seed = scramble(number, 0, type);
  Bytes bytes(nbyte + sizeof seed);
  for (Count at = 0; at < nbyte; at += sizeof seed) {
    const std::uint64_t word = scramble(seed, sender, at);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
  bytes.resize(nbyte);
  return bytes;
}

std::string Letter::describe() const {
  return "message " + to_string(number) + (type < 0 ? "" : " of type " + to_string(type)) +
         " from rank " + to_string(sender) + " (" + to_string(nbyte) + " bytes)";
}

bool Inbox::is_blank() const { return std::ranges::count(memory_, blank) == std::ssize(memory_); }

void Inbox::verify(const Check& check, const Letter& letter) const {
  const Bytes sent = letter.bytes();
  if (!std::equal(sent.begin(), sent.end(), memory_.begin() + 1)) {
    const auto [expected, found] = std::mismatch(sent.begin(), sent.end(), memory_.begin() + 1);
    check.equal("byte " + to_string(expected - sent.begin()) + " of " + letter.describe(), *found,
                *expected);
  }
  if (memory_.front() != blank || memory_.back() != blank) {
    check.fail(letter.describe() + " was written outside its buffer of " + to_string(room()));
  }
}

void Inbox::verify(const Check& check, const Letter& letter, const MessageInfo& info) const {
  verify_info(check, letter, info);
  verify(check, letter);
}

void verify_info(const Check& check, const Letter& letter, const MessageInfo& info) {
  const std::string of = " in the MessageInfo of " + letter.describe();
  check.equal("the sender" + of, info.sender(), letter.sender);
  check.equal("the type" + of, info.type(), letter.type);
  check.equal("the length" + of, info.nbyte(), letter.nbyte);
}

void receive(const Check& check, MessageGrp& grp, int sender, int type, const Letter& letter) {
  Inbox inbox(letter.nbyte);
  MessageInfo info;
  grp.recvt(sender, type, inbox.data(), inbox.room(), &info);
  inbox.verify(check, letter, info);
}

}  // namespace sc::conformance
