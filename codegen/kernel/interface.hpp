#pragma once

#include <map>
#include <string>

#include "codegen/kernel/declaration.hpp"
#include "codegen/kernel/kernel_spec.hpp"

// All that the host and the kernels must agree on.
namespace lbm::codegen {

/// What load_state is given for each cell of a box.
enum class Given {
  values,          ///< As they are observed: the state becomes their equilibrium.
  uniform_values,  ///< The same, once for all the cells.
  components,      ///< Those from `first` up to `end`.
  other_storage    ///< The flow's moments for its populations, or the reverse.
};

/// How many buffers one launch of move_halo can reach.
constexpr int halo_buffers = 8;

using Declarations = std::map<std::string, Members, std::less<>>;

Declarations structs_of(const KernelSpec& spec);

/// The kernels' parameters. A template writes `kernel void NAME(${NAME})`.
Declarations signatures_of(const KernelSpec& spec);

/// The structs, and the macros by which functions take and pass on what many kernels share.
std::string print_interface(const KernelSpec& spec);

}  // namespace lbm::codegen
