// The conformance suite catches a transport that breaks any one clause, and names the clause.
#include <algorithm>
#include <future>
#include <list>
#include <map>
#include <thread>

#include <util/group/group_checks.h>
#include <util/group/transport/thread_hub.h>

namespace sc::test {
namespace {

using detail::ThreadHub;

enum class Flaw {
  none,
  truncates,
  overruns,
  needs_exact_lengths,
  ignores_tags,
  has_few_tags,
  ignores_senders,
  reorders,
  blocks_in_test,
  blocks_in_send,
  ends_sends_early,
  advances_only_the_tested,
  never_cancels,
  throws
};

/// A sound transport until it has been set up. It also holds the library to its own promises.
class FlawedGrp : public MessageGrp {
 public:
  FlawedGrp(ThreadHub& hub, int me, int n, Flaw flaw, const GroupOptions& options)
      : MessageGrp(options), hub_(hub) {
    initialize(me, n);
    flaw_ = flaw;
  }
  ~FlawedGrp() override { leave(); }

 private:
  static constexpr std::size_t longest_short = 64 << 10;
  struct Transfer {
    int peer;
    int tag;
    bool is_send;
    char* data;
    std::size_t nbyte;
    bool is_posted = false;
    ThreadHub::End* end = nullptr;
  };

  void post(Transfer& transfer) {
    if (std::exchange(transfer.is_posted, true)) return;
    auto [peer, tag, is_send, data, nbyte, is_posted, end] = transfer;
    if (flaw_ == Flaw::truncates && is_send) nbyte = std::min(nbyte, longest_short);
    if (flaw_ == Flaw::needs_exact_lengths) tag += static_cast<int>(nbyte % 50000) << 15;
    if (flaw_ == Flaw::ignores_tags) tag %= 4;
    if (flaw_ == Flaw::has_few_tags) tag %= 1 << 14;
    const int receiver = is_send ? peer : me();
    const int sender = flaw_ == Flaw::ignores_senders ? receiver : is_send ? me() : peer;
    transfer.end = hub_.start(sender, receiver, tag, is_send, data, nbyte);
  }

  bool block_on(Transfer& transfer) {
    while (!hub_.test(transfer.end)) std::this_thread::sleep_for(std::chrono::microseconds(200));
    transfer.end = nullptr;
    return true;
  }

  Request start(const Transfer& wanted) {
    CPPUNIT_ASSERT(wanted.peer != me() && wanted.nbyte <= 1 << 20);
    CPPUNIT_ASSERT(wanted.tag >= 0 && wanted.tag <= highest_tag);
    const bool is_long_send = wanted.is_send && wanted.nbyte > longest_short;
    if (flaw_ == Flaw::throws && is_long_send) throw CommunicationError("no room");
    Transfer& transfer = transfers_[++last_] = wanted;
    if (flaw_ == Flaw::reorders && is_long_send) return last_;
    if (flaw_ == Flaw::advances_only_the_tested && !wanted.is_send) return last_;
    post(transfer);
    if (flaw_ == Flaw::blocks_in_send && is_long_send) block_on(transfer);
    return last_;
  }
  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override {
    return start({target, tag, true, static_cast<char*>(const_cast<void*>(data)), nbyte});
  }
  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override {
    return start({sender, tag, false, static_cast<char*>(data), nbyte});
  }

  bool test(Request request) override {
    auto spent = transfers_.extract(request);
    CPPUNIT_ASSERT_MESSAGE("a request was used after its end", !spent.empty());
    Transfer& transfer = spent.mapped();
    post(transfer);
    if (flaw_ == Flaw::reorders) {
      for (auto& [id, other] : transfers_) post(other);
    }
    if (flaw_ == Flaw::ends_sends_early && transfer.is_send) return true;
    if (flaw_ == Flaw::blocks_in_test && !transfer.is_send) return block_on(transfer);
    if (!hub_.test(transfer.end)) return transfers_.insert(std::move(spent)), false;
    if (flaw_ == Flaw::overruns && !transfer.is_send) transfer.data[transfer.nbyte] = 0;
    return true;
  }
  void cancel(Request request) noexcept override {
    if (flaw_ != Flaw::never_cancels) hub_.cancel(transfers_.extract(request).mapped().end);
  }

