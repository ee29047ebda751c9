#include "io/statistics/frequency.hpp"

#include <fftw3.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <memory>
#include <numbers>

#include "io/statistics/stationary.hpp"

namespace lbm::io {
namespace {

constexpr std::size_t longest_transform = 16384;
constexpr double least_cycles = 4;
constexpr std::size_t most_tried_peaks = 8;

/// A peak's power over the median on each side of it.
constexpr double least_prominence = 25;

/// Below this share of the mean, an oscillation may be the rounding of single precision.
constexpr double least_amplitude = 1e-6;

struct SpectralPeak {
  double frequency = 0;
  double power = 0;
};

/// The square of each wave's amplitude. Padding gives the spectrum two to four lines a cycle.
std::vector<double> power_spectrum(Samples values, double mean) {
  std::vector<double> padded(std::bit_ceil(2 * values.size()));
  const auto count = static_cast<double>(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    padded[i] = (values[i] - mean) * hann_window((i + 0.5) / count) * 4 / count;
  }
  std::vector<std::complex<double>> waves(padded.size() / 2 + 1);
  // Unaligned, so that the bits do not depend on where the vectors happen to lie.
  const std::unique_ptr<fftw_plan_s, decltype(&fftw_destroy_plan)> plan(
      fftw_plan_dft_r2c_1d(static_cast<int>(padded.size()), padded.data(),
                           reinterpret_cast<fftw_complex*>(waves.data()),
                           FFTW_ESTIMATE | FFTW_UNALIGNED),
      fftw_destroy_plan);
  fftw_execute(plan.get());
  std::vector<double> power(waves.size());
  std::ranges::transform(waves, power.begin(), [](auto wave) { return std::norm(wave); });
  return power;
}

/// Of the lines from one to another, as far as there are any.
double median_power(Samples power, double from, double to) {
  const auto line = [&](double place) {
    return power.begin() + std::llround(std::clamp<double>(place, 0, power.size()));
  };
  std::vector<double> band(line(from), line(to + 1));
  if (band.empty()) return 0;
  const auto middle = band.begin() + std::ssize(band) / 2;
  std::ranges::nth_element(band, middle);
  return *middle;
}

std::optional<SpectralPeak> strongest_peak(Samples values) {
  const double mean = mean_of(values);
  const std::vector<double> power = power_spectrum(values, mean);
  const double padded = 2.0 * (power.size() - 1);
  const double cycle = padded / values.size();
  const double faintest = std::pow(least_amplitude * mean, 2);
  std::vector<std::size_t> crests;
  for (auto i = static_cast<std::size_t>(least_cycles * cycle); i + 1 < power.size(); ++i) {
    if (power[i] > std::max(faintest, power[i - 1]) && power[i] >= power[i + 1])
      crests.push_back(i);
  }
  std::ranges::stable_sort(crests, std::greater(), [&](std::size_t i) { return power[i]; });
  crests.resize(std::min(crests.size(), most_tried_peaks));
  for (const std::size_t i : crests) {
    // The window spreads a peak over two cycles to each side.
    const auto line = static_cast<double>(i);
    const double reach = std::max(line / 2, 12 * cycle);
    const double around = std::max(median_power(power, line - reach, line - 2 * cycle),
                                   median_power(power, line + 2 * cycle, line + reach));
    if (power[i] < least_prominence * around) continue;
    // The top of a parabola through the logarithms (Smith & Serra 1987).
    const double below = std::log(power[i] / power[i - 1]);
    const double above = std::log(power[i] / power[i + 1]);
    const double shift = (below - above) / (below + above) / 2;
    return SpectralPeak{(line + (std::isfinite(shift) ? shift : 0)) / padded, power[i]};
  }
  return std::nullopt;
}

}  // namespace

double hann_window(double position) {
  const double sine = std::sin(std::numbers::pi * position);
  return sine * sine;
}

std::optional<double> leading_frequency(Samples values) {
  std::optional<SpectralPeak> peak =
      strongest_peak(values.last(std::min(values.size(), longest_transform)));
  if (values.size() > longest_transform) {
    // Batch means show the slow waves of a long series, and only weak aliases of the fast ones.
    const std::optional<SpectralPeak> slow = strongest_peak(batch_means(values, longest_transform));
    if (slow && (!peak || slow->power > peak->power / 2)) {
      return slow->frequency * longest_transform / values.size();
    }
  }
  return peak ? std::optional(peak->frequency) : std::nullopt;
}

}  // namespace lbm::io
