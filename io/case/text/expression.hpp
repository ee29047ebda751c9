#pragma once

#include <map>
#include <string>

#include "io/case/text/words.hpp"

namespace lbm::io::text {

struct Constant {
  double value = 0;
  bool used = false;
};

using Constants = std::map<std::string, Constant>;

/// What a formula may depend on besides constants.
enum class Variables { none, time, plane, space };

struct Expression {
  /// Stands alone: constants and the seeds of noise() are written out, and spacing is gone.
  std::string text;
  bool varies = false;
};

/// Checks a user's formula and marks the constants that it uses. `key` seeds its noise().
/// Throws an InputError that starts with `place`.
Expression to_expression(const std::string& formula, Variables variables, Constants& constants,
                         const std::string& key, const std::string& place);

/// The names that a constant cannot take.
Words reserved_names();

}  // namespace lbm::io::text
