#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/case/formula.hpp"

// What Formula and TimeFactor hold, for the case reader alone.
namespace lbm::io {

struct Formula::Parsed {
  std::string expression;  ///< A text::Expression's text.
  std::string place;       ///< Starts a complaint.
  int dimensions = 3;
  std::function<double(const Vector3&)> computed;  ///< In place of the expression.
};

struct TimeFactor::Source {
  Formula formula;  ///< With the time as x. Used if there is no table.
  std::string place;
  std::vector<double> times;  ///< Rising.
  std::vector<double> values;
  std::optional<double> period;  ///< If given, the table spans exactly one.
};

std::vector<std::string> function_names();

/// The cause and the remedy, if the expression cannot be evaluated.
std::optional<std::string> syntax_objection(const std::string& expression);

/// The value of an expression that uses no variable.
double value_of_expression(const std::string& expression);

}  // namespace lbm::io
