#pragma once

#include <string_view>

#include <util/keyval/syntax/tree.h>

namespace sc::syntax {

/// Adds the definitions in `text`, which is one of the tree's sources. Linear in its length.
void parse(Tree& tree, std::string_view text);

}  // namespace sc::syntax
