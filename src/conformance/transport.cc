// The clauses of <util/group/transport.h>, checked on a subclass's own members.
#include <algorithm>
#include <chrono>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <thread>

#include <conformance/letters.h>

namespace sc::conformance {
namespace {

/// With any one bit flipped it is still a tag, and beyond those of the first 4000 derived groups.
constexpr int usual_tag = 0x7ff0;
constexpr int signal_tag = usual_tag + 3;
constexpr Count longest = 1 << 20;
/// What is left of 4 KiB beside the header of a common MPI.
constexpr Count longest_buffered = 4000;

/// Transfers on a transport, with their memory.
class Transfers {
 public:
  struct Transfer {
    Letter letter;
    /// The peer, if this is a send.
    std::optional<int> target;
    Inbox buffer;
    std::optional<Transport::Request> request = {};
    bool is_verified = true;
  };

  Transfers(MessageGrp& grp, const Check& check, double patience)
      : check(check),
        // Only this form of cast reaches a protected base.
        transport((Transport&)grp),
        patience(patience),
        me_(grp.me()) {}
  Transfers(const Transfers&) = delete;
  /// After a failure the transport may still use the buffers, so they are never freed.
  ~Transfers() {
    for (Transfer& transfer : *all_) cancel(transfer);
    if (std::uncaught_exceptions() > 0) [[maybe_unused]]
      const auto* const kept = all_.release();
  }

  Transfer& send(int target, int tag, Count nbyte, int number = 0) {
    Transfer& send = all_->emplace_back(Transfer{{me_, tag, nbyte, number}, target, Inbox(nbyte)});
    std::ranges::copy(send.letter.bytes(), send.buffer.data());
    send.request = transport.start_send(target, tag, send.buffer.data(), nbyte);
    return send;
  }
  Transfer& receive(const Letter& letter, Count spare = 0) {
    Transfer& receive = all_->emplace_back(Transfer{letter, {}, Inbox(letter.nbyte + spare)});
    receive.request = transport.start_recv(letter.sender, letter.type, receive.buffer.data(),
                                           receive.buffer.room());
    return receive;
  }
  /// A transfer that has ended is verified, and its memory then overwritten.
  bool test(Transfer& transfer) {
    const std::optional<Transport::Request> request = std::exchange(transfer.request, {});
    if (!request) return true;
    if (!transport.test(*request)) return transfer.request = request, false;
    if (!transfer.is_verified) return true;
    transfer.buffer.verify(check, transfer.letter);
    std::fill_n(transfer.buffer.data(), transfer.buffer.room(), 0);
    return true;
  }
  void cancel(Transfer& transfer) noexcept {
    if (const auto request = std::exchange(transfer.request, {})) transport.cancel(*request);
  }
  void wait(Transfer& transfer) {
    const std::string sending =
        transfer.target ? "the send to rank " + std::to_string(*transfer.target) + " of " : "";
    check.poll(sending + transfer.letter.describe(), [&] { return test(transfer); }, patience);
  }
  void wait_for_all() {
    for (Transfer& transfer : *all_) wait(transfer);
  }
  void signal(int peer) { wait(send(peer, signal_tag, 1)); }
  void await_signal(int peer) { wait(receive({peer, signal_tag, 1})); }
  void tell(int peer, bool answer) { wait(send(peer, signal_tag, 8, answer)); }
  bool hear(int peer) {
    Transfer& answer = receive({peer, signal_tag, 8, true});
    answer.is_verified = false;
    wait(answer);
    return std::ranges::equal(answer.letter.bytes(), std::span(answer.buffer.data(), 8));
  }

  const Check& check;
  Transport& transport;
  const double patience;

