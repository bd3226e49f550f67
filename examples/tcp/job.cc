#include "job.h"

#include <cmath>
#include <cstdlib>
#include <string>

#include <boost/lexical_cast/try_lexical_convert.hpp>

namespace tcp {
namespace {

/// A keyword's value, or else that of the variable that tcprun sets for it.
template <class T>
T from_launcher(sc::KeyVal& keyval, const std::string& key, const std::string& variable) {
  T value{};
  if (keyval.exists(key)) return keyval.get(key, value);
  const char* text = std::getenv(variable.c_str());
  if (text == nullptr || !boost::conversion::try_lexical_convert(text, value)) {
    throw sc::InputError("TCPMessageGrp needs \"" + key + "\" or a valid $" + variable +
                         "; start the program with tcprun");
  }
  return value;
}

Seconds seconds(sc::KeyVal& keyval, const char* key) {
  const double value = keyval.get(key, 60.0);
  if (!std::isgreater(value, 0.0)) keyval.reject(key, "give a positive number of seconds");
  return Seconds(value);
}

}  // namespace

Job::Job(const sc::Ref<sc::KeyVal>& keyval)
    : me(from_launcher<int>(*keyval, "rank", "TCPRUN_RANK")),
      n(from_launcher<int>(*keyval, "n", "TCPRUN_N")),
      folder(from_launcher<std::string>(*keyval, "folder", "TCPRUN_FOLDER")),
      connect_timeout(seconds(*keyval, "connect_timeout")),
      linger(seconds(*keyval, "linger")) {
  if (me < 0 || me >= n) {
    throw sc::InputError("TCPMessageGrp: there is no rank " + std::to_string(me) + " among " +
                         std::to_string(n));
  }
  boost::system::error_code error;
  address = boost::asio::ip::make_address(keyval->get("address", std::string("127.0.0.1")), error);
  if (error || address.is_unspecified()) {
    keyval->reject("address", "give one of this host's IP addresses, in numbers");
  }
}

}  // namespace tcp
