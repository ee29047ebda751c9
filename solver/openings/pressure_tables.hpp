#pragma once

#include "solver/openings/circuit.hpp"
#include "solver/openings/pressure_plan.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// A block's fitted pressures as codegen/templates/openings.cl reads them.
struct PressureTables {
  codegen::Table cells;
  codegen::Table taps;
  codegen::Table windkessels;

  /// Those of each Windkessel fill whole work-groups, and the others follow.
  codegen::Table links;
  std::vector<std::int64_t> first_groups;  ///< Of each Windkessel, and then of the others.
  std::int64_t groups = 0;
};

PressureTables make_pressure_tables(const Block& block, const Problem& problem, const Walls& walls,
                                    const PressurePlan& plan, const LinkTables& links,
                                    const Circuit& circuit);

}  // namespace lbm::solver
