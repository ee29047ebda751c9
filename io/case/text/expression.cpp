#include "io/case/text/expression.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <numbers>

#include "comm/failure.hpp"
#include "io/case/evaluator.hpp"

namespace lbm::io::text {
namespace {

constexpr std::size_t longest_formula = 2000;

std::size_t token_length(std::string_view rest) {
  const auto at = [&](std::size_t i) { return i < rest.size() ? rest[i] : '\0'; };
  std::size_t length = 1;
  if (is_letter(rest[0])) {
    while (is_letter(at(length)) || is_digit(at(length))) ++length;
  } else if (is_digit(rest[0]) || rest[0] == '.') {
    while (is_digit(at(length)) || at(length) == '.' || at(length) == '_') ++length;
    const std::size_t sign = at(length + 1) == '+' || at(length + 1) == '-' ? 1 : 0;
    if ((at(length) == 'e' || at(length) == 'E') && is_digit(at(length + 1 + sign))) {
      length += 1 + sign;
      while (is_digit(at(length))) ++length;
    }
  } else if ((rest[0] & 0x80) != 0) {
    while ((at(length) & 0xc0) == 0x80) ++length;
  } else if (is_among(rest.substr(0, 2), {"<=", ">=", "==", "!=", "&&", "||", "**"})) {
    length = 2;
  }
  return length;
}

Words tokens_of(std::string_view formula) {
  Words tokens;
  for (formula = trimmed(formula); !formula.empty();) {
    tokens.emplace_back(formula.substr(0, token_length(formula)));
    formula = trimmed(formula.substr(tokens.back().size()));
  }
  return tokens;
}

/// FNV-1a, which is the same on every machine.
std::uint32_t seed_of(std::string_view key) {
  std::uint32_t hash = 2166136261U;
  for (const char c : key) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash;
}

/// Refuses what muparser would misread, such as 1,5 and x=3 and 0<x<1, or explain badly.
struct Translation {
  struct Bracket {
    bool of_call = false;
    bool compared = false;
  };

  Variables variables;
  Constants& constants;
  std::uint32_t seed;
  std::string complaint;
  Expression result;
  std::vector<Bracket> brackets{Bracket{}};
  bool after_value = false;

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(complaint + cause); }

  bool has_position() const {
    return variables == Variables::plane || variables == Variables::space;
  }

  void start_value(const std::string& previous, const std::string& token) const {
    if (!after_value) return;
    if (token == "and" || token == "or") fail("write && for and, and || for or");
    fail(
        fmt::format("{} follows {} with no operator; put one such as * between them, and leave "
                    "out units",
                    token, previous));
  }

  std::string variable(const std::string& name) {
    if (name == "t" && variables != Variables::time) {
      fail("this cannot depend on t; only a boundary's time_factor can");
    }
    if (name != "t" && !has_position()) fail("this cannot depend on position; remove " + name);
    if (name == "z" && variables == Variables::plane) fail("a 2D case has no z; use x and y");
    result.varies = true;
    return name == "t" ? "x" : name;
  }

  std::string named_value(const std::string& name) {
    if (is_among(name, {"x", "y", "z", "t"})) return variable(name);
    if (name == "pi") return from_number(std::numbers::pi);
    if (const auto found = constants.find(name); found != constants.end()) {
      found->second.used = true;
      return "(" + from_number(found->second.value) + ")";
    }
    if (is_among(name, function_names()))
      fail(fmt::format("{0} is a function; write {0}(...)", name));
    Words known{"pi"};
    if (has_position()) known.insert(known.end(), {"x", "y", "z"});
    for (const auto& entry : constants) known.push_back(entry.first);
    fail(fmt::format("{} is unknown; {}", name,
                     closest(name, known) ? suggestion(name, known)
                                          : "define it under constants, before any that uses it"));
  }

  std::string call(const std::string& name, bool has_arguments) {
    if (!is_among(name, function_names())) {
      fail(constants.contains(name) || is_among(name, {"x", "y", "z", "t", "pi"})
               ? fmt::format("{0} is no function; write {0}*(...)", name)
               : fmt::format("{} is no function; {}", name, suggestion(name, function_names())));
    }
    brackets.push_back({.of_call = true});
    if (name != "noise") return name + "(";
    if (!has_position()) fail("this cannot depend on position; remove noise()");
    result.varies = true;
    return fmt::format("noise(x,y,z,{}{}", seed++, has_arguments ? "," : "");
  }

  std::string symbol(const std::string& token) {
    if (token == "**") return "^";
    if (token == "(") {
      brackets.emplace_back();
    } else if (token == ")") {
      if (brackets.size() == 1) fail("a ) has no (; add or remove one");
      brackets.pop_back();
    } else if (token == "," && !brackets.back().of_call) {
      fail(
          "a decimal comma is not read; write numbers with a point and no separators, and lists "
          "in [ ]");
    } else if (is_among(token, {"<", ">", "<=", ">=", "==", "!="})) {
      if (brackets.back().compared) fail("comparisons do not chain; write a < x && x < b");
      brackets.back().compared = true;
    } else if (is_among(token, {"&&", "||", "?", ":", ","})) {
      brackets.back().compared = false;
    } else if (token == "=") {
      fail("= is no operator; compare with ==");
    } else if (!is_among(token, {"+", "-", "*", "/", "^"})) {
      fail(in_quotes(token) + " is no operator; use the plain + - * / ^ < > <= >= == != && || ?:");
    }
    return token;
  }

  void translate(const Words& tokens) {
    const auto at = [&](std::size_t i) { return i < tokens.size() ? tokens[i] : std::string(); };
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      const std::string& token = tokens[i];
      const bool is_name = is_letter(token[0]);
      const bool is_number = is_digit(token[0]) || token[0] == '.';
      if (is_name || is_number || token == "(") start_value(at(i - 1), token);
      after_value = is_name || is_number || token == ")";
      if (is_name && at(i + 1) == "(") {
        result.text += call(token, at(++i + 1) != ")");
        after_value = false;
      } else if (is_name) {
        result.text += named_value(token);
      } else if (is_number) {
        const auto value = to_number(token);
        if (!value) fail("not a finite number; write one like 1500, 0.25 or 1e-6");
        result.text += from_number(*value);
      } else {
        result.text += symbol(token);
      }
    }
    if (brackets.size() > 1) fail("a ( is never closed; add a )");
    if (!after_value) fail("a value is missing at the end; complete the formula");
    if (const auto objection = syntax_objection(result.text)) fail(*objection);
  }
};

}  // namespace

Expression to_expression(const std::string& formula, Variables variables, Constants& constants,
                         const std::string& key, const std::string& place) {
  Translation translation{variables, constants, seed_of(key),
                          place + ": in " + excerpt(formula) + ", "};
  if (formula.size() > longest_formula) {
    translation.fail(fmt::format("the limit of {} characters is passed; move parts into constants",
                                 longest_formula));
  }
  translation.translate(tokens_of(formula));
  return translation.result;
}

Words reserved_names() {
  Words names = function_names();
  names.insert(names.end(), {"x", "y", "z", "t", "pi"});
  return names;
}

}  // namespace lbm::io::text
