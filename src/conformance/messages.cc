// Messages from each rank to the next, round the group.
#include <climits>
#include <deque>

#include <conformance/letters.h>

namespace sc::conformance {
namespace {

constexpr int any_sender = MessageGrp::AnySender;
constexpr int any_type = MessageGrp::AnyType;
constexpr Count KiB = 1 << 10;
constexpr Count MiB = 1 << 20;
/// Long and short in turn, so that one could overtake the other.
constexpr Count mixed_lengths[] = {MiB + 1, 8, 64 * KiB + 1, 0, 64 * KiB, 4 * KiB + 1, 1};
constexpr int nmixed = std::size(mixed_lengths);

class MessageChecks {
 public:
  static void run(MessageGrp& grp, const char* name, void (MessageChecks::*body)()) {
    MessageChecks checks(grp, name);
    checks.check_.run([&] {
      (checks.*body)();
      for (const Outgoing& sent : checks.sent_) grp.wait(sent.handle);
      grp.sync();  // So that no wildcard meets the next check's messages.
    });
  }

  void plain_lengths() { every_length(-1); }
  void typed_lengths() { every_length(INT_MAX); }

  void out_of_order() {
    for (int i = 0; i < nmixed; ++i) send(i, mixed_lengths[i]);
    for (int i = nmixed - 1; i >= 0; --i) {
      receive(check_, grp_, before_, i, {before_, i, mixed_lengths[i]});
    }
  }

  void in_order() {
    for (const int wanted : {3, any_type}) {
      const auto type = [&](int i) { return wanted == any_type ? nmixed - i : wanted; };
      for (int i = 0; i < nmixed; ++i) send(type(i), mixed_lengths[i], i);
      for (int i = 0; i < nmixed; ++i) {
        receive(check_, grp_, before_, wanted, {before_, type(i), mixed_lengths[i], i});
      }
    }
  }

  void receives_first() {
    std::deque<Inbox> inboxes;
    MessageHandle handles[nmixed];
    for (int i = 0; i < nmixed; ++i) {
      Inbox& inbox = inboxes.emplace_back(mixed_lengths[i] + i);
      grp_.nb_recvt(i % 2 == 0 ? before_ : any_sender, i / 2, inbox.data(), inbox.room(),
                    handles[i]);
      check_.require(!handles[i].test(), "a receive ended before anything was sent");
    }
    grp_.sync();
    for (int i = 0; i < nmixed; ++i) send(i / 2, mixed_lengths[i], i);
    for (int i = nmixed - 1; i >= 0; --i) {
      const Letter letter{before_, i / 2, mixed_lengths[i], i};
      MessageInfo info;
      check_.poll(letter.describe(), [&] { return handles[i].test(&info); });
      inboxes[i].verify(check_, letter, info);
    }
  }

  void from_all_ranks() {
    constexpr Count lengths[] = {5, 64 * KiB + 1, 0};
    for (int target = 0; target < grp_.n(); ++target) {
      for (int i = 0; i < 3; ++i) sent_.emplace_back(grp_, target, 7 - i, lengths[i]);
    }
    std::vector<int> nreceived(grp_.n());
    for (int count = 0; count < 3 * grp_.n(); ++count) {
      Inbox inbox(lengths[1]);
      MessageInfo info;
      grp_.recvt(any_sender, any_type, inbox.data(), inbox.room(), &info);
      const int from = info.sender();
      if (from < 0 || from >= grp_.n() || nreceived[from] == 3) {
        check_.fail("rank " + std::to_string(from) + " is named for a message it did not send");
      }
      const int i = nreceived[from]++;
      inbox.verify(check_, {from, 7 - i, lengths[i]}, info);
    }
  }

  void separate_streams() {
    send(0, 4);
    int value = -1;
    in_turn([&] { grp_.send(after_, grp_.me()); }, [&] { grp_.recv(any_sender, value); });
    check_.equal("the plain message", value, before_);
    receive(check_, grp_, any_sender, any_type, {before_, 0, 4});
  }

