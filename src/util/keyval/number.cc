#include <util/keyval/number.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace sc::detail {
namespace {

// Integers and sizes pass through this type, so that 1e3 and 1.5GB need no parser of their own.
using Wide = long double;
static_assert(std::numeric_limits<Wide>::digits >= 64);

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

// Why `text` is no number, given that reading stopped with `rest` left over.
std::string not_a_number(std::string_view text, std::string_view rest) {
  if (text.find(',') != text.npos) {
    return "a number cannot hold a comma; write 1.5 for a fraction, and separate array elements "
           "with spaces, as in [1 2 3]";
  }
  if (text.find("\u2212") != text.npos || text.find("\u2013") != text.npos) {
    return "a number cannot hold a Unicode minus or dash; write the ASCII '-'";
  }
  if (rest.size() == text.size()) return "not a number";
  return "not a number: '" + std::string(rest.substr(0, 20)) + "' follows the digits";
}

// Reads the number at the start of `text`, in C's syntax or with Fortran's exponent letter, and
// removes it from `text`.
template <class Real>
std::errc take_real(std::string_view& text, Real& out) {
  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
  if (hex) digits.remove_prefix(2);
  if (digits.starts_with('-')) return std::errc::invalid_argument;

  std::string copy(digits);
  if (const auto letter = copy.find_first_of("dD"); !hex && letter != copy.npos) copy[letter] = 'e';
  const auto [end, error] =
      std::from_chars(copy.data(), copy.data() + copy.size(), out,
                      hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::invalid_argument) return error;
  text = digits.substr(end - copy.data());
  if (negative) out = -out;
  return error;
}

template <class Real>
std::string parse_real(std::string_view text, Real& out) {
  text = trim(text);
  std::string_view rest = text;
  Real value = 0;
  const std::errc error = take_real(rest, value);
  if (error == std::errc::invalid_argument || !rest.empty()) return not_a_number(text, rest);
  if (error != std::errc()) return "out of range for a floating-point number";
  out = value;
  return {};
}

template <class Integer>
std::string narrow(Wide value, Integer& out) {
  using Limits = std::numeric_limits<Integer>;
  if (value != std::trunc(value)) return "not a whole number";
  if (value < Limits::min() || value > Limits::max()) {
    return "out of range; it must lie between " + std::to_string(Limits::min()) + " and " +
           std::to_string(Limits::max());
  }
  out = static_cast<Integer>(value);
  return {};
}

template <class Integer>
std::string parse_integer(std::string_view text, Integer& out) {
  Wide value = 0;
  const std::string cause = parse_real(text, value);
  return cause.empty() ? narrow(value, out) : cause;
}

// Bytes in a unit from kB to PiB, given in lower case; 0 if it is none.
Wide unit_bytes(std::string_view unit) {
  if (unit.empty() || unit == "b") return 1;
  const auto prefix = std::string_view("kmgtp").find(unit[0]);
  const std::string_view suffix = unit.substr(1);
  if (prefix == unit.npos || (suffix != "b" && suffix != "ib")) return 0;
  return std::pow(Wide(suffix == "b" ? 1000 : 1024), prefix + 1);
}

}  // namespace

std::string parse(std::string_view text, bool& out) {
  const std::string word = lower_case(trim(text));
  const bool yes = word == "yes" || word == "true" || word == "1";
  if (!yes && word != "no" && word != "false" && word != "0") {
    return "not a boolean; write yes, no, true, false, 1 or 0";
  }
  out = yes;
  return {};
}

std::string parse(std::string_view text, double& out) { return parse_real(text, out); }
std::string parse(std::string_view text, float& out) { return parse_real(text, out); }
std::string parse(std::string_view text, int& out) { return parse_integer(text, out); }
std::string parse(std::string_view text, long& out) { return parse_integer(text, out); }

std::string parse(std::string_view text, std::size_t& out) {
  text = trim(text);
  std::string_view rest = text;
  Wide value = 0;
  const std::errc error = take_real(rest, value);
  if (error == std::errc::invalid_argument || rest.find(',') != rest.npos) {
    return not_a_number(text, rest);
  }
  if (error != std::errc()) return "out of range for a size";
  if (value < 0) return "a size cannot be negative";
  const Wide unit = unit_bytes(lower_case(trim(rest)));
  if (unit == 0) {
    return "not a size: unknown unit '" + std::string(trim(rest).substr(0, 20)) +
           "'; write B, kB, MB, GB, TB, PB (powers of 1000) or KiB, MiB, GiB, TiB, PiB (of 1024)";
  }
  return narrow(unit == 1 ? value : std::round(value * unit), out);
}

std::string parse(std::string_view text, char& out) {
  out = text.empty() ? '\0' : text[0];
  return {};
}

std::string parse(std::string_view text, std::string& out) {
  out = text;
  return {};
}

std::string format(double value) {
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  const bool whole = value == std::trunc(value) && std::abs(value) < 0x1p64;
  return {first, whole ? std::to_chars(first, last, value, std::chars_format::fixed).ptr
                       : std::to_chars(first, last, value).ptr};
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

}  // namespace sc::detail
