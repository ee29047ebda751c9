#pragma once

#include "codegen/kernel/kernel_spec.hpp"
#include "comm/copy_plan.hpp"
#include "comm/halo_plan.hpp"
#include "solver/boundary/walls.hpp"
#include "solver/grid/options.hpp"

namespace lbm::solver {

/// Without the rank's walls, a packed layout has only an estimate of its size.
codegen::KernelSpec make_spec(const Problem& problem, int rank, const Device& device,
                              const EngineOptions& options, const Walls* walls = nullptr);

/// The neighbours that something crosses to.
std::vector<comm::HaloSide> halo_sides(const Problem& problem, int rank,
                                       const codegen::KernelSpec& spec);

/// What crosses to those and back, the smallest routes first. Given the rank's walls, a packed
/// layout's routes have only the fluid.
comm::CopyPlan halo_plan(const Problem& problem, int rank, const codegen::KernelSpec& spec,
                         const Walls* walls = nullptr);

}  // namespace lbm::solver
