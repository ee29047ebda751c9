#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "io/case/case.hpp"
#include "io/statistics/statistics.hpp"

namespace lbm::io {

/// Writes report.html, one page that needs no other file, from what the output folder holds.
/// `overview` is the run's set-up as labels and values. Throws Failure if it cannot be written.
void write_report(const std::filesystem::path& folder, const Case& setup, const Results& results,
                  const std::vector<std::pair<std::string, std::string>>& overview);

}  // namespace lbm::io
