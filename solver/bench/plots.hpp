#pragma once

#include <vector>

#include "io/report/plot.hpp"
#include "solver/bench/results.hpp"

namespace lbm::solver {

/// MLUPS against size: a line for each kernel, through its fastest shape.
io::Plot size_plot(const std::vector<BenchRow>& rows, const std::string& device);

/// Efficiency against ranks. Predictions have dashed lines of their own.
io::Plot scaling_plot(const std::vector<BenchRow>& rows, const std::string& device, bool weak);

}  // namespace lbm::solver
