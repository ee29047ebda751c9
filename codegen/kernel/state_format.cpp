#include "codegen/kernel/state_format.hpp"

#include <algorithm>
#include <cmath>

#include "codegen/model/hermite.hpp"

namespace lbm::codegen {
namespace {

constexpr double flow_half_unit = 0x1p-14;   // Up to 4.
constexpr double scalar_half_unit = 0x1p-8;  // Up to 256, since a source may raise it unforeseen.

// A flow speeds up threefold past a body, and an impulsive start sends a pressure wave that doubles
// on reflection. A slow flow may still need much pressure.
double moment_unit(int order, double speed) {
  const std::array<double, 3> ranges{std::max(5 * speed, 1.0 / 16), 3 * speed, 2 * speed};
  return std::exp2(std::ceil(std::log2(ranges.at(order)))) / 32768;
}

bool leaves_towards(const Velocity& velocity, const Velocity& direction) {
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] != 0 && velocity[axis] != direction[axis]) return false;
  }
  return true;
}

}  // namespace

int StateFormat::first_component(int lattice) const {
  return static_cast<int>(std::ranges::find(components, lattice, &Component::lattice) -
                          components.begin());
}

int StateFormat::first_population(int lattice) const {
  int count = 0;
  for (int earlier = 0; earlier < lattice; ++earlier) count += lattices[earlier]->size();
  return count;
}

std::vector<int> StateFormat::crossing(const Velocity& direction) const {
  const auto leaves = [&](const Velocity& velocity) { return leaves_towards(velocity, direction); };
  std::vector<int> indices;
  for (int k = 0; k < size(); ++k) {
    if (components[k].is_moment ? std::ranges::any_of(lattices[0]->velocities, leaves)
                                : leaves(components[k].velocity)) {
      indices.push_back(k);
    }
  }
  return indices;
}

std::vector<MirrorImage> StateFormat::mirror_images(int axis, int outward) const {
  std::vector<MirrorImage> images;
  for (int k = 0; k < size(); ++k) {
    const Component& component = components[k];
    const Lattice& lattice = *lattices[component.lattice];
    if (component.is_moment) {
      images.push_back({k, k, stored_moments(lattice.dimensions)[k][axis] == 1 ? -1 : 1});
    } else if (component.velocity[axis] == -outward) {
      Velocity leaving = component.velocity;
      leaving[axis] = outward;
      images.push_back({k, first_component(component.lattice) + lattice.index_of(leaving)});
    }
  }
  return images;
}

StateFormat make_state_format(const Physics& physics, Storage storage, Precision precision) {
  StateFormat format{precision};
  const bool is_half = precision == Precision::f16;
  const auto add_populations = [&](const Lattice& lattice, double half_unit) {
    for (int q = 0; q < lattice.size(); ++q) {
      format.components.push_back({static_cast<int>(format.lattices.size()), false, q,
                                   lattice.velocities[q], is_half ? half_unit : 1});
    }
    format.lattices.push_back(&lattice);
  };

  if (physics.flow && storage == Storage::moments) {
    for (const Exponents& k : stored_moments(physics.dimensions)) {
      format.components.push_back(
          {.is_moment = true, .unit = is_half ? moment_unit(order_of(k), physics.flow->speed) : 1});
    }
    format.lattices.push_back(&lattice_named(physics.flow->lattice));
  } else if (physics.flow) {
    add_populations(lattice_named(physics.flow->lattice), flow_half_unit);
  }
  format.flow_components = format.size();
  for (std::size_t i = 0; i < physics.scalars.size(); ++i) {
    add_populations(scalar_lattice(physics.dimensions), scalar_half_unit);
  }
  return format;
}

}  // namespace lbm::codegen
