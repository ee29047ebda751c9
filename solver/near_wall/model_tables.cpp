#include "solver/near_wall/model_tables.hpp"

#include <algorithm>
#include <bit>

#include "solver/boundary/wall_feet.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

io::Vector3 row_of_projection(const WallFoot& foot, int axis) {
  io::Vector3 row{};
  row[axis] = 1;
  for (const io::Vector3& normal : {foot.normal, foot.across[0], foot.across[1]})
    row = stepped(row, -normal[axis], normal);
  return row;
}

void add_scalar_link(const Problem& problem, const Walls& walls, const codegen::KernelSpec& spec,
                     const WallFoot& foot, const LinkTables::Numbered& numbered,
                     codegen::Table& table) {
  const Link& link = *numbered.link;
  const Surface& surface = walls.surfaces[link.surface];
  const codegen::Lattice& lattice = *spec.format.lattices[link.lattice];
  const bool is_held =
      surface.boundary.scalars[link.lattice - 1].kind == io::ScalarCondition::Kind::value;
  const double area = std::abs(inner(vector_of(lattice.velocities[link.direction]), foot.normal));
  table.add({{"area", is_held ? area : -1.0},
             // Anti-bounce-back has it times twice the weight, and interpolation scales that.
             {"value", link.value / (1 - link.back) / (2 * lattice.weights[link.direction])},
             {"weight", feedback_weight(problem, link, surface)},
             {"link", numbered.number},
             {"population", spec.format.first_population(link.lattice) + link.direction},
             {"feedback", feedback_index(problem, link)}});
}

void add_flow_link(const Problem& problem, const Walls& walls, const Link& link,
                   codegen::Table& table) {
  const double gain = -6 * problem.link_lattice().weights[link.direction] * (1 - link.back);
  table.add({{"weights", std::array{link.own - 1, link.other, link.back, gain}},
             {"value", link.value},
             {"weight", feedback_weight(problem, link, walls.surfaces[link.surface])}});
}

}  // namespace

WallModelTables make_wall_model_tables(const Block& block, const Problem& problem,
                                       const Walls& walls, const WallModelPlan& plan,
                                       const LinkTables& links, const FlagTables& flags) {
  const Program& program = block.program;
  WallModelTables tables{program.table("ModelledCell"), program.table("ModelledWall"),
                         program.table("FlowLink"), program.table("ScalarLink"),
                         program.table("LayerCell")};
  const auto flow_end = std::ranges::partition_point(
      links.modelled, [](const LinkTables::Numbered& each) { return each.link->lattice == 0; });
  auto flow = links.modelled.begin();
  auto scalar = flow_end;
  constexpr std::size_t stride = codegen::WallConstants::link_stride;
  std::vector<std::uint32_t>& slots = tables.slot_links;
  std::size_t group_start = 0;
  std::int64_t fused_cells = 0;
  for (std::size_t i = 0; i < walls.modelled.size(); ++i) {
    const WallFoot& foot = walls.modelled[i];
    if (i % stride == 0) group_start = slots.size();
    const std::size_t first_slot = group_start + i % stride;
    const bool is_fused =
        flow != flow_end && flow->link->cell == foot.cell && flow->number < links.fused_links;
    std::uint32_t cut = 0;
    std::uint32_t cancelled = 0;
    std::int64_t leaking = -1;
    for (std::size_t slot = first_slot; flow != flow_end && flow->link->cell == foot.cell;
         ++flow, slot += stride) {
      const Link& link = *flow->link;
      cut |= 1U << link.direction;
      if (flow->is_cancelled) cancelled |= 1U << link.direction;
      if (leaking < 0 && walls.surfaces[link.surface].leaks) leaking = flow->number;
      if (slot >= slots.size()) slots.resize(slots.size() + stride, UINT32_MAX);
      slots[slot] = flow->number;
      add_flow_link(problem, walls, link, tables.flow_links);
    }
    for (; scalar != links.modelled.end() && scalar->link->cell == foot.cell; ++scalar)
      add_scalar_link(problem, walls, block.spec(), foot, *scalar, tables.scalar_links);

    const comm::Index3 cell = walls.block.cell_at(foot.cell);
    const Surface& surface = walls.surfaces[foot.surface];
    const double roughness = surface.boundary.roughness / problem.units.length;
    tables.walls.add({{"along_x", row_of_projection(foot, 0)},
                      {"along_y", row_of_projection(foot, 1)},
                      {"along_z", row_of_projection(foot, 2)},
                      {"wall_velocity", wall_velocity_at(problem, surface, foot)},
                      {"distance", foot.distance()},
                      {"height", plan.heights[i]},
                      {"roughness", std::min(roughness / plan.heights[i], 1.0)},
                      {"area", foot.is_flat ? foot.area : 0.0},
                      {"cut", cut},
                      {"cancelled", cancelled},
                      {"first_link", tables.flow_links.share_last(std::popcount(cut))},
                      {"surface", foot.surface},
                      {"factor", links.factor_column(foot.surface)},
                      {"is_ghost", problem.cells && !problem.cells->valid.contains(cell)}});
    tables.cells.add(
        {{"cell", block.index_of(cell)},
         {"wall", tables.walls.share_last(1)},
         {"first_slot", first_slot},
         {"end_scalar_link", scalar - flow_end},
         {"leaking_link", leaking},
         {"layer_place", flags.layer.value().index_at(block.index_of(cell))},
         {"entry", is_fused ? std::int64_t{flags.corrected_cells[fused_cells++][0]} : -1}});
  }
  // The kernel loads one slot ahead.
  slots.resize(slots.size() + stride, UINT32_MAX);
  for (const std::size_t link : slots)
    tables.cells_behind.push_back(link == UINT32_MAX ? 0 : links.cells[2 * link + 1]);
  for (std::size_t i = 0; i < plan.layer.size(); ++i) {
    tables.layer.add({{"cell", block.index_of(plan.layer[i])},
                      {"parent", plan.parents[i]},
                      {"share", plan.shares[i]}});
  }
  return tables;
}

}  // namespace lbm::solver
