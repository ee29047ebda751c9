#pragma once

#include <optional>
#include <string>

#include "solver/device/device.hpp"

namespace lbm::solver {

/// A warning, if the device is the CPU and mpirun holds this rank to fewer cores than its share.
std::optional<std::string> binding_warning(const Device& device);

}  // namespace lbm::solver
