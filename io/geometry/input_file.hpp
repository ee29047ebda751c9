#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

// Opening meshes and images. All of these throw an InputError that starts with the file's name.
namespace lbm::io {

[[noreturn]] void refuse_file(const std::filesystem::path& file,
                              const std::string& cause_and_remedy);

std::int64_t size_of_file(const std::filesystem::path& file);

/// Unbuffered, since each reader asks for just what it needs.
std::ifstream open_input(const std::filesystem::path& file);

/// The whole file, if it has no more than `most` bytes.
std::string start_of_file(const std::filesystem::path& file, std::int64_t most);

}  // namespace lbm::io