  ThreadHub& hub_;
  Flaw flaw_ = Flaw::none;
  std::map<Request, Transfer> transfers_;
  Request last_ = 0;
};

using Suite = std::function<void(MessageGrp&)>;

/// What all ranks throw, one after the other.
std::string complaints(Flaw flaw, int n, const Suite& suite, double timeout = 0) {
  ThreadHub hub(n);
  GroupOptions options;
  options.timeout = timeout;
  const auto live = [&](int rank) {
    std::string complaint;
    try {
      run(new FlawedGrp(hub, rank, n, flaw, options), suite);
    } catch (const std::exception& error) {
      complaint = error.what() + std::string("\n");
    }
    hub.end_rank(rank, !complaint.empty());
    return complaint;
  };
  std::list<std::future<std::string>> ranks;
  for (int rank = 0; rank < n; ++rank) ranks.push_back(std::async(std::launch::async, live, rank));
  std::string all;
  for (auto& rank : ranks) all += rank.get();
  return all;
}

/// For a flaw that shows only as a wait without end. A sound clause takes milliseconds.
void with_little_patience(MessageGrp& grp) { check_conformance(grp, 5); }
void whole_suite(MessageGrp& grp) { check_conformance(grp); }

class BrokenTransportTest : public CppUnit::TestFixture {
  CPPUNIT_TEST_SUITE(BrokenTransportTest);
  CPPUNIT_TEST(without_a_flaw_it_passes);
  CPPUNIT_TEST(flaws_that_show_in_the_data);
  CPPUNIT_TEST(flaws_that_would_hang);
  CPPUNIT_TEST(the_calls_notice_too);
  CPPUNIT_TEST_SUITE_END();

  void without_a_flaw_it_passes() {
    CPPUNIT_ASSERT_EQUAL(std::string(), complaints(Flaw::none, 3, whole_suite));
  }

  void flaws_that_show_in_the_data() {
    const auto caught = [](Flaw flaw, std::initializer_list<std::string> parts) {
      checks::contains(complaints(flaw, 2, whole_suite), parts);
    };
    caught(Flaw::truncates, {"arrive whole\" on rank 1 of 2", "byte 65536 of", "from rank 0"});
    caught(Flaw::overruns, {"written outside its buffer"});
    caught(Flaw::ignores_tags, {"only its own tag"});
    caught(Flaw::has_few_tags, {"only its own tag"});
    caught(Flaw::reorders, {"keep their order", "of message 0 "});
    caught(Flaw::ends_sends_early, {"fails: byte ", " is 0, not "});
    caught(Flaw::never_cancels, {"a cancelled receive is gone", "has taken a message"});
    caught(Flaw::throws, {"no room", "in the check \"transport: messages of up to 1 MiB"});
  }

  /// They wait side by side.
  void flaws_that_would_hang() {
    std::list<std::pair<std::future<std::string>, std::string>> cases;
    const auto start = [&](Flaw flaw, const char* clause, int n = 2) {
      cases.emplace_back(
          std::async(std::launch::async, complaints, flaw, n, with_little_patience, 0), clause);
    };
    start(Flaw::needs_exact_lengths, "may be shorter than its receive");
    start(Flaw::ignores_senders, "only its own sender's", 3);
    start(Flaw::blocks_in_test, "no member waits for a message");
    start(Flaw::blocks_in_send, "no member waits for a receive");
    start(Flaw::advances_only_the_tested, "test advances all transfers");
    const auto unbuffered = [] { on_unbuffered_transport({0, 1}, {}, with_little_patience); };
    fails<ConformanceError>(unbuffered, {"a short send ends", "waited 5 s for the send to rank 1"});
    for (auto& [complaint, clause] : cases) checks::contains(complaint.get(), {clause});
  }

  void the_calls_notice_too() {
    checks::contains(complaints(Flaw::truncates, 2, conformance::check_calls),
                     {"fails: element ", " buffer is "});
    checks::contains(complaints(Flaw::truncates, 2, conformance::check_messages),
                     {"plain messages of every length", "fails: byte "});
    checks::contains(complaints(Flaw::ignores_tags, 2, conformance::check_derived_groups, 5),
                     {"groups stay apart"});
  }
};
CPPUNIT_TEST_SUITE_REGISTRATION(BrokenTransportTest);

}  // namespace
}  // namespace sc::test
