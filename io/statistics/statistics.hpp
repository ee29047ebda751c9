#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lbm::io {

/// A quantity at evenly spaced times.
using Samples = std::span<const double>;

/// With fewer there is no interval.
constexpr std::size_t least_samples = 32;

/// What a series does towards its end. Only the last two have an interval.
enum class Course { too_short, drifting, settling, stationary };

const char* name_of(Course course);

struct Statistics {
  Course course = Course::too_short;
  std::size_t first = 0;  ///< The mean and the rms are of the samples from this one on.
  double mean = 0;
  double rms = 0;                   ///< About the mean.
  std::optional<double> interval;   ///< How far from `mean` the mean of an endless run may lie.
  std::optional<double> frequency;  ///< In cycles for each sample.
};

/// Of the samples from `first` on, or else after the transient. There must be some.
Statistics statistics_of(Samples values, std::optional<std::size_t> first = {});

/// Of samples of which there are some.
double mean_of(Samples values);

/// A table's column, in the case's units.
struct ColumnResult {
  std::string name;
  double last = 0;
  std::optional<Statistics> statistics;  ///< Its frequency is for a unit of time.
  double from_time = 0;
};

/// By the table's name, such as forces/car.
using Results = std::map<std::string, std::vector<ColumnResult>>;

}  // namespace lbm::io
