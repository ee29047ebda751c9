#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lbm::codegen {

using Velocity = std::array<int, 3>;

/// A velocity set with the weights and sound speed that its moment conditions give.
/// The rest velocity is first, and each odd-numbered velocity is followed by its opposite.
struct Lattice {
  std::string name;
  int dimensions = 0;
  std::vector<Velocity> velocities;
  std::vector<double> weights;
  double sound_speed_squared = 0;

  int size() const { return static_cast<int>(velocities.size()); }

  /// -1 if the lattice lacks it.
  int index_of(const Velocity& velocity) const;
};

constexpr int opposite(int direction) {
  return direction == 0 ? 0 : direction + (direction % 2 == 1 ? 1 : -1);
}

/// How many moments there are up to second order.
constexpr int moment_count(int dimensions) { return (dimensions + 1) * (dimensions + 2) / 2; }

/// A flow lattice or a scalar lattice. The name must be exact.
const Lattice& lattice_named(std::string_view name);
const Lattice& scalar_lattice(int dimensions);
std::vector<std::string> flow_lattice_names();
std::vector<std::string> collision_names();

/// Whether the odd moments have a rate of their own, which the magic parameter sets.
bool has_two_rates(std::string_view collision);

/// Whether the moments above second order follow from the lower ones, and so remember nothing.
bool has_closure(std::string_view collision);

enum class Precision { f64, f32, f16 };
enum class Storage { populations, moments };
enum class LayoutKind { dense, packed };

/// As case files spell them, in the order of the enumerators.
constexpr std::array<std::string_view, 3> precision_names{"double", "single", "half"};
constexpr std::array<std::string_view, 2> storage_names{"populations", "moments"};
constexpr std::array<std::string_view, 2> layout_names{"dense", "packed"};

constexpr std::string_view name_of(Precision value) {
  return precision_names.at(static_cast<std::size_t>(value));
}
constexpr std::string_view name_of(Storage value) {
  return storage_names.at(static_cast<std::size_t>(value));
}
constexpr std::string_view name_of(LayoutKind value) {
  return layout_names.at(static_cast<std::size_t>(value));
}

constexpr int stored_bytes(Precision precision) {
  return precision == Precision::f64 ? 8 : precision == Precision::f32 ? 4 : 2;
}

/// The size of the numbers that kernels compute with.
constexpr int real_bytes(Precision precision) { return precision == Precision::f64 ? 8 : 4; }

/// The cause and the remedy, if the collision cannot run on the lattice.
std::optional<std::string> lattice_objection(std::string_view collision, std::string_view lattice);

/// The cause and the remedy, if the collision's state cannot be stored this way.
std::optional<std::string> storage_objection(std::string_view collision, Storage storage);

}  // namespace lbm::codegen
