// Bounds on input, far above real files. Crossing one is an InputError.
#pragma once

#include <cstddef>

namespace sc::keyval_limits {

/// Bytes in one file or string.
inline constexpr std::size_t input_bytes = std::size_t{64} << 20;
/// Levels of keys, of parentheses, of references that lead to references, and of objects whose
/// constructors read objects.
inline constexpr std::size_t depth = 256;
/// Bytes of paths and values that following references may add to a dump.
inline constexpr std::size_t expansion_bytes = std::size_t{32} << 20;
/// Bytes of paths and values in a whole dump.
inline constexpr std::size_t dump_bytes = std::size_t{2} << 30;

}  // namespace sc::keyval_limits
