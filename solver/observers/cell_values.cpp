#include "solver/observers/cell_values.hpp"

#include <algorithm>
#include <bit>

namespace lbm::solver {

void to_case_units(const Problem& problem, std::span<double> values) {
  values[CellValue::density_excess] =
      problem.units.pressure_level + values[CellValue::density_excess] * problem.units.pressure();
  for (double& component : values.subspan(CellValue::velocity, 3)) {
    component *= problem.units.velocity();
  }
  auto value = values.begin() + CellValue::scalars;
  for (const codegen::ScalarPhysics& scalar : problem.physics.scalars) {
    *value = scalar.offset + scalar.scale * *value;
    ++value;
  }
}

void share_values(std::vector<double>& values, const comm::World& world) {
  if (world.size() == 1) return;
  std::vector<std::int64_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), std::bit_cast<std::int64_t, double>);
  world.sum(bits);
  std::ranges::transform(bits, values.begin(), std::bit_cast<double, std::int64_t>);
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
    if (boundary.type == Type::pressure && !boundary.is_total)
      return boundary.pressure(point) * boundary.time_factor(time);
  } else if (boundary.type == Type::wall || boundary.type == Type::velocity) {
    return boundary.velocity.at(value - CellValue::velocity)(point) * boundary.time_factor(time);
  } else if (boundary.type == Type::slip && value == CellValue::velocity + axis) {
    return 0;
  }
  return std::nullopt;
}

AxisCuts::AxisCuts(const Problem& problem, const Walls& walls)
    : walls_(walls), next_(walls.cells.begin()) {
  for (int face = 0; face < 2 * problem.physics.dimensions; ++face) {
    codegen::Velocity velocity{};
    velocity.at(face / 2) = face % 2 == 0 ? -1 : 1;
    link_bits_.at(face) = 1U << problem.link_lattice().index_of(velocity);
  }
}

unsigned AxisCuts::at(const comm::Index3& cell) {
  const std::int64_t index = walls_.block.index_of(cell);
  const std::vector<WallCell>& cells = walls_.cells;
  const bool behind = next_ != cells.end() && next_->cell < index;
  if (behind || (next_ != cells.begin() && std::prev(next_)->cell >= index)) {
    next_ = std::ranges::lower_bound(cells, index, {}, &WallCell::cell);
  }
  if (next_ == cells.end() || next_->cell != index) return 0;
  unsigned cuts = 0;
  for (int face = 0; face < 6; ++face) {
    if ((next_->cut & link_bits_[face]) != 0) cuts |= 1U << face;
  }
  return cuts;
}

}  // namespace lbm::solver
