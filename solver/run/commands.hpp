#pragma once

#include "comm/failure.hpp"
#include "comm/world.hpp"
#include "solver/run/request.hpp"
#include "solver/run/summary.hpp"
#include "solver/setup/problem.hpp"

// What lbm-solve does with a case. All are collective.
namespace lbm::solver {

/// The request's case, cut for its ranks.
Problem load_problem(const Request& request, const comm::World& world);

/// --dry-run, --emit-kernel and --verify, none of which touches an earlier run.
ExitStatus inspect_case(const Request& request, Problem problem, const comm::World& world);

ExitStatus solve_case(const Request& request, Problem problem, Summary& summary,
                      const comm::World& world);

}  // namespace lbm::solver
