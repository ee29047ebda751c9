#pragma once

#include "comm/world.hpp"
#include "solver/device/device.hpp"

namespace lbm::solver {

/// The GB/s, read and written, of the best of several ways to copy a buffer far larger than the
/// cache, with all ranks copying at once and counted together. Collective.
double copy_bandwidth(const DeviceChoice& choice, const comm::World& world);

}  // namespace lbm::solver
