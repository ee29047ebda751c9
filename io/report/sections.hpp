#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/case/case.hpp"

// The report's sections as HTML, each empty if the output folder has nothing for it.
namespace lbm::io {

std::string convergence_html(const std::filesystem::path& folder, const Case& setup);
std::string forces_html(const std::filesystem::path& folder, const Case& setup);
std::string fluxes_html(const std::filesystem::path& folder, const Case& setup);
std::string probes_html(const std::filesystem::path& folder, const Case& setup);

/// A table row that starts with a heading, or has only headings. The text is escaped here.
std::string row_html(const std::vector<std::string>& cells, bool headings = false);

}  // namespace lbm::io
