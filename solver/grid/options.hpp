#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "codegen/method.hpp"
#include "codegen/shape.hpp"
#include "solver/device/device.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// How to run a problem on a device.
struct EngineOptions {
  codegen::Storage storage = codegen::Storage::populations;
  codegen::KernelShape shape;
  bool eliminate_common = true;

  /// Periodic axes whose halos go through MPI although one rank spans them, to time that path.
  std::array<bool, 3> exchange_with_self{};

  /// Whether to record each step's phases, which costs a little.
  bool profile = false;

  /// Indices of 64 bits, which otherwise only a block of over 2^31 cells gets.
  bool long_indices = false;
};

/// The case's storage, or for auto the faster one that the collision allows on this kind of device.
codegen::Storage choose_storage(const Problem& problem, bool on_gpu);

/// Why the device cannot run the problem in this shape, if it cannot.
std::optional<std::string> shape_objection(const Problem& problem, const Device& device,
                                           const EngineOptions& options);

/// The nearest shape to the one in `options` that the device can run.
codegen::KernelShape fitted_shape(const Problem& problem, const Device& device,
                                  EngineOptions options);

/// The OpenCL C that a rank runs.
std::string kernel_source(const Problem& problem, int rank, const Device& device,
                          const EngineOptions& options);

/// What a rank will need, without allocating it. Lists for the bodies' links come on top.
struct Footprint {
  std::int64_t device_bytes = 0;
  std::int64_t checkpoint_bytes = 0;  ///< For all ranks together.
  int bytes_per_update = 0;           ///< What the bulk kernel reads and writes for a cell.
};

Footprint footprint(const Problem& problem, int rank, const Device& device,
                    const EngineOptions& options);

}  // namespace lbm::solver
