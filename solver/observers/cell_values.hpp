#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "solver/step/simulation.hpp"

// A cell's values in the case's units, in the order of CellValue, with the pressure first.
namespace lbm::solver {

constexpr std::array<const char*, 3> axis_names{"x", "y", "z"};

/// Converts one fluid cell's values in place.
void to_case_units(const Level& level, std::span<double> values);

io::Face::const_iterator patch_at(const io::Face& patches, const io::Vector3& point);

/// The boundary that a face has at a point.
const io::Boundary& face_boundary_at(const io::Case& setup, int face, const io::Vector3& point);

/// What the boundary of a face across `axis` sets one of the values to, if it sets it.
std::optional<double> prescribed_value(const io::Boundary& boundary, int axis, int value,
                                       const io::Vector3& point, double time);

}  // namespace lbm::solver
