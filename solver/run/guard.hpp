#pragma once

#include <functional>
#include <string>

#include "comm/failure.hpp"
#include "comm/world.hpp"

namespace lbm::solver {

/// Collective. Runs a program's work and returns its exit status. If it throws, on all ranks or on
/// some, one rank prints the message and passes it to `record`, and all end within seconds.
int run_guarded(const comm::World& world, const std::function<ExitStatus()>& work,
                const std::function<void(const std::string&)>& record = {});

}  // namespace lbm::solver
