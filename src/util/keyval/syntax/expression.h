// Arithmetic in parentheses: + - * / with the usual precedence, signs, numbers and references.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <util/keyval/syntax/scanner.h>
#include <util/keyval/syntax/tree.h>

namespace sc::syntax {

struct Expression {
  std::string_view text;
  std::vector<Term> terms;
};

/// Takes the expression whose opening parenthesis is next.
Expression parse_expression(Scanner& scanner);

/// Computes in double. Throws InputError for a division by zero or a result that is not finite.
double evaluate(const std::vector<Term>& terms, const Sources& sources,
                const std::function<double(const Term&)>& value_of_reference);

}  // namespace sc::syntax
