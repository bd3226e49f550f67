// A message group over TCP.
#include <thread>

#include <util/group/message.h>

#include "rendezvous.h"

namespace tcp {

class TCPMessageGrp : public sc::MessageGrp {
 public:
  explicit TCPMessageGrp(const sc::Ref<sc::KeyVal>& keyval)
      : MessageGrp(keyval), job_(keyval), peers_(connect_ranks(io_, job_)) {
    initialize(job_.me, job_.n);
  }

  ~TCPMessageGrp() override {
    leave();
    if (has_failed()) return;
    for (auto& [rank, peer] : peers_) peer.say_farewell();
    // A send that is complete may still be queued here.
    const auto deadline = std::chrono::steady_clock::now() + job_.linger;
    for (auto& [rank, peer] : peers_) {
      while (peer.has_undelivered() && std::chrono::steady_clock::now() < deadline) {
        advance_all();
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
    }
  }

 protected:
  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override {
    Connection& peer = peers_.at(target);
    sends_[++last_] = {&peer, peer.send(tag, {static_cast<const std::byte*>(data), nbyte})};
    return last_;
  }

  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override {
    Connection& peer = peers_.at(sender);
    peer.expect(tag, ++last_);
    receives_[last_] = {&peer, tag, {static_cast<std::byte*>(data), nbyte}};
    return last_;
  }

  bool test(Request request) override {
    try {
      if (!try_to_finish(request)) {
        advance_all();
        if (!try_to_finish(request)) return false;
      }
    } catch (...) {
      forget(request);
      throw;
    }
    forget(request);
    return true;
  }

  void cancel(Request request) noexcept override { forget(request); }
  void progress() override { advance_all(); }

 private:
  struct Send {
    Connection* peer;
    std::uint64_t mark;
  };
  struct Receive {
    Connection* peer;
    int tag;
    std::span<std::byte> room;
  };

  bool try_to_finish(Request request) {
    if (const auto send = sends_.find(request); send != sends_.end()) {
      return send->second.peer->sent(send->second.mark);
    }
    const Receive& receive = receives_.at(request);
    return receive.peer->take(receive.tag, request, receive.room);
  }

  void forget(Request request) noexcept {
    sends_.erase(request);
    if (const auto receive = receives_.extract(request)) {
      receive.mapped().peer->forget(receive.mapped().tag, request);
    }
  }

  void advance_all() {
    for (auto& [rank, peer] : peers_) peer.advance();
  }

  Job job_;
  boost::asio::io_context io_;
  std::map<int, Connection> peers_;
  std::map<Request, Send> sends_;
  std::map<Request, Receive> receives_;
  Request last_ = 0;
};

static sc::ClassDesc TCPMessageGrp_cd(
    typeid(TCPMessageGrp), "TCPMessageGrp", 1, "public MessageGrp",
    sc::ClassDoc{"Processes that talk over TCP; tcprun starts them.",
                 {{"rank", "$TCPRUN_RANK", "This process's rank."},
                  {"n", "$TCPRUN_N", "The number of ranks."},
                  {"folder", "$TCPRUN_FOLDER", "The job's private folder, where ranks meet."},
                  {"address", "127.0.0.1", "The IP address that this rank listens on."},
                  {"connect_timeout", "60", "Seconds to wait for the other ranks at the start."},
                  {"linger", "60", "Seconds to wait at the end for queued messages to leave."}}},
    nullptr, sc::create<TCPMessageGrp>);

}  // namespace tcp
