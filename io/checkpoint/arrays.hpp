#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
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

  int components() const { return static_cast<int>(scales.size()); }
};

/// Fills `bytes` with one component over a box, x fastest, as stored.
using ReadPart =
    std::function<void(int component, const comm::Box& box, std::span<std::byte> bytes)>;

struct Array {
  ArraySpec spec;
  comm::Box available;  ///< What `read` can give: the rank's part on saving, all on loading.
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

  const Array* find(const std::string& name) const {
    for (const Array& array : arrays) {
      if (array.spec.name == name) return &array;
    }
    return nullptr;
  }
};

}  // namespace lbm::io
