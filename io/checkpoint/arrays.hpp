#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/method.hpp"
#include "comm/box.hpp"
#include "io/hdf5/number_type.hpp"

// What the solver hands to a checkpoint and gets back, with no HDF5 in sight.
namespace lbm::io {

/// A dataset of shape (components, nz, ny, nx). A value is stored * scale + offset.
struct ArraySpec {
  std::string name;  ///< A path in the file, such as "populations" or "scalars/0".
  comm::Index3 extent{};
  NumberType type = NumberType::float32;
  std::vector<double> scales;                 ///< One for each component.
  std::vector<double> offsets;                ///< Likewise.
  std::vector<codegen::Velocity> velocities;  ///< Of the lattice behind it, if any.
  bool is_of_cells = false;  ///< It spans its level's grid, so its solid cells can be left out.

  int components() const { return static_cast<int>(scales.size()); }
};

/// Fills `bytes` with one component over a box, x fastest, as stored.
using ReadPart =
    std::function<void(int component, const comm::Box& box, std::span<std::byte> bytes)>;

struct Array {
  ArraySpec spec;
  comm::Box available;  ///< The rank's part on saving. On loading, all else reads as zero.
  ReadPart read;        ///< Not collective.
};

/// A run's state at one step. Specs and numbers are the same on every rank.
struct Snapshot {
  std::int64_t step = 0;
  std::vector<Array> arrays;
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> texts;

  /// If set on saving, the lattices' other cells are left out, and load as zero. It gives a byte
  /// for each cell of a box within the rank's part, which is 1 for fluid.
  std::function<std::vector<std::uint8_t>(const comm::Box&)> fluid_in;

  /// The levels from 1 on, which have no texts. They need `fluid_in` too.
  std::vector<Snapshot> finer;

  int levels() const { return 1 + static_cast<int>(finer.size()); }
  const Snapshot& at_level(int level) const { return level == 0 ? *this : finer.at(level - 1); }
  Snapshot& at_level(int level) { return level == 0 ? *this : finer.at(level - 1); }

  /// The first of that name, if there is one.
  std::optional<double> number(const std::string& name) const {
    const auto found = numbers.find(name);
    return found == numbers.end() ? std::nullopt : std::optional(found->second.at(0));
  }

  /// A level that has no fluid of its own saves no cells.
  const Array* find_on_any_level(const std::string& name) const {
    const Array* found = find(name);
    for (const Snapshot& level : finer) found = found != nullptr ? found : level.find(name);
    return found;
  }

  const Array* find(const std::string& name) const {
    for (const Array& array : arrays) {
      if (array.spec.name == name) return &array;
    }
    return nullptr;
  }
};

}  // namespace lbm::io
