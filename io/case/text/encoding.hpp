#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lbm::io::text {

/// The largest case file or table.
constexpr std::size_t most_bytes = 8 << 20;

/// The cause and the remedy, if the file cannot be opened for reading.
std::optional<std::string> file_objection(const std::filesystem::path& file);

/// Stops a little past `most_bytes`, so that `decoded` refuses a huge file at once.
std::string bytes_of(const std::filesystem::path& file);

bool is_utf8(const std::string& bytes);

/// UTF-8 with \n line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252 with any line ends.
/// Throws an InputError that starts with `name`.
std::string decoded(const std::string& bytes, const std::string& name);

}  // namespace lbm::io::text
