#pragma once

#include "comm/failure.hpp"
#include "comm/world.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/request.hpp"
#include "solver/run/summary.hpp"

// What lbm-solve does with a case. All are collective.
namespace lbm::solver {

// Both make sure that the ranks have been given the same.
io::Case requested_case(const Request& request, const comm::World& world);
Problem shared_problem(io::Case setup, int ranks, const comm::World& world);

/// Reads the case, deals out the devices, and has the ranks that work do one of the two below.
ExitStatus follow_request(const Request& request, Summary& summary, const comm::World& world);

/// --dry-run, --emit-kernel and --verify, none of which touches an earlier run.
ExitStatus inspect_case(const Request& request, Problem problem, const Hardware& hardware,
                        const comm::World& world);

ExitStatus solve_case(const Request& request, Problem problem, const Hardware& hardware,
                      Summary& summary, const comm::World& world);

}  // namespace lbm::solver
