#pragma once

#include "solver/near_wall/model_plan.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// A block's modelled walls as codegen/templates/wall_model.cl reads them.
struct WallModelTables {
  codegen::Table cells;
  codegen::Table walls;
  codegen::Table flow_links;
  codegen::Table scalar_links;
  codegen::Table layer;

  /// Each flow link has a slot, beside those of the neighbouring cells. For each, the link's number
  /// or UINT32_MAX, and the cell that it interpolates from.
  std::vector<std::uint32_t> slot_links;
  std::vector<std::int64_t> cells_behind;
};

WallModelTables make_wall_model_tables(const Block& block, const Problem& problem,
                                       const Walls& walls, const WallModelPlan& plan,
                                       const LinkTables& links, const FlagTables& flags);

}  // namespace lbm::solver
