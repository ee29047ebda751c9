#pragma once

#include <functional>
#include <string>

#include "comm/world.hpp"

// What the solver needs of a process that belongs to Python.
namespace lbm::python {

/// On import, so that it also holds if mpi4py starts MPI later.
void prepare_process();

/// Collective; needs the GIL. Does the work without it, and one at a time. Starts MPI if nobody
/// has. `call` must be the same on all ranks. Raises what a signal's handler has raised meanwhile.
void with_solver(const std::string& call, const std::function<void(const comm::World&)>& work);

/// Collective only if it has to start MPI.
std::pair<int, int> rank_and_ranks();

/// For that work. Lets Python's handlers run, and gives SIGINT if one raises.
int take_python_signal();

/// Once it is, the ranks no longer keep step, and nothing collective may be done.
bool is_exiting();

}  // namespace lbm::python
