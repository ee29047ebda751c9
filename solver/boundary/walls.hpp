#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "comm/world.hpp"
#include "solver/geometry/probe_feet.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// A patch of a face, or a body.
struct Surface {
  std::string name;  ///< Of the body or the patch; empty for a patch without one.
  std::optional<int> face;
  std::optional<int> body;
  io::Boundary boundary;
  std::array<double, 3> torque_center{};  ///< In cells, from the centre of cell (0, 0, 0).
  bool leaks = false;  ///< An interpolated wall: what its links lose in all is paid back to them.
};

/// A fluid cell with cut links. A cut link without a Link bounces back.
struct WallCell {
  std::int64_t cell = 0;  ///< Box::index_of in the block.
  std::uint32_t cut = 0;  ///< Bit q: the link along velocity q of the link lattice.
};

/// What comes back through a cut link, from the post-collision populations f of its lattice, all
/// as deviations from rest. With x the cell and q the direction:
///
///   own * f(x, q) + other * f(x + shift, source) + back * f(x, opposite q)
///     + density * (sum of f(x)) + value * time factor + weight(q) * the surface's repayment
///
/// The time factor and the repayment apply to the flow alone. The step that starts from step n
/// takes the time factor at n + 1/2.
struct Link {
  std::int64_t cell = 0;
  double own = 1;
  double other = 0;
  double back = 0;
  double density = 0;
  double value = 0;
  std::uint16_t surface = 0;
  std::uint8_t lattice = 0;  ///< 0 is the flow, if there is one; the scalars follow.
  std::uint8_t direction = 0;
  std::uint8_t source = 0;
  std::array<std::int8_t, 3> shift{};

  bool only_bounces() const {
    return own == 1 && other == 0 && back == 0 && density == 0 && value == 0;
  }
};

/// All that bounds the fluid in one block.
struct Walls {
  comm::Box block;
  comm::Box solid_box;              ///< The block grown by a layer.
  std::vector<std::uint8_t> solid;  ///< Over solid_box; empty if the case has no bodies.
  std::vector<Surface> surfaces;    ///< The faces' patches, then the bodies; as on every rank.
  std::vector<WallCell> cells;      ///< Sorted.
  std::vector<Link> links;          ///< Sorted by cell.
  std::int64_t fluid_cells = 0;     ///< In the whole domain.
  std::vector<std::string> warnings;
  ProbeFeet probe_feet;

  bool is_solid(const comm::Index3& cell) const {
    return !solid.empty() && solid[solid_box.index_of(cell)] != 0;
  }
};

/// Collective.
Walls build_walls(const Problem& problem, const comm::World& world);

}  // namespace lbm::solver
