#pragma once

#include <functional>
#include <string>

#include "comm/failure.hpp"
#include "comm/world.hpp"

namespace lbm::solver {

/// Collective. If the work throws on all ranks, all throw a SharedFailure. If on some, the first of
/// them prints the message, passes it to `record`, and ends the job within seconds.
void fail_together(const comm::World& world, const std::function<void()>& work,
                   const std::function<void(const std::string&)>& record = {});

/// Collective. Runs a program's work and returns its exit status. If it throws, on all ranks or on
/// some, one rank prints the message and passes it to `record`, and all end within seconds.
int run_guarded(const comm::World& world, const std::function<ExitStatus()>& work,
                const std::function<void(const std::string&)>& record = {});

}  // namespace lbm::solver
