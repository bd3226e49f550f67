// How the ranks of a job find each other.
#pragma once

#include <map>

#include <boost/asio/io_context.hpp>

#include "connection.h"
#include "job.h"

namespace tcp {

/// Collective: returns a connection to every other rank. Throws CommunicationError, with the ranks
/// that are missing, after `connect_timeout`. `io` must outlive the connections, and must not
/// be run again.
std::map<int, Connection> connect_ranks(boost::asio::io_context& io, const Job& job);

}  // namespace tcp
