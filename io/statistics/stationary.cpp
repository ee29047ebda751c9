#include "io/statistics/stationary.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <numeric>

namespace lbm::io {
namespace {

constexpr std::size_t batch_count = 64;
constexpr std::size_t least_batches = 24;
constexpr double least_independent_batches = 4;

/// Each gives two degrees of freedom, so the quantile is Student's for 16, at 97.5%.
constexpr int lowest_waves = 8;
constexpr double student_quantile = 2.120;

/// In standard errors. Chance gives a steeper trend to 3 series in 1,000.
constexpr double steepest_trend = 3.5;

/// Of deviations from a mean, between neighbours, less the estimate's bias (Kendall 1954). A
/// negative one counts as none.
double neighbour_correlation(Samples deviations) {
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < deviations.size(); ++i) {
    if (i > 0) products += deviations[i] * deviations[i - 1];
    squares += deviations[i] * deviations[i];
  }
  if (products <= 0) return 0;
  const double correlation = products / squares;
  return correlation + (1 + 3 * correlation) / deviations.size();
}

double inner_product_of(Samples one, Samples other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

/// Takes the multiple of a shape that fits them best out of some values, and returns its factor.
double remove_fit(std::vector<double>& values, Samples shape) {
  const double factor = inner_product_of(values, shape) / inner_product_of(shape, shape);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= factor * shape[i];
  return factor;
}

/// A mean's variance is the spectrum at frequency zero (Heidelberger & Welch 1981). So the lowest
/// waves' amplitudes are samples of its error, once each is divided by the shape of a first-order
/// autoregression's spectrum (Andrews & Monahan 1992).
std::vector<double> error_samples(Samples deviations, double correlation) {
  const auto count = static_cast<double>(deviations.size());
  std::vector<double> errors;
  for (int wave = 1; wave <= lowest_waves; ++wave) {
    const std::complex<double> turn = std::polar(1.0, 2 * std::numbers::pi * wave / count);
    std::complex<double> sum;
    for (const double deviation : deviations) sum = sum * turn + deviation;
    sum *= std::abs(1.0 - correlation * turn) / (1 - correlation) * std::numbers::sqrt2 / count;
    errors.insert(errors.end(), {sum.real(), sum.imag()});
  }
  return errors;
}

std::vector<double> batch_deviations(Samples values) {
  std::vector<double> deviations = batch_means(values, batch_count);
  const double mean = mean_of(deviations);
  for (double& deviation : deviations) deviation -= mean;
  return deviations;
}

}  // namespace

std::vector<double> batch_means(Samples values, std::size_t count) {
  if (values.size() <= count) return {values.begin(), values.end()};
  std::vector<double> means;
  // A sample is `count` units long and a batch values.size(), so a sample may lie in two batches.
  std::size_t room = values.size();
  double sum = 0;
  for (const double value : values) {
    const double deviation = value - values.back();
    const std::size_t taken = std::min(room, count);
    sum += deviation * taken;
    room -= taken;
    if (room > 0) continue;
    means.push_back(values.back() + sum / values.size());
    sum = deviation * (count - taken);
    room = values.size() - (count - taken);
  }
  return means;
}

// The marginal standard error rule (White 1997). It stops where the transient sinks into the noise,
// whose mean it would still shift, so as much again is left out.
std::size_t end_of_transient(Samples values) {
  const std::vector<double> batches = batch_means(values, batch_count);
  double sum = 0;
  double squares = 0;
  double least = std::numeric_limits<double>::infinity();
  std::size_t best = 0;
  for (std::size_t first = batches.size(); first-- > 0;) {
    const double deviation = batches[first] - batches.back();
    sum += deviation;
    squares += deviation * deviation;
    const auto kept = static_cast<double>(batches.size() - first);
    const double error = (squares - sum * sum / kept) / (kept * kept);
    if (2 * first > batches.size() || error > least) continue;
    least = error;
    best = first;
  }
  return std::min(2 * best * values.size() / batches.size(), 2 * values.size() / 3);
}

// From the lowest waves alone, since a line through whole periods of a sine has a slope too.
Trend trend_of(Samples values) {
  if (values.size() < least_batches) return {};
  const std::vector<double> deviations = batch_deviations(values);
  std::vector<double> ramp(deviations.size());
  std::iota(ramp.begin(), ramp.end(), (1.0 - ramp.size()) / 2);
  std::vector<double> level = deviations;
  remove_fit(level, ramp);
  const double correlation = neighbour_correlation(level);
  std::vector<double> errors = error_samples(deviations, correlation);
  const std::vector<double> ramp_errors = error_samples(ramp, correlation);
  const double slope = remove_fit(errors, ramp_errors);
  const double variance = inner_product_of(errors, errors) / (errors.size() - 1) /
                          inner_product_of(ramp_errors, ramp_errors);
  return {std::abs(slope) * ramp.size(), std::sqrt(variance) * ramp.size()};
}

std::optional<MeanError> error_of_mean(Samples values) {
  if (values.size() < least_batches) return std::nullopt;
  const std::vector<double> deviations = batch_deviations(values);
  const double correlation = neighbour_correlation(deviations);
  const double independent = deviations.size() * (1 - correlation) / (1 + correlation);
  if (independent < least_independent_batches) return std::nullopt;
  const Trend trend = trend_of(deviations);
  if (trend.change > steepest_trend * trend.standard_error) return std::nullopt;
  const std::vector<double> errors = error_samples(deviations, correlation);
  const double variance = inner_product_of(errors, errors) / errors.size();
  if (!std::isfinite(variance)) return std::nullopt;
  return MeanError{student_quantile * std::sqrt(variance), independent};
}

}  // namespace lbm::io
