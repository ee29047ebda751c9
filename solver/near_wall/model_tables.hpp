#pragma once

#include "solver/near_wall/model_plan.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// A block's modelled walls as codegen/templates/wall_model.cl reads them.
struct WallModelTables {
  codegen::Table cells;
  codegen::Table flow_links;
  codegen::Table scalar_links;
  codegen::Table layer;
  std::int64_t link_slots = 0;  ///< The rows of `flow_links`.
};

WallModelTables make_wall_model_tables(const Block& block, const Problem& problem,
                                       const Walls& walls, const WallModelPlan& plan,
                                       const LinkTables& links);

}  // namespace lbm::solver
