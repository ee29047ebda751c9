#pragma once

#include <optional>
#include <span>
#include <string>

#include "solver/boundary/walls.hpp"
#include "solver/geometry/bodies.hpp"

// Walls that can be built, but will not give the flow that the user has in mind. Each check is
// collective, and its warning is the same on any ranks.
namespace lbm::solver {

/// Adds the warnings of all the checks below. A level of a refined grid is only a part of the
/// fluid, so it is not asked what is connected.
void check_walls(const Problem& problem, std::span<const BodyLink> body_links,
                 const comm::World& world, Walls& walls, std::vector<std::string>& warnings);

/// Fluid that is pushed into, or drawn from, a space without an outlet.
std::optional<std::string> pocket_warning(const Problem& problem, const Walls& walls,
                                          const comm::World& world);

/// A wall whose velocity does not lie along it.
std::optional<std::string> crossed_face_warning(const Problem& problem, const Walls& walls,
                                                const comm::World& world);
std::optional<std::string> crossed_body_warning(const Problem& problem,
                                                std::span<const BodyLink> body_links,
                                                const Walls& walls, const comm::World& world);

/// Gaps of one or two cells, along much of a moving wall or in most of the fluid. Where they
/// are fewer, this leaves their cells in the walls for the audit.
std::optional<std::string> narrow_gap_warning(const Problem& problem, Walls& walls,
                                              const comm::World& world);

/// An outflow that bodies or other patches cut into parts.
std::optional<std::string> split_outflow_warning(const Problem& problem, const Walls& walls,
                                                 const comm::World& world);

/// Of a refined grid: fluid that an interface crosses, and whose mass nothing keeps.
std::optional<std::string> chamber_warning(const Problem& problem, const Walls& walls,
                                           const comm::World& world);

inline bool is_moving_wall(const io::Boundary& boundary) {
  return boundary.type == io::Boundary::Type::wall && !boundary.is_resting_wall();
}

/// Such as "[0.5, 2]".
std::string position_text(const io::Domain& domain, const io::Vector3& point);

/// Collective. The centre of the first of the cells that the ranks name, as text.
std::string first_cell_text(const io::Domain& domain, std::optional<comm::Index3> cell,
                            const comm::World& world);

}  // namespace lbm::solver
