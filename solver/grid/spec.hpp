#pragma once

#include "codegen/kernel/kernel_spec.hpp"
#include "comm/halo_plan.hpp"
#include "solver/grid/options.hpp"

namespace lbm::solver {

codegen::KernelSpec make_spec(const Problem& problem, int rank, const Device& device,
                              const EngineOptions& options);

/// The neighbours that something crosses to.
std::vector<comm::HaloSide> halo_sides(const Problem& problem, int rank,
                                       const codegen::KernelSpec& spec);

/// The cells whose change is the residual: every `stride`-th from `first`, whatever the ranks.
struct Subsample {
  comm::Index3 first{};
  comm::Index3 stride{1, 1, 1};
  comm::Index3 extent{};

  /// The samples that lie in a block, in the subsample's own indices.
  comm::Box within(const comm::Box& block) const;
};

Subsample residual_subsample(const comm::Index3& cells);

/// How many running sums the averages keep for each cell.
inline int average_count(const codegen::KernelSpec& spec) { return spec.value_count() + 6; }

}  // namespace lbm::solver
