#include "solver/observers/outside_velocity.hpp"

#include "comm/halo_plan.hpp"
#include "comm/transport/exchange.hpp"
#include "solver/observers/cell_values.hpp"

namespace lbm::solver {

OutsideVelocity::OutsideVelocity(const RunView& run) : run_(run) {
  const comm::Index3 domain_corner = comm::Box{}.relative_to(run.walls.block.low).low;
  std::array<std::vector<double>, 6> outermost;
  std::vector<comm::Message> messages;
  for (int axis = 0; axis < run.setup().domain.dimensions; ++axis) {
    for (const comm::HaloSide& side : comm::plan_halo(run.problem.decomposition, run.world.rank(),
                                                      {axis == 0, axis == 1, axis == 2})) {
      const int face = 2 * axis + (side.direction[axis] > 0 ? 1 : 0);
      outermost[face] = run.simulation.read_cells(side.send.relative_to(domain_corner));
      ghosts_[face] = {side.receive.relative_to(domain_corner), outermost[face]};
      messages.push_back({side.direction, side.rank, std::as_bytes(std::span(outermost[face])),
                          std::as_writable_bytes(std::span(ghosts_[face].values))});
    }
  }
  comm::Exchange(run.world, messages).run();
}

Outside OutsideVelocity::beyond(int side, const comm::Index3& cell) const {
  Outside outside;
  if (run_.walls.is_solid(cell)) return outside;
  if (const Layer& layer = ghosts_[side]; !layer.cells.empty()) {
    const std::int64_t first = layer.cells.index_of(comm::moved(cell, comm::step_towards(side))) *
                               run_.simulation.values_per_cell();
    // The very factor that the device gives its own cells, so that a cut changes no bit.
    const double exact_unit = run_.problem.units.velocity();
    const double unit = run_.simulation.has_double() ? exact_unit : static_cast<float>(exact_unit);
    for (int i = 0; i < 3; ++i)
      outside.velocity[i] = layer.values[first + CellValue::velocity + i] * unit;
    outside.distance.fill(1);
    return outside;
  }
  const io::Domain& domain = run_.setup().domain;
  const int axis = side / 2;
  io::Vector3 foot = domain.centre_of(cell);
  foot[axis] = domain.origin[axis] + (side % 2) * domain.size[axis];
  const io::Boundary& boundary = face_boundary_at(run_.setup(), side, foot);
  for (int i = 0; i < 3; ++i) {
    if (const auto given =
            prescribed_value(boundary, axis, CellValue::velocity + i, foot, run_.time())) {
      outside.velocity[i] = *given;
      outside.distance[i] = 0.5;
    } else if (boundary.type == io::Boundary::Type::slip) {
      outside.distance[i] = Outside::mirror;
    }
  }
  return outside;
}

}  // namespace lbm::solver
