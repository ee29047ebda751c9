#include "solver/openings/pressure_tables.hpp"

namespace lbm::solver {
namespace {

void add_fitted_cells(const Block& block, const Walls& walls, const PressurePlan& plan,
                      const LinkTables& links, PressureTables& tables) {
  auto tap = plan.taps.begin();
  for (const PressurePlan::Cell& cell : plan.cells) {
    for (int i = 0; i < plan.taps_per_cell; ++i, ++tap) {
      const auto [a, b, aa, ab, bb, value] = tap->speed;
      tables.taps.add(
          {{"slopes", std::array{a, b, tap->density}}, {"bends", std::array{aa, ab, bb, value}}});
    }
    const FittedLink& link = walls.fitted[cell.end_link - 1];
    const auto [across, up] = tangents_of(cell.normal);
    tables.cells.add({{"normal", cell.normal},
                      {"across", across},
                      {"up", up},
                      {"density_weight", cell.density_weight},
                      {"head", walls.surfaces[link.surface].boundary.is_total ? 1.5 : 0.0},
                      {"cell", block.index_of(walls.block.cell_at(link.cell))},
                      {"first_tap", tables.taps.share_last(plan.taps_per_cell)},
                      {"factor", links.factor_column(link.surface)}});
  }
}

}  // namespace

PressureTables make_pressure_tables(const Block& block, const Problem& problem, const Walls& walls,
                                    const PressurePlan& plan, const LinkTables& links,
                                    const Circuit& circuit) {
  const Program& program = block.program;
  PressureTables tables{program.table("FittedCell"), program.table("FittedTap"),
                        program.table("Windkessel"), program.table("FittedLink")};
  add_fitted_cells(block, walls, plan, links, tables);

  const std::vector<Circuit::Outlet>& outlets = circuit.outlets();
  std::vector<int> outlet_of_link;
  for (const FittedLink& link : walls.fitted)
    outlet_of_link.push_back(static_cast<int>(
        std::ranges::find(outlets, link.surface, &Circuit::Outlet::surface) - outlets.begin()));
  const Grouping grouping = group_by(outlet_of_link, outlets.size() + 1);
  for (std::size_t outlet = 0; outlet <= outlets.size(); ++outlet) {
    const std::int64_t count = grouping.starts[outlet + 1] - grouping.starts[outlet];
    const std::int64_t groups =
        (count + codegen::PressureConstants::group - 1) / codegen::PressureConstants::group;
    for (std::int64_t i = 0; i < groups * codegen::PressureConstants::group; ++i) {
      const std::size_t index = grouping.order[grouping.starts[outlet] + std::min(i, count - 1)];
      const FittedLink& link = walls.fitted[index];
      const auto cell =
          std::ranges::upper_bound(plan.cells, index, {}, &PressurePlan::Cell::end_link);
      tables.links.add({{"depth", link.depth},
                        {"density", link.density},
                        {"weight", problem.link_lattice().weights[link.direction]},
                        {"gain", pressure_gain(problem, link, *cell)},
                        {"link", links.fitted[index]},
                        {"cell", cell - plan.cells.begin()},
                        {"population", i < count ? link.direction : 0},
                        {"windkessel", outlet}});
    }
    tables.first_groups.push_back(tables.groups);
    tables.groups += groups;
    if (outlet == outlets.size()) break;
    const Circuit::Outlet& own = outlets[outlet];
    tables.windkessels.add({{"keep", own.keep},
                            {"gain", own.gain},
                            {"resistance", own.resistance},
                            {"admittance", plan.gains[own.surface]},
                            {"first_group", tables.first_groups.back()},
                            {"end_group", tables.groups},
                            {"factor", links.factor_column(own.surface)}});
  }
  return tables;
}

}  // namespace lbm::solver
