// Messages whose bytes say who sent them, and which they are.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <conformance/check.h>

namespace sc::conformance {

using Bytes = std::vector<std::uint8_t>;

struct Letter {
  int sender;
  /// Its type or tag; -1 for a plain message.
  int type;
  Count nbyte;
  /// Tells those of one type apart.
  int number = 0;

  Bytes bytes() const;
  std::string describe() const;
};

/// Room for a receive. It starts at an odd address, and has a guard byte at either end.
class Inbox {
 public:
  explicit Inbox(Count room) : memory_(room + 2, blank) {}

  std::uint8_t* data() { return memory_.data() + 1; }
  Count room() const { return std::ssize(memory_) - 2; }
  bool is_blank() const;
  /// Fails unless it starts with the letter's bytes, and its guards are whole.
  void verify(const Check& check, const Letter& letter) const;
  /// The same, and `info` must describe the letter.
  void verify(const Check& check, const Letter& letter, const MessageInfo& info) const;

 private:
  static constexpr std::uint8_t blank = 0xa5;
  Bytes memory_;
};

void verify_info(const Check& check, const Letter& letter, const MessageInfo& info);

/// A letter from this rank, on its way until `handle` says otherwise.
struct Outgoing {
  Outgoing(MessageGrp& grp, int target, int type, Count nbyte, int number = 0)
      : bytes(Letter{grp.me(), type, nbyte, number}.bytes()) {
    grp.nb_sendt(target, type, bytes.data(), nbyte, handle);
  }

  Bytes bytes;
  MessageHandle handle;
};

/// Receives from `sender` with `type`, either of which may be a wildcard, and must get `letter`.
void receive(const Check& check, MessageGrp& grp, int sender, int type, const Letter& letter);

inline int rank_after(const MessageGrp& grp) { return (grp.me() + 1) % grp.n(); }
inline int rank_before(const MessageGrp& grp) { return (grp.me() + grp.n() - 1) % grp.n(); }

}  // namespace sc::conformance
