// Conversions between text and scalars. None depends on the locale.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace sc::detail {

/// Each stores the value and returns "", or leaves `out` alone and returns the cause of failure.
/// A std::size_t is a number of bytes, with an optional unit; a char is the first byte.
std::string parse(std::string_view text, bool& out);
std::string parse(std::string_view text, double& out);
std::string parse(std::string_view text, float& out);
std::string parse(std::string_view text, int& out);
std::string parse(std::string_view text, long& out);
std::string parse(std::string_view text, std::size_t& out);
std::string parse(std::string_view text, char& out);
std::string parse(std::string_view text, std::string& out);

/// The shortest text that reads back as `value`; whole numbers in 64 bits are written in full.
std::string format(double value);

/// ASCII letters in lower case, other bytes as they are.
std::string lower_case(std::string_view text);

}  // namespace sc::detail
