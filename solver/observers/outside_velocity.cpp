#include "solver/observers/outside_velocity.hpp"

#include "comm/halo_plan.hpp"
#include "comm/transport/exchange.hpp"
#include "solver/observers/cell_values.hpp"

namespace lbm::solver {

OutsideVelocity::OutsideVelocity(const RunView& run, const comm::Box& region) : run_(run) {
  const comm::Index3 domain_corner = comm::Box{}.relative_to(run.walls.block.low).low;
  std::vector<comm::HaloSide> sides;
  for (int axis = 0; axis < run.setup().domain.dimensions; ++axis) {
    const bool is_within =
        region.low[axis] > 0 && region.high[axis] < run.setup().domain.cells[axis];
    if (is_within && !run.problem.decomposition.is_cut_along(axis)) continue;
    std::ranges::copy(comm::plan_halo(run.problem.decomposition, run.world.rank(),
                                      {axis == 0, axis == 1, axis == 2}),
                      std::back_inserter(sides));
  }
  std::vector<std::vector<double>> outermost(sides.size());
  std::vector<comm::Message> messages;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const comm::HaloSide& side = sides[i];
    int face = 0;
    while (comm::step_towards(face) != side.direction) ++face;
    outermost[i] = run.level().read_cells(side.send.relative_to(domain_corner));
    ghosts_[face].push_back({side.receive.relative_to(domain_corner), outermost[i]});
    messages.push_back({side.direction, side.rank, std::as_bytes(std::span(outermost[i])),
                        std::as_writable_bytes(std::span(ghosts_[face].back().values))});
  }
  comm::Exchange(run.world, messages).run();
}

Outside OutsideVelocity::beyond(int side, const comm::Index3& cell) const {
  Outside outside;
  if (run_.walls.is_solid(cell)) return outside;
  const comm::Index3 ghost = comm::moved(cell, comm::step_towards(side));
  for (const Layer& layer : ghosts_[side]) {
    if (!layer.cells.contains(ghost)) continue;
    const std::int64_t first = layer.cells.index_of(ghost) * run_.level().values_per_cell();
    // The very factor that the device gives its own cells, so that a cut changes no bit.
    const double exact_unit = run_.problem.units.velocity();
    const double unit = run_.level().has_double() ? exact_unit : static_cast<float>(exact_unit);
    for (int i = 0; i < 3; ++i)
      outside.velocity[i] = layer.values[first + CellValue::velocity + i] * unit;
    outside.distance.fill(1);
    return outside;
  }
  const io::Domain& domain = run_.setup().domain;
  const int axis = side / 2;
  // A level's box may end within the domain, among its outer ghosts.
  if (domain.periodic[axis] || comm::Box{{}, domain.cells}.contains(ghost)) return outside;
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
