#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace lbm::io {

/// A position or a vector in the case's units. z is 0 in 2D.
using Vector3 = std::array<double, 3>;

/// A number that may depend on position. Copies are cheap, and any thread may evaluate one.
class Formula {
 public:
  struct Parsed;

  Formula(double constant = 0) : constant_(constant) {}
  explicit Formula(std::shared_ptr<const Parsed> parsed);

  /// One that the solver works out, such as an inlet's profile.
  static Formula computed(std::function<double(const Vector3&)> function);

  bool is_constant() const { return parsed_ == nullptr; }
  bool is_zero() const { return is_constant() && constant_ == 0; }

  /// Throws an InputError that names the key and the point if the result is not finite.
  double operator()(const Vector3& point) const;

  /// Throws an InputError where it is negative, too.
  double not_negative_at(const Vector3& point) const;

  /// The same, but the result may be infinite or not a number.
  double unchecked(const Vector3& point) const;

 private:
  double constant_ = 0;
  std::shared_ptr<const Parsed> parsed_;
};

using VectorFormula = std::array<Formula, 3>;

/// A multiplier that depends on time: a formula of t or a measured waveform.
class TimeFactor {
 public:
  struct Source;

  TimeFactor() = default;
  explicit TimeFactor(std::shared_ptr<const Source> source);

  /// Whether the case gives none, so that it is always 1.
  bool is_one() const { return source_ == nullptr; }

  /// Throws an InputError that names the key and the time if the result is not finite.
  double operator()(double time) const;

  /// The times of a table's rows, within its first period if it has one; none for a formula.
  std::vector<double> table_times() const;

 private:
  std::shared_ptr<const Source> source_;
};

}  // namespace lbm::io
