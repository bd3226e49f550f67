// A rank's place in its job, from the input or the launcher.
#pragma once

#include <chrono>
#include <filesystem>

#include <boost/asio/ip/address.hpp>

#include <util/keyval/keyval.h>

namespace tcp {

using Seconds = std::chrono::duration<double>;

struct Job {
  /// Throws InputError for a keyword that is wrong, or that neither the input nor tcprun gives.
  explicit Job(const sc::Ref<sc::KeyVal>& keyval);

  int me;
  int n;
  /// A folder that all ranks of this job can use, and nobody else.
  std::filesystem::path folder;
  /// Where this rank listens. The system picks the port.
  boost::asio::ip::address address;
  Seconds connect_timeout;
  Seconds linger;
};

}  // namespace tcp
