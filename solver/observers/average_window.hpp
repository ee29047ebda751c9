#pragma once

#include <string>
#include <vector>

#include "io/checkpoint/arrays.hpp"
#include "solver/setup/problem.hpp"

// The stretch of a run that its averages cover, from one invocation to the next.
namespace lbm::solver {

/// Whether the averages have started by this step. Needs output.averages.
bool averages_have_started(const Problem& problem, std::int64_t step);

/// Whether an unbroken run takes a sample before this step. Needs output.averages.
bool takes_sample_before(const Problem& problem, std::int64_t step);

/// Adds what the case asks of its averages to a checkpoint.
void save_average_request(const Problem& problem, io::Snapshot& snapshot);

/// For --restart. Drops the saved samples if the case now starts later than they do. Returns a
/// warning for each way in which the averages will differ from those of an unbroken run.
std::vector<std::string> resume_averages(const Problem& problem, io::Snapshot& snapshot);

}  // namespace lbm::solver
