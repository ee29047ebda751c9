#pragma once

#include <compare>
#include <cstdint>
#include <cstdlib>
#include <numeric>

namespace lbm::codegen {

/// A small fraction in lowest terms, with an order that is the same in every process.
class Rational {
 public:
  constexpr Rational(std::int64_t numerator = 0, std::int64_t denominator = 1) {
    const std::int64_t divisor = std::gcd(numerator, denominator) * (denominator < 0 ? -1 : 1);
    numerator_ = numerator / divisor;
    denominator_ = denominator / divisor;
  }

  constexpr std::int64_t numerator() const { return numerator_; }
  constexpr std::int64_t denominator() const { return denominator_; }
  constexpr bool is_negative() const { return numerator_ < 0; }
  constexpr Rational magnitude() const {
    return {is_negative() ? -numerator_ : numerator_, denominator_};
  }
  constexpr double to_double() const {
    return static_cast<double>(numerator_) / static_cast<double>(denominator_);
  }

  friend constexpr Rational operator/(const Rational& a, const Rational& b) {
    return {a.numerator_ * b.denominator_, a.denominator_ * b.numerator_};
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 trips over the implied comparison with 0.
  friend constexpr auto operator<=>(const Rational&, const Rational&) = default;

 private:
  std::int64_t numerator_ = 0;
  std::int64_t denominator_ = 1;
};

}  // namespace lbm::codegen
