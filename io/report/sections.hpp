#pragma once

#include <filesystem>
#include <string>

#include "io/case/case.hpp"
#include "io/statistics/statistics.hpp"

// The report's sections as HTML, each empty if the output folder has nothing for it.
namespace lbm::io {

std::string convergence_html(const std::filesystem::path& folder, const Case& setup,
                             const Results& results);
std::string forces_html(const std::filesystem::path& folder, const Case& setup,
                        const Results& results);
std::string fluxes_html(const std::filesystem::path& folder, const Case& setup,
                        const Results& results);
std::string probes_html(const std::filesystem::path& folder, const Case& setup,
                        const Results& results);

}  // namespace lbm::io
