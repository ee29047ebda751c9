#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <random>
#include <vector>

namespace lbm::testing {

/// A sine and a decaying transient, on first-order autoregressive noise about a known mean.
struct Process {
  const char* name = "";
  std::size_t count = 2000;
  double memory = 0;  ///< The correlation of neighbouring samples of the noise.
  double noise = 1;   ///< Its rms.
  double transient = 10;
  double decay_time = 50;
  double amplitude = 0;
  double period = 1;
  double mean = 10;

  std::vector<double> draw(std::mt19937_64& random) const {
    std::normal_distribution<double> normal;
    const double phase = std::uniform_real_distribution(0.0, 2 * std::numbers::pi)(random);
    std::vector<double> values(count);
    double state = normal(random);
    for (std::size_t i = 0; i < count; ++i) {
      state = memory * state + std::sqrt(1 - memory * memory) * normal(random);
      values[i] = mean + noise * state + transient * std::exp(-(i / decay_time)) +
                  amplitude * std::sin(2 * std::numbers::pi * i / period + phase);
    }
    return values;
  }
};

inline std::vector<double> sampled(std::size_t count, const std::function<double(double)>& course) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = course(static_cast<double>(i));
  return values;
}

}  // namespace lbm::testing
