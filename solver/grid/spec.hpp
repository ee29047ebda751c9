#pragma once

#include "codegen/kernel/kernel_spec.hpp"
#include "comm/copy_plan.hpp"
#include "comm/halo_plan.hpp"
#include "solver/grid/options.hpp"

namespace lbm::solver {

codegen::KernelSpec make_spec(const Problem& problem, int rank, const Device& device,
                              const EngineOptions& options);

/// The neighbours that something crosses to.
std::vector<comm::HaloSide> halo_sides(const Problem& problem, int rank,
                                       const codegen::KernelSpec& spec);

/// What crosses to those and back, the smallest routes first.
comm::CopyPlan halo_plan(const Problem& problem, int rank, const codegen::KernelSpec& spec);

}  // namespace lbm::solver
