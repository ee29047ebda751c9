#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "codegen/shape.hpp"
#include "solver/device/device.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// In an entry, a part that is empty matches any. Moment storage in 2D needs its lattice named.
struct KernelKey {
  std::string lattice;
  std::string collision;
  std::string storage;
  std::string precision;

  friend bool operator==(const KernelKey&, const KernelKey&) = default;
};

KernelKey kernel_key(const Problem& problem, codegen::Storage storage);

/// For one device, or with no device named, for all of a vendor's devices of one type.
struct TuningEntry {
  std::string device;
  std::string vendor;
  std::string type;  ///< "gpu" or "cpu".
  KernelKey kernel;
  codegen::KernelShape shape;
  std::string measured;  ///< What was measured, for people to read.
};

using TuningDatabase = std::vector<TuningEntry>;

/// An entry for this very device.
TuningEntry entry_for(const Device& device, const KernelKey& kernel,
                      const codegen::KernelShape& shape);

/// Throws an InputError that starts with `name`.
TuningDatabase parse_tuning(const std::string& text, const std::string& name);

const TuningDatabase& shipped_tuning();

/// LBM_TUNING_FILE, else lbm-solve/tuning.json among the user's settings. None without a home.
std::optional<std::filesystem::path> user_tuning_file();

/// Empty if the file does not exist. Throws InputError.
TuningDatabase read_tuning(const std::filesystem::path& file);

/// Adds entries to the file, in place of those for the same device and kernel.
void save_tuning(const std::filesystem::path& file, const TuningDatabase& entries);

enum class TuningScope { device, vendor };

/// Of the entries that match, the one whose key names the most; null if there is none.
const TuningEntry* find_tuning(const TuningDatabase& database, TuningScope scope,
                               const Device& device, const KernelKey& kernel);

}  // namespace lbm::solver
