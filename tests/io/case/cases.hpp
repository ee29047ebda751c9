#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "comm/failure.hpp"
#include "io/case/reader/read_case.hpp"

namespace lbm::testing::cases {

using Settings = std::vector<std::string>;

inline const std::string cavity = R"(domain: {size: [1, 1], cells: [128, 128]}
fluid: {reynolds: 100}
reference: {velocity: 1, length: 1}
boundaries:
  y_max: {type: wall, velocity: [1, 0]}
run: {time: 30}
)";

inline const std::string cube = R"(domain: {size: [4, 2, 1], cells: [40, 20, 10]}
fluid: {viscosity: 0.01}
method: {relaxation_time: 0.8}
run: {steps: 10}
)";

inline const std::string conduction = R"(domain: {size: [1, 1], cells: [8, 8]}
scalars: {T: {diffusivity: 2}}
run: {steps: 10}
)";

inline io::Case parsed(const std::string& text, const Settings& settings = {}) {
  return io::parse_case(text, "case.yaml", settings);
}

template <typename Action>
std::string complaint_of(Action&& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string complaint(const std::string& text, const Settings& settings = {}) {
  return complaint_of([&] { parsed(text, settings); });
}

/// A temporary folder with a space and an accent in its name.
class Folder {
 public:
  Folder() { create_directories(path_); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  std::filesystem::path write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

 private:
  std::filesystem::path path_ =
      canonical(std::filesystem::temp_directory_path()) / ("lbm étude " + std::to_string(getpid()));
};

}  // namespace lbm::testing::cases
