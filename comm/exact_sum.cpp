#include "comm/exact_sum.hpp"

#include <cmath>

namespace lbm::comm {
namespace {

constexpr int limb_bits = 31;
constexpr std::int64_t limb_mask = (std::int64_t{1} << limb_bits) - 1;

}  // namespace

void ExactSum::add(double term) {
  const double scaled = std::ldexp(term, 28);
  const double whole = std::rint(scaled);
  const auto rest = static_cast<std::int64_t>(std::ldexp(scaled - whole, 2 * limb_bits));
  limbs[0] += static_cast<std::int64_t>(whole);
  limbs[1] += rest >> limb_bits;
  limbs[2] += rest & limb_mask;
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  ExactSum term = other;
  term.normalise();
  normalise();
  for (std::size_t i = 0; i < limbs.size(); ++i) limbs[i] += term.limbs[i];
  normalise();
  return *this;
}

void ExactSum::normalise() {
  for (std::size_t i = limbs.size() - 1; i > 0; --i) {
    limbs[i - 1] += limbs[i] >> limb_bits;
    limbs[i] &= limb_mask;
  }
}

double ExactSum::value() const {
  ExactSum sum = *this;
  sum.normalise();
  // The limbs of a small negative sum cancel, so they are joined before they are rounded.
  const __int128_t joined = (static_cast<__int128_t>(sum.limbs[0]) << (2 * limb_bits)) +
                            (sum.limbs[1] << limb_bits) + sum.limbs[2];
  return std::ldexp(static_cast<double>(joined), -90);
}

}  // namespace lbm::comm
