#pragma once

#include "comm/world.hpp"
#include "io/case/case.hpp"
#include "solver/run/console.hpp"
#include "solver/run/request.hpp"

// Each rank reads and writes files itself, and nodes need not see the same ones.
namespace lbm::solver {

/// Collective. Throws a SharedFailure if the ranks' options would have them take different ways.
void require_same_options(const Request& request, const comm::World& world);

/// Collective. Throws a SharedFailure that names what differs, unless all ranks have read the same
/// case and the same input files. Comments, and the folder that the files lie in, may differ.
void require_same_input(const io::Case& setup, const comm::World& world);

/// Collective. Throws a SharedFailure if a rank does not see the root's output folder, which must
/// exist. Only warns if the case has nothing for that rank to write.
void require_shared_folder(const io::Case& setup, Console& console, const comm::World& world);

}  // namespace lbm::solver
