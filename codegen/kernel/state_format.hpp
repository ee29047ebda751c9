#pragma once

#include <vector>

#include "codegen/method.hpp"
#include "codegen/physics.hpp"

namespace lbm::codegen {

/// One of the numbers that are stored for each cell.
struct Component {
  int lattice = 0;  ///< 0 is the flow, if there is one; the scalars follow.
  bool is_moment = false;
  int direction = 0;  ///< Of a population, in its lattice.
  Velocity velocity{};

  /// The value of a stored 1, a power of two. With 16 bits, moments are integers and populations
  /// are IEEE halves.
  double unit = 1;
};

/// A component of a ghost cell as that of its mirror image, times a sign.
struct MirrorImage {
  int ghost = 0;
  int inside = 0;
  int sign = 1;
};

/// What is stored for each cell: the flow's populations or moments, then the scalars' populations.
struct StateFormat {
  Precision precision = Precision::f32;
  std::vector<Component> components;
  int flow_components = 0;
  std::vector<const Lattice*> lattices;

  int size() const { return static_cast<int>(components.size()); }
  bool has_moments() const { return components.front().is_moment; }
  int first_component(int lattice) const;

  /// Populations are numbered through all the lattices, whatever is stored.
  int first_population(int lattice) const;

  /// The components that a halo carries to the neighbour in this direction.
  std::vector<int> crossing(const Velocity& direction) const;

  /// The components that stream in from beyond a mirror, which faces -1 or 1 along an axis.
  std::vector<MirrorImage> mirror_images(int axis, int outward) const;
};

StateFormat make_state_format(const Physics& physics, Storage storage, Precision precision);

}  // namespace lbm::codegen
