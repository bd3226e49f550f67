#pragma once

#include <ostream>

#include <util/keyval/syntax/tree.h>

namespace sc::syntax {

/// Writes input that parses to the same keys, classes, values, references and expressions.
void write(const Tree& tree, std::ostream& out);

}  // namespace sc::syntax
