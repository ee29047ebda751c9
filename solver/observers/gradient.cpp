#include "solver/observers/gradient.hpp"

#include "comm/halo_plan.hpp"
#include "comm/transport/exchange.hpp"

namespace lbm::solver {

CellPatch read_patch(const RunView& run, const comm::Box& box, const comm::Index3& stride) {
  CellPatch patch{box, run.simulation.values_per_cell(), run.simulation.read_cells(box, stride)};
  for (std::size_t first = 0; first < patch.values.size(); first += patch.width) {
    to_case_units(run.problem, std::span(patch.values).subspan(first, patch.width));
  }
  return patch;
}

GradientFinder::GradientFinder(const RunView& run) : run_(run), cuts_(run.problem, run.walls) {
  const comm::Index3 to_global = run.walls.block.low;
  const comm::Index3 domain_corner{-to_global[0], -to_global[1], -to_global[2]};
  std::array<CellPatch, 6> outermost;
  std::vector<comm::Message> messages;
  for (int axis = 0; axis < run.setup().domain.dimensions; ++axis) {
    for (const comm::HaloSide& side : comm::plan_halo(run.problem.decomposition, run.world.rank(),
                                                      {axis == 0, axis == 1, axis == 2})) {
      const int face = 2 * axis + (side.direction[axis] > 0 ? 1 : 0);
      outermost[face] = read_patch(run, side.send.relative_to(domain_corner));
      ghosts_[face] = outermost[face];
      ghosts_[face].box = side.receive.relative_to(domain_corner);
      messages.push_back({side.direction, side.rank,
                          std::as_bytes(std::span(outermost[face].values)),
                          std::as_writable_bytes(std::span(ghosts_[face].values))});
    }
  }
  comm::Exchange exchange(run.world, messages);
  exchange.post_receives();
  for (std::size_t message = 0; message < messages.size(); ++message) exchange.send(message);
  exchange.wait();
}

GradientFinder::Side GradientFinder::towards(int face, const comm::Index3& cell,
                                             const CellPatch& patch, bool cut) const {
  const io::Domain& domain = run_.setup().domain;
  const int axis = face / 2;
  const int sign = face % 2 == 0 ? -1 : 1;
  const double* own = patch.at(cell) + CellValue::velocity;
  comm::Index3 next = cell;
  next[axis] += sign;
  Side side;
  if (domain.periodic[axis] || (next[axis] >= 0 && next[axis] < domain.cells[axis])) {
    if (cut) return side;
    const CellPatch& holder = run_.walls.block.contains(next) ? patch : ghosts_[face];
    const double* other = holder.at(next) + CellValue::velocity;
    for (int i = 0; i < 3; ++i) side.slope[i] = sign * (other[i] - own[i]);
    side.distance = {1, 1, 1};
    return side;
  }
  io::Vector3 foot = domain.centre_of(cell);
  foot[axis] = domain.origin[axis] + (face % 2) * domain.size[axis];
  const io::Boundary& boundary = face_boundary_at(run_.setup(), face, foot);
  for (int i = 0; i < 3; ++i) {
    if (const auto given =
            prescribed_value(boundary, axis, CellValue::velocity + i, foot, run_.time())) {
      side.slope[i] = sign * (*given - own[i]) * 2;
      side.distance[i] = 0.5;
    } else if (boundary.type == io::Boundary::Type::slip) {
      // The cell's mirror image has the same velocity along the face.
      side.distance[i] = 1;
    }
  }
  return side;
}

VelocityGradient GradientFinder::at(const comm::Index3& cell, const CellPatch& patch) {
  const io::Domain& domain = run_.setup().domain;
  const unsigned cuts = cuts_.at(cell);
  VelocityGradient gradient{};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const Side low = towards(2 * axis, cell, patch, (cuts >> 2 * axis & 1) != 0);
    const Side high = towards(2 * axis + 1, cell, patch, (cuts >> 2 * axis & 2) != 0);
    for (int i = 0; i < 3; ++i) {
      const double a = low.distance[i];
      const double b = high.distance[i];
      // The slope of the parabola through the three values.
      const double slope = a > 0 && b > 0 ? (b * low.slope[i] + a * high.slope[i]) / (a + b)
                                          : low.slope[i] + high.slope[i];
      gradient[i][axis] = slope / domain.spacing;
    }
  }
  return gradient;
}

io::Vector3 vorticity_of(const VelocityGradient& gradient) {
  return {gradient[2][1] - gradient[1][2], gradient[0][2] - gradient[2][0],
          gradient[1][0] - gradient[0][1]};
}

double q_criterion_of(const VelocityGradient& gradient) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) sum -= gradient[i][j] * gradient[j][i];
  }
  return sum / 2;
}

}  // namespace lbm::solver
