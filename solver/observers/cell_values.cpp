#include "solver/observers/cell_values.hpp"

#include <algorithm>

namespace lbm::solver {

void to_case_units(const Level& level, std::span<double> values) {
  const Problem& problem = level.problem;
  values[CellValue::density_excess] =
      problem.units.pressure_level +
      (values[CellValue::density_excess] + level.block.pressure_lift) * problem.units.pressure();
  for (double& component : values.subspan(CellValue::velocity, 3)) {
    component *= problem.units.velocity();
  }
  auto value = values.begin() + CellValue::scalars;
  for (const codegen::ScalarPhysics& scalar : problem.physics.scalars) {
    *value = scalar.offset + scalar.scale * *value;
    ++value;
  }
}

io::Face::const_iterator patch_at(const io::Face& patches, const io::Vector3& point) {
  return std::find_if(patches.begin(), patches.end() - 1,
                      [&](const io::Patch& patch) { return patch.where(point) != 0; });
}

const io::Boundary& face_boundary_at(const io::Case& setup, int face, const io::Vector3& point) {
  return patch_at(setup.faces.at(face), point)->boundary;
}

std::optional<double> prescribed_value(const io::Boundary& boundary, int axis, int value,
                                       const io::Vector3& point, double time) {
  using Type = io::Boundary::Type;
  if (value >= CellValue::scalars) {
    const io::ScalarCondition& condition = boundary.scalars.at(value - CellValue::scalars);
    if (condition.kind == io::ScalarCondition::Kind::value) return condition.amount(point);
  } else if (value == CellValue::density_excess) {
    if (boundary.type == Type::pressure && !boundary.is_total && !boundary.windkessel)
      return boundary.pressure(point) * boundary.time_factor(time);
  } else if (boundary.type == Type::wall || boundary.type == Type::velocity) {
    return boundary.velocity.at(value - CellValue::velocity)(point) * boundary.time_factor(time);
  } else if (boundary.type == Type::slip && value == CellValue::velocity + axis) {
    return 0;
  }
  return std::nullopt;
}

}  // namespace lbm::solver
