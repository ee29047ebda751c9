#pragma once

#include <string>
#include <vector>

namespace lbm::io::text {

struct Waveform {
  std::vector<double> times;  ///< Rising; at least two.
  std::vector<double> values;
  std::vector<std::string> warnings;  ///< Of what can be read in two ways.
};

/// Reads two columns, time and value, as spreadsheets and instruments save them. Throws an
/// InputError that starts with `name` and the line.
Waveform parse_waveform(const std::string& bytes, const std::string& name);

}  // namespace lbm::io::text
