#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "comm/world.hpp"

// The C type behind cl_device_id, so that only its users pay for the OpenCL headers.
struct _cl_device_id;

namespace lbm::solver {

struct Device {
  _cl_device_id* id = nullptr;
  int index = 0;  ///< As --list-devices and --device count.
  std::string name;
  std::string vendor;
  std::string platform;
  std::string identity;  ///< Equal on two ranks of a node only if they drive the same hardware.
  bool is_gpu = false;
  bool has_double = false;
  bool shares_memory = false;  ///< Whether ExternalMemory may work on it.
  int compute_units = 1;
  std::int64_t memory_bytes = 0;
  std::int64_t largest_buffer_bytes = 0;
  std::int64_t local_memory_bytes = 0;
  std::int64_t cache_bytes = 0;
  std::int64_t largest_work_group = 1;

  bool is_pocl() const { return platform == "Portable Computing Language"; }
};

/// A UUID or a PCI address, as Device::identity holds it.
std::string identity_text(const std::array<std::uint64_t, 2>& bits);

/// Sets the defaults that hwloc and PoCL need, where the user has set none. Call it first in
/// main, before comm::Session.
void prepare_environment();

/// Limits the host's threads to this rank's share of the cores that it may run on.
void share_cores(int ranks_on_node);

/// GPUs first.
std::vector<Device> list_devices();

/// The device among `devices` that `choose_device` gives a rank. Throws a Failure if none suits.
Device pick_device(const std::vector<Device>& devices, const std::string& request, int node_rank);

struct DeviceChoice {
  Device device;
  int sharers = 1;  ///< The ranks that drive this device, ours included.
  bool is_first_sharer = true;
};

/// Finds the ranks of `world` that drive the same hardware as this one. Collective.
DeviceChoice with_sharers(const Device& device, const comm::World& world);

/// Collective. `request` is "gpu", "cpu", an index, or empty for a GPU if there is one. Each rank
/// takes the device of its node-local rank, modulo the devices of that kind.
DeviceChoice choose_device(const std::string& request, const comm::World& world);

}  // namespace lbm::solver
