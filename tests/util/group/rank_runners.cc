#include <algorithm>
#include <cstring>
#include <future>
#include <list>
#include <mutex>
#include <numeric>

#include <util/group/group_checks.h>

namespace sc::test {
namespace {

/// A send completes only when the receiver has tested its receive: the least a transport may do.
class UnbufferedGrp : public MessageGrp {
 public:
  struct Transfer {
    int sender;
    int receiver;
    int tag;
    void* data;
    std::size_t nbyte;
    bool is_send;
    bool done = false;
  };
  struct Wire {
    std::mutex mutex;
    std::list<Transfer> transfers;
  };

  UnbufferedGrp(Wire& wire, int me, const std::vector<int>& nodes, const GroupOptions& options)
      : MessageGrp(options), wire_(wire) {
    initialize(me, static_cast<int>(nodes.size()), nodes[me]);
  }
  ~UnbufferedGrp() override { leave(); }

 private:
  Request start(const Transfer& transfer) {
    CPPUNIT_ASSERT(transfer.sender != transfer.receiver && transfer.nbyte <= 1 << 20);
    const std::scoped_lock lock(wire_.mutex);
    return reinterpret_cast<Request>(&wire_.transfers.emplace_back(transfer));
  }
  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override {
    return start({me(), target, tag, const_cast<void*>(data), nbyte, true});
  }
  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override {
    return start({sender, me(), tag, data, nbyte, false});
  }
  std::list<Transfer>::iterator find(Request request) {
    return std::ranges::find(wire_.transfers, request, [](Transfer& transfer) {
      return reinterpret_cast<Request>(&transfer);
    });
  }
  bool test(Request request) override {
    const std::scoped_lock lock(wire_.mutex);
    const auto mine = find(request);
    if (!mine->is_send) {
      const auto send = std::ranges::find_if(wire_.transfers, [&](const Transfer& other) {
        return other.is_send && !other.done && other.sender == mine->sender &&
               other.receiver == mine->receiver && other.tag == mine->tag;
      });
      if (send == wire_.transfers.end()) return false;
      CPPUNIT_ASSERT(send->nbyte <= mine->nbyte);
      std::memcpy(mine->data, send->data, send->nbyte);
      send->done = mine->done = true;
    }
    if (!mine->done) return false;
    wire_.transfers.erase(mine);
    return true;
  }
  void cancel(Request request) noexcept override {
    const std::scoped_lock lock(wire_.mutex);
    wire_.transfers.erase(find(request));
  }

  Wire& wire_;
};

}  // namespace

Ref<MessageGrp> group_from(const std::string& text) {
  const Ref<ParsedKeyVal> keyval = new ParsedKeyVal;
  keyval->parse_string(text, "test.in");
  return keyval->object<MessageGrp>();
}

void on_threads(int n, const std::string& keywords, const std::function<void(MessageGrp&)>& fn) {
  run(group_from("<ThreadMessageGrp>:(n = " + std::to_string(n) + " " + keywords + ")"), fn);
}

void on_unbuffered_transport(const std::vector<int>& nodes, const GroupOptions& options,
                             const std::function<void(MessageGrp&)>& fn) {
  UnbufferedGrp::Wire wire;
  std::vector<std::future<void>> ranks;
  ranks.reserve(nodes.size());
  for (int rank = 0; rank < static_cast<int>(nodes.size()); ++rank) {
    ranks.push_back(std::async(
        std::launch::async, [&, rank] { run(new UnbufferedGrp(wire, rank, nodes, options), fn); }));
  }
  for (auto& rank : ranks) rank.get();
  CPPUNIT_ASSERT_MESSAGE("a transfer was left pending", wire.transfers.empty());
}

std::vector<int> all_ranks(const MessageGrp& grp) {
  std::vector<int> ranks(grp.n());
  std::iota(ranks.begin(), ranks.end(), 0);
  return ranks;
}

}  // namespace sc::test