  void probes() {
    check_.require(!grp_.probet(any_sender, any_type), "it found a message before any was sent");
    grp_.sync();
    for (int i = 0; i < nmixed; ++i) send(i, mixed_lengths[i]);
    for (int i = nmixed - 1; i >= 0; --i) {
      const Letter letter{before_, i, mixed_lengths[i]};
      MessageInfo info;
      check_.poll(letter.describe(), [&] { return grp_.probet(any_sender, i, &info) != 0; });
      verify_info(check_, letter, info);
      check_.require(grp_.probet(before_, any_type, &info), "a message has gone after a probe");
      verify_info(check_, {before_, 0, mixed_lengths[0]}, info);
      receive(check_, grp_, before_, i, letter);
      check_.require(!grp_.probet(before_, i), "it found a message that had been received");
    }
  }

  void too_long() {
    for (const Count nbyte : {Count{1}, 4 * KiB + 1, 64 * KiB + 1}) {
      const Letter letter{before_, 2, nbyte};
      send(2, nbyte);
      Inbox inbox(nbyte - 1);
      try {
        grp_.recvt(before_, 2, inbox.data(), inbox.room());
        check_.fail(letter.describe() + " was accepted by a shorter buffer");
      } catch (const ProgrammingError&) {
        check_.require(inbox.is_blank(), "a receive that was refused wrote to its buffer");
      }
      receive(check_, grp_, before_, 2, letter);
    }
  }

  void withdrawn() {
    Inbox inbox(8);
    MessageHandle handle;
    grp_.nb_recvt(any_sender, any_type, inbox.data(), inbox.room(), handle);
    check_.require(!handle.test(), "a receive ended before anything was sent");
    handle = {};
    grp_.sync();
    send(1, 8);
    receive(check_, grp_, before_, 1, {before_, 1, 8});
    check_.require(inbox.is_blank(), "the withdrawn receive's buffer was written");
  }

 private:
  MessageChecks(MessageGrp& grp, const char* name)
      : grp_(grp), check_(grp, name), before_(rank_before(grp)), after_(rank_after(grp)) {}

  void send(int type, Count nbyte, int number = 0) {
    sent_.emplace_back(grp_, after_, type, nbyte, number);
  }

  /// Odd ranks receive first, so that blocking sends cannot wait for each other round the ring.
  void in_turn(const std::function<void()>& give, const std::function<void()>& take) const {
    if (grp_.me() % 2 == 0) give();
    take();
    if (grp_.me() % 2 == 1) give();
  }

  void every_length(int type) {
    for (const Count limit : {Count{1}, 4 * KiB, 64 * KiB, MiB}) {
      for (const Count nbyte : {limit - 1, limit, limit + 1}) {
        const Bytes bytes = Letter{grp_.me(), type, nbyte}.bytes();
        Inbox inbox(nbyte + nbyte % 2);
        MessageInfo info;
        in_turn([&] { type < 0 ? grp_.send(after_, bytes) : grp_.sendt(after_, type, bytes); },
                [&] {
                  type < 0 ? grp_.recv(before_, inbox.data(), inbox.room(), &info)
                           : grp_.recvt(before_, type, inbox.data(), inbox.room(), &info);
                });
        inbox.verify(check_, {before_, type, nbyte}, info);
      }
    }
  }

  MessageGrp& grp_;
  Check check_;
  int before_;
  int after_;
  std::deque<Outgoing> sent_;
};

}  // namespace

void check_messages(MessageGrp& grp) {
  using Checks = MessageChecks;
  Checks::run(grp, "plain messages of every length", &Checks::plain_lengths);
  Checks::run(grp, "typed messages of every length", &Checks::typed_lengths);
  Checks::run(grp, "messages received out of order", &Checks::out_of_order);
  Checks::run(grp, "a receive takes the earliest message", &Checks::in_order);
  Checks::run(grp, "receives that start before their messages", &Checks::receives_first);
  Checks::run(grp, "wildcard receives from all ranks", &Checks::from_all_ranks);
  Checks::run(grp, "plain and typed messages stay apart", &Checks::separate_streams);
  Checks::run(grp, "probet", &Checks::probes);
  Checks::run(grp, "a message too long for its buffer", &Checks::too_long);
  Checks::run(grp, "a withdrawn receive", &Checks::withdrawn);
}

}  // namespace sc::conformance