 private:
  int me_;
  std::unique_ptr<std::list<Transfer>> all_ = std::make_unique<std::list<Transfer>>();
};

// Each clause is played by two ranks, of which one `sends`.

void every_length(Transfers& t, int peer, bool sends) {
  for (const Count nbyte : {Count{0}, Count{1}, Count{4097}, Count{65544}, longest - 1, longest}) {
    t.wait(sends ? t.send(peer, usual_tag, nbyte) : t.receive({peer, usual_tag, nbyte}));
  }
}

void shorter_messages(Transfers& t, int peer, bool sends) {
  for (const Count nbyte : {0, 9, 5000}) {
    t.wait(sends ? t.send(peer, usual_tag, nbyte) : t.receive({peer, usual_tag, nbyte}, 70000));
  }
}

void tags(Transfers& t, int peer, bool sends) {
  std::vector<int> tags = {usual_tag, Transport::highest_tag};
  for (int bit = 0; bit < 15; ++bit) tags.push_back(usual_tag ^ 1 << bit);
  if (!sends) std::ranges::reverse(tags);
  for (const int tag : tags) sends ? t.send(peer, tag, 16) : t.receive({peer, tag, 16});
}

/// If `test` blocks, no rank can wait with a deadline. So the message is sent anyway, later and
/// later, until the receiver has once been told that it is not there yet.
void receives_do_not_block(Transfers& t, int peer, bool sends) {
  const std::chrono::duration<double> patience(t.patience);
  for (std::chrono::milliseconds delay(1); delay < patience; delay *= 2) {
    if (sends) {
      std::this_thread::sleep_for(delay);
      t.wait(t.send(peer, usual_tag, 8));
      if (t.hear(peer)) return;
      continue;
    }
    Transfers::Transfer& receive = t.receive({peer, usual_tag, 8});
    t.transport.progress();
    const bool was_early = !t.test(receive);
    t.wait(receive);
    t.tell(peer, was_early);
    if (was_early) return;
  }
  t.check.fail(
      "start_recv, progress or test returns only once the message has come, between this "
      "rank and rank " +
      std::to_string(peer));
}

void sends_do_not_block(Transfers& t, int peer, bool sends) {
  if (sends) {
    t.test(t.send(peer, usual_tag, longest));
    t.transport.progress();
    return t.signal(peer);
  }
  t.await_signal(peer);
  t.receive({peer, usual_tag, longest});
}

void order(Transfers& t, int peer, bool sends) {
  // As many as a collective has under way. Short ones follow long ones, which they might overtake.
  constexpr int count = 512;
  const auto length = [](int i) -> Count { return i % 64 == 0 ? 100000 : 8 + i % 7; };
  if (sends) {
    for (int i = 0; i < count; ++i) t.send(peer, usual_tag, length(i), i);
    return t.signal(peer);
  }
  t.await_signal(peer);
  for (int i = 0; i < count; ++i) {
    t.wait(t.receive({peer, usual_tag, length(i), i}, i % 64 <= 1 ? 100000 : 8));
  }
}

void short_sends_end_alone(Transfers& t, int peer, bool sends) {
  if (!sends) t.await_signal(peer);
  for (const Count nbyte : {Count{8}, longest_buffered}) {
    t.wait(sends ? t.send(peer, usual_tag, nbyte) : t.receive({peer, usual_tag, nbyte}));
  }
  if (sends) t.signal(peer);
}

/// First the sender, and then the receiver, tests only another transfer than the long one.
void test_advances_all(Transfers& t, int peer, bool sends) {
  for (const bool looks_away : {sends, !sends}) {
    Transfers::Transfer& transfer =
        sends ? t.send(peer, usual_tag, longest) : t.receive({peer, usual_tag, longest});
    if (looks_away) t.await_signal(peer);
    t.wait(transfer);
    if (!looks_away) t.signal(peer);
  }
}

void cancelled_receives(Transfers& t, int peer, bool sends) {
  if (sends) {
    t.await_signal(peer);
    t.send(peer, usual_tag, 8);
    return t.signal(peer);
  }
  Transfers::Transfer& cancelled = t.receive({peer, usual_tag, 8});
  t.test(cancelled);
  t.cancel(cancelled);
  t.signal(peer);
  t.await_signal(peer);
  t.check.require(cancelled.buffer.is_blank(), "it has taken a message that was sent afterwards");
  t.receive({peer, usual_tag, 8});
}

constexpr std::pair<const char*, void (*)(Transfers&, int, bool)> clauses[] = {
    {"messages of up to 1 MiB arrive whole", every_length},
    {"a message may be shorter than its receive", shorter_messages},
    {"a receive takes only its own tag", tags},
    {"no member waits for a message", receives_do_not_block},
    {"no member waits for a receive", sends_do_not_block},
    {"messages with one tag keep their order", order},
    {"a short send ends before its receive starts", short_sends_end_alone},
    {"test advances all transfers", test_advances_all},
    {"a cancelled receive is gone", cancelled_receives}};

/// All ranks send to all under one tag. Receives go up and down the ranks, unlike any arrivals.
void senders_stay_apart(Transfers& t, int me, int nproc) {
  constexpr int tag = usual_tag + 5;
  constexpr int nround = 8;
  for (int peer = 0; peer < nproc; ++peer) {
    for (int round = 0; round < nround && peer != me; ++round) t.send(peer, tag, 8, round);
  }
  for (int round = 0; round < nround; ++round) {
    for (int i = 0; i < nproc; ++i) {
      const int peer = round % 2 == 0 ? i : nproc - 1 - i;
      if (peer != me) t.wait(t.receive({peer, tag, 8, round}));
    }
  }
}

}  // namespace

void check_transport(MessageGrp& grp, double patience) {
  if (dynamic_cast<detail::TransportlessGrp*>(&grp) != nullptr) return;
  const int me = grp.me();
  const auto run = [&](const std::string& name, const std::function<void(Transfers&)>& body) {
    const Check check(grp, "transport: " + name);
    check.run([&] {
      Transfers transfers(grp, check, patience);
      body(transfers);
      transfers.wait_for_all();
    });
  };
  run("a receive takes only its own sender's messages",
      [&](Transfers& t) { senders_stay_apart(t, me, grp.n()); });
  // With each neighbour, in both directions. Pairs 0-1, 2-3 and so on play first.
  const int side = me % 2 == 0 ? 1 : -1;
  for (const int peer : {me + side, me - side}) {
    if (peer < 0 || peer >= grp.n()) continue;
    for (const auto& clause : clauses) {
      for (const bool sends : {me<peer, me> peer}) {
        // Neither rank starts a clause before the other has passed the last.
        run(clause.first, [&](Transfers& t) {
          clause.second(t, peer, sends);
          t.wait_for_all();
          t.send(peer, signal_tag, 1);
          t.await_signal(peer);
        });
      }
    }
  }
}

}  // namespace sc::conformance
