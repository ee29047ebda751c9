#include "solver/boundary/wall_tables.hpp"

namespace lbm::solver {

void add_roles(const LevelCells& cells, const Walls& walls, const codegen::KernelSpec& spec,
               std::span<const comm::Index3> sampled, FlagTables& tables) {
  const codegen::Layout& layout = spec.layout;
  tables.roles.assign(layout.size, codegen::Role::ghost);
  const auto give = [&](const comm::CellSet& set, codegen::Role role) {
    set.for_each_run(walls.block, [&](const comm::Box& run) {
      const std::int64_t start =
          layout.address_of(run.relative_to(walls.block.low).low) - run.low[0];
      walls.idle().for_each_fluid(run.low, run.high[0], [&](std::int64_t x) {
        tables.roles[layout.index_at(start + x)] = role;
      });
    });
  };
  give(cells.valid - cells.owned, codegen::Role::overlap);
  give(cells.owned, codegen::Role::owned);
  tables.arrivals = mark_cells(walls, spec, sampled, tables);
}

}  // namespace lbm::solver
