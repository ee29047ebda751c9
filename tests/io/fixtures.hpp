#pragma once

#include <filesystem>
#include <string>

#include "io/files/files.hpp"

namespace lbm::testing {

/// Written by fixtures/make.py.
inline const std::filesystem::path fixtures = LBM_SOURCE_DIR "/tests/io/fixtures";

inline std::string fixture_bytes(const std::filesystem::path& name) {
  return io::file_content(fixtures / name).value();
}

inline std::string with_replaced(std::string text, const std::string& part, const std::string& by) {
  return text.replace(text.find(part), part.size(), by);
}

}  // namespace lbm::testing
