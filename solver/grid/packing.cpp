#include "solver/grid/packing.hpp"

#include <algorithm>

#include "comm/failure.hpp"
#include "solver/boundary/wall_tables.hpp"
#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

// A car's mesh in a tunnel is not worth reading twice to learn that it is small.
bool may_fill_the_domain(const io::Body& body) {
  return body.invert || !std::holds_alternative<io::MeshFile>(body.shape);
}

/// The block with the ghosts that halos fill, and with those of mirrors.
comm::Box filled_cells(const codegen::Layout& layout, const io::Case& setup, comm::Box cells) {
  const io::Domain& domain = setup.domain;
  for (int axis = 0; axis < layout.dimensions; ++axis) {
    if (layout.beyond[axis] == codegen::Beyond::itself) continue;
    if (domain.periodic[axis] || cells.low[axis] > 0 || is_mirror(setup, 2 * axis))
      --cells.low[axis];
    if (domain.periodic[axis] || cells.high[axis] < domain.cells[axis] ||
        is_mirror(setup, 2 * axis + 1))
      ++cells.high[axis];
  }
  return cells;
}

}  // namespace

void choose_layout(const Problem& problem, EngineOptions& options) {
  constexpr std::int64_t fewest_cells = 1 << 18;
  const io::Case& setup = problem.setup;
  const bool may_pay = comm::product(setup.domain.cells) >= fewest_cells &&
                       std::ranges::any_of(setup.bodies, may_fill_the_domain);
  options.layout = setup.method.layout.value_or(may_pay ? codegen::LayoutKind::packed
                                                        : codegen::LayoutKind::dense);
  if (options.layout == codegen::LayoutKind::dense) return;
  options.fluid_share = sample_fluid_share(problem);
  // The dense moment kernels already pass over solid tiles, and their cells take half the memory.
  const double most_fluid = options.storage == codegen::Storage::moments ? 0.1 : 0.5;
  if (!setup.method.layout && options.fluid_share.of_cells() > most_fluid)
    options.layout = codegen::LayoutKind::dense;
}

int held_granule(const EngineOptions& options) {
  const int lanes = std::max(options.shape.cells_per_item, 1);
  // A marching group reads a row of its tile at once, and short granules would scatter it.
  return options.storage == codegen::Storage::moments ? std::max(lanes, 8) : lanes;
}

codegen::Layout packed_layout(codegen::Layout dense, int granule, const Problem& problem,
                              const Walls& walls) {
  if (dense.addresses / granule >= UINT32_MAX) {
    throw InputError(problem.setup.place_of("domain.cells") +
                     ": a packed block spans more than 4 billion granules. Use more ranks");
  }
  auto rows = std::make_shared<codegen::PackedRows>(dense.addresses, granule);
  // No cell beyond a face is solid, so a mirror is held whole: its zeros have signs.
  const comm::Box cells = filled_cells(dense, problem.setup, walls.block);
  const comm::Box row_starts{cells.low, {cells.low[0] + 1, cells.high[1], cells.high[2]}};
  parallel_for(row_starts.volume(), [&](std::int64_t row) {
    const comm::Index3 first = row_starts.cell_at(row);
    comm::Index3 cell = comm::Box{first}.relative_to(walls.block.low).low;
    cell[0] = 0;
    const std::int64_t start = dense.address_of(cell);
    walls.idle().for_each_fluid(first, cells.high[0], [&](std::int64_t x) {
      cell[0] = x - walls.block.low[0];
      const bool is_ghost = cell[0] < 0 || cell[0] == dense.cells[0];
      rows->hold(is_ghost ? dense.address_of(cell) : start + cell[0]);
    });
  });
  rows->number();
  dense.pack(granule, rows->cells());
  dense.rows = std::move(rows);
  return dense;
}

void keep_fluid_cells(const Walls& walls, comm::CopyPlan& plan) {
  const comm::Index3 domain_corner = comm::Box{}.relative_to(walls.block.low).low;
  for (comm::Route& route : plan.routes) {
    for (comm::Region* region : {&route.sent, &route.received}) {
      const comm::Box cells = region->cells.relative_to(domain_corner);
      comm::for_each_cell(cells, [&](const comm::Index3& cell) {
        if (!walls.idle().at(cell)) region->chosen.push_back(cells.index_of(cell));
      });
    }
  }
  std::erase_if(plan.routes, [](const comm::Route& route) {
    return route.sent.chosen.empty() || route.received.chosen.empty();
  });
}

}  // namespace lbm::solver
