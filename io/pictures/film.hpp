#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>

namespace lbm::io {

/// Why this machine cannot make a film of that name, if it cannot; with the remedy.
std::optional<std::string> film_objection(const std::filesystem::path& file);

/// From PNG files, as an animated PNG or, by its name, an MP4. Throws Failure.
void write_film(const std::filesystem::path& file, std::span<const std::filesystem::path> frames);

}  // namespace lbm::io
