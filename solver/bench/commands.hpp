#pragma once

#include <string>

#include "solver/bench/request.hpp"
#include "solver/bench/results.hpp"
#include "solver/bench/trial.hpp"

// The commands of lbm-bench. All are collective.
namespace lbm::solver {

void run_sweep(const BenchRequest& request, const Testbed& testbed, BenchResults& results);
void run_halo(const BenchRequest& request, const Testbed& testbed, BenchResults& results);
void run_scaling(const BenchRequest& request, const Testbed& testbed, BenchResults& results);

/// `clock` has run since the program started.
void run_tune(const BenchRequest& request, const Testbed& testbed, const Stopwatch& clock,
              BenchResults& results);

}  // namespace lbm::solver
