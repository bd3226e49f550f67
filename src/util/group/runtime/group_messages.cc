// A GroupCore's messages from one rank to another.
#include <util/group/runtime/arguments.h>
#include <util/group/runtime/group_wait.h>

namespace sc::detail {
namespace {

using std::to_string;

[[noreturn]] void refuse(const char* name, int me, const std::string& fault) {
  throw ProgrammingError(name + (" on rank " + to_string(me)) + ": " + fault);
}

MessageInfo info_of(const Heading& heading) {
  return {heading.peer, std::max(heading.type, any_type), static_cast<Count>(heading.nbyte)};
}

}  // namespace

Heading GroupCore::heading_of(const Message& message, const char* name) const {
  supervisor_.require_usable();
  const int lowest = message.is_send ? 0 : -1;
  if (message.peer < lowest || message.peer >= nproc_) {
    refuse(name, me_,
           fault_in_rank(message.is_send ? "target" : "sender", message.peer, nproc_).value_or(""));
  }
  if (message.type.value_or(0) < lowest) {
    refuse(name, me_, "the type is negative (" + to_string(message.type.value_or(0)) + ")");
  }
  if (message.data == nullptr || !fits_in_memory(message.count, message.element_size)) {
    if (const auto fault = fault_in_count(message.count, message.element_size))
      refuse(name, me_, *fault);
    if (const auto fault = fault_in_buffer(message.data, message.count)) refuse(name, me_, *fault);
  }
  return {message.peer, message.type.value_or(plain_type),
          static_cast<std::size_t>(message.count) * message.element_size};
}

MessageInfo GroupCore::outcome(const Transfer& transfer, int me) {
  if (transfer.heading.nbyte > transfer.room) {
    refuse("recv", me,
           "the message from rank " + to_string(transfer.heading.peer) + " has " +
               to_string(transfer.heading.nbyte) + " bytes, but the buffer only " +
               to_string(transfer.room));
  }
  return info_of(transfer.heading);
}

void GroupCore::finish(Transfer& transfer, bool is_send) {
  if (transfer.heading.peer == me_ || nproc_ == 1) {
    refuse("recv", me_, "this rank has sent nothing to itself, and would wait for ever");
  }
  const auto attempt = [&] {
    // While a component opens, such a peer is at a ballot, and sends nothing until all have cast
    // it.
    const bool peer_votes = modules_->is_opening() && supervisor_.is_ahead(transfer.heading.peer);
    const bool advanced = !transfer.done && messages_.advance();
    if (peer_votes && !advanced && transfer.is_posted) {
      modules_->before_collective();
      refuse("recv", me_, "the sender waits for this rank in a collective call");
    }
    return progress_of(transfer.done, advanced);
  };
  try {
    wait(is_send ? "send" : "recv", attempt, [&] { return transfer.heading.peer; });
  } catch (...) {
    fail_and_rethrow();
  }
  publish_business();
}

void GroupCore::begin(Transfer& transfer, bool is_send) {
  try {
    is_send ? messages_.start_send(transfer) : messages_.start_recv(transfer);
  } catch (...) {
    fail_and_rethrow();
  }
}

MessageInfo GroupCore::transfer(const Message& message) {
  const Visit visit(*this);
  const Heading heading = heading_of(message, message.is_send ? "send" : "recv");
  if (message.is_send && messages_.send_at_once(heading, message.data)) return {};
  Transfer transfer(heading, message.data, /*lendable=*/supervisor_.timeout() == 0);
  begin(transfer, message.is_send);
  try {
    if (!transfer.done) finish(transfer, message.is_send);
  } catch (...) {
    PointToPoint::withdraw(transfer);
    throw;
  }
  return outcome(transfer, me_);
}

MessageHandle GroupCore::start(const Message& message, std::shared_ptr<void> kept) {
  const Visit visit(*this);
  const Heading heading = heading_of(message, message.is_send ? "nb_sendt" : "nb_recvt");
  if (message.is_send && messages_.send_at_once(heading, message.data)) return {};
  auto request = std::make_shared<Request>(std::move(kept));
  request->is_send = message.is_send;
  begin(request->transfer.emplace(heading, message.data, /*lendable=*/false), message.is_send);
  return issue(std::move(request));
}

std::optional<MessageInfo> GroupCore::probe(int sender, int type) {
  const Visit visit(*this);
  const Heading wanted = heading_of({false, sender, type, nullptr, 0, 1}, "probet");
  try {
    std::optional<Heading> found = messages_.probe(wanted);
    advance_own();
    if (!found) {
      // A rank that has left without a fault has simply sent nothing.
      note_idle_poll("probet", sender, [&] {
        found = messages_.probe(wanted);
        return found || std::ranges::none_of(local_ranks_, [&](int rank) {
                 return (sender == any_sender || sender == rank) && supervisor_.has_failed(rank);
               });
      });
    }
    return found ? std::optional(info_of(*found)) : std::nullopt;
  } catch (...) {
    fail_and_rethrow();
  }
}

}  // namespace sc::detail
