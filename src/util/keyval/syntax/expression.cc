#include <util/keyval/syntax/expression.h>

#include <cmath>

#include <util/keyval/limits.h>
#include <util/keyval/number.h>

namespace sc::syntax {
namespace {

// The length of the operand at `first`. Unlike a word it ends at an operator, so that (1+2) needs
// no spaces; a sign continues it only after an exponent letter.
std::size_t operand_length(const char* first) {
  const bool hex = first[0] == '0' && (first[1] == 'x' || first[1] == 'X');
  const std::string_view exponents = hex ? "pP" : "eEdD";
  std::size_t n = 0;
  for (;; ++n) {
    const bool sign = first[n] == '+' || first[n] == '-';
    const bool in_exponent = sign && n > 0 && exponents.find(first[n - 1]) != exponents.npos;
    if (!in_exponent && !is_bare_word({first + n, 1})) return n;
  }
}

class ExpressionParser {
 public:
  explicit ExpressionParser(Scanner& scanner) : in_(scanner) {}

  Expression parse() {
    const char* const first = in_.at();
    const char* const last = parenthesis(1);
    return {{first, last + 1}, std::move(terms_)};
  }

 private:
  // Returns the place of the closing parenthesis.
  const char* parenthesis(std::size_t depth) {
    const char* const opening = in_.take(1).data();
    if (depth > keyval_limits::depth) {
      in_.fail(opening,
               "parentheses nest more than " + std::to_string(keyval_limits::depth) + " deep");
    }
    product(depth);
    while (in_.peek() == '+' || in_.peek() == '-') {
      const char* const at = in_.take(1).data();
      product(depth);
      terms_.push_back({static_cast<Term::Kind>(*at), at});
    }
    const char* const closing = in_.at();
    if (!in_.closes(opening)) in_.unexpected("an operator or ')' (an array is written [1 2 3])");
    return closing;
  }

  void product(std::size_t depth) {
    factor(depth);
    while (in_.peek() == '*' || in_.peek() == '/') {
      const char* const at = in_.take(1).data();
      factor(depth);
      terms_.push_back({static_cast<Term::Kind>(*at), at});
    }
  }

  void factor(std::size_t depth) {
    bool negative = false;
    while (in_.peek() == '+' || in_.peek() == '-') negative ^= in_.take(1) == "-";
    const char* const at = in_.at();
    if (*at == '(') {
      parenthesis(depth + 1);
    } else if (*at == '$') {
      terms_.push_back({Term::Reference, at, 0, in_.reference()});
    } else {
      terms_.push_back({Term::Number, at, number()});
    }
    if (negative) terms_.push_back({Term::Negate, at});
  }

  double number() {
    constexpr const char* group_hint = "a group is written 'name: ( ... )', with ':' for '='";
    const char* const at = in_.at();
    const std::string_view text = *at == '"' ? in_.word("") : in_.take(operand_length(at));
    if (in_.at() == at) in_.unexpected(std::string("a number or a reference (") + group_hint + ")");
    double value = 0;
    const std::string cause = detail::parse(text, value);
    if (cause.empty()) return value;
    const bool is_keyword = in_.peek() == '=' || in_.peek() == ':' || in_.peek() == '<';
    in_.fail(at, is_keyword
                     ? std::string("'= (' starts an expression; ") + group_hint
                     : "'" + std::string(text.substr(0, 40)) + "' in an expression: " + cause);
  }

  Scanner& in_;
  std::vector<Term> terms_;
};

}  // namespace

Expression parse_expression(Scanner& scanner) { return ExpressionParser(scanner).parse(); }

double evaluate(const std::vector<Term>& terms, const Sources& sources,
                const std::function<double(const Term&)>& value_of_reference) {
  std::vector<double> stack;
  for (const Term& term : terms) {
    if (term.kind == Term::Number || term.kind == Term::Reference) {
      stack.push_back(term.kind == Term::Number ? term.number : value_of_reference(term));
    } else if (term.kind == Term::Negate) {
      stack.back() = -stack.back();
    } else {
      const double right = stack.back();
      stack.pop_back();
      if (term.kind == Term::Over && right == 0) {
        throw InputError(sources.position(term.at), "division by zero");
      }
      double& left = stack.back();
      left = term.kind == Term::Add        ? left + right
             : term.kind == Term::Subtract ? left - right
             : term.kind == Term::Times    ? left * right
                                           : left / right;
    }
    if (!std::isfinite(stack.back())) {
      throw InputError(sources.position(term.at), "the expression has no finite value");
    }
  }
  return stack.back();
}

}  // namespace sc::syntax
