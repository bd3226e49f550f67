// Each rank leaves every higher rank an invitation: a file with its address, its port and a random
// token. The guest removes the file, connects and sends the token, which shows who is calling.
#include "rendezvous.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <list>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <utility>

#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include <util/group/errors.h>

namespace tcp {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using Token = std::array<std::uint32_t, 4>;

class Rendezvous {
 public:
  Rendezvous(asio::io_context& io, const Job& job)
      : io_(io), job_(job), acceptor_(io, {job.address, 0}) {
    for (int guest = job.me + 1; guest < job.n; ++guest) invite(guest);
    accept();
  }

  /// Works for a millisecond, and says whether all ranks are connected.
  bool advance() {
    for (int host = 0; host < job_.me; ++host) answer_invitation(host);
    io_.run_for(std::chrono::milliseconds(1));
    return std::ssize(connections) == job_.n - 1;
  }

  std::map<int, Connection> connections;

 private:
  /// A socket whose token is still on its way. Each goes at its own pace, so a caller that says
  /// nothing holds up nobody.
  struct Call {
    Socket socket;
    Token token;
  };

  std::filesystem::path invitation(int host, int guest) const {
    return job_.folder / (std::to_string(host) + "-invites-" + std::to_string(guest));
  }

  void invite(int guest) {
    Token token;
    std::random_device random;
    std::ranges::generate(token, std::ref(random));
    guests_[token] = guest;
    // Renamed when whole, so that the guest never reads a part.
    const std::string draft = invitation(job_.me, guest).string() + ".draft";
    std::ofstream file(draft);
    file << job_.address << ' ' << acceptor_.local_endpoint().port();
    for (const std::uint32_t word : token) file << ' ' << word;
    file.close();
    if (!file) throw std::runtime_error("cannot write " + draft);
    std::filesystem::rename(draft, invitation(job_.me, guest));
  }

  void accept() {
    acceptor_.async_accept([this](const error_code& error, Socket socket) {
      if (error) throw boost::system::system_error(error, "accept");
      Call& call = calls_.emplace_back(Call{std::move(socket), {}});
      asio::async_read(call.socket, asio::buffer(call.token), [this, &call](error_code cut, auto) {
        const auto guest = cut ? guests_.end() : guests_.find(call.token);
        if (guest == guests_.end()) return call.socket.close();
        keep(guest->second, call);
        guests_.erase(guest);
      });
      accept();
    });
  }

  void answer_invitation(int host) {
    // A host that is connected may already be inviting to the job's next group.
    if (answered_.contains(host)) return;
    std::ifstream file(invitation(host, job_.me));
    if (!file) return;
    answered_.insert(host);
    std::string address;
    std::uint16_t port = 0;
    Call& call = calls_.emplace_back(Call{Socket(io_), {}});
    file >> address >> port;
    for (std::uint32_t& word : call.token) file >> word;
    if (!file) throw std::runtime_error("cannot read " + invitation(host, job_.me).string());
    std::filesystem::remove(invitation(host, job_.me));
    const auto on_connect = [this, host, &call](const error_code& error) {
      if (error) throw boost::system::system_error(error, "calling rank " + std::to_string(host));
      asio::write(call.socket, asio::buffer(call.token));  // A new socket has room for it.
      keep(host, call);
    };
    call.socket.async_connect({asio::ip::make_address(address), port}, on_connect);
  }

  void keep(int rank, Call& call) {
    connections.try_emplace(rank, std::move(call.socket), "rank " + std::to_string(rank));
  }

  asio::io_context& io_;
  const Job& job_;
  asio::ip::tcp::acceptor acceptor_;
  std::map<Token, int> guests_;
  std::set<int> answered_;
  std::list<Call> calls_;
};

}  // namespace

std::map<int, Connection> connect_ranks(asio::io_context& io, const Job& job) try {
  const auto deadline = std::chrono::steady_clock::now() + job.connect_timeout;
  Rendezvous rendezvous(io, job);
  while (!rendezvous.advance()) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    std::string missing;
    for (int rank = 0; rank < job.n; ++rank) {
      if (rank == job.me || rendezvous.connections.contains(rank)) continue;
      missing += (missing.empty() ? "rank " : ", rank ") + std::to_string(rank);
    }
    throw std::runtime_error("no word from " + missing + " by way of " + job.folder.string() +
                             "; start every rank, or raise \"connect_timeout\"");
  }
  return std::move(rendezvous.connections);
} catch (const std::runtime_error& error) {
  throw sc::CommunicationError("rank " + std::to_string(job.me) + " of " + std::to_string(job.n) +
                               " cannot connect: " + error.what());
}

}  // namespace tcp
