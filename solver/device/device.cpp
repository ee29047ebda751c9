#include "solver/device/device.hpp"

#include <CL/cl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <optional>

#include "comm/failure.hpp"
#include "comm/launch.hpp"

namespace lbm::solver {
namespace {

template <typename Value>
Value device_value(cl_device_id id, cl_device_info query) {
  Value value{};
  return clGetDeviceInfo(id, query, sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <typename Get, typename Handle>
std::string queried_text(Get get, Handle handle, cl_uint query) {
  std::size_t size = 0;
  if (get(handle, query, 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  get(handle, query, size, text.data(), nullptr);
  text.erase(text.find_last_not_of(std::string_view(" \0", 2)) + 1);
  return text.erase(0, text.find_first_not_of(' '));
}

/// AMD gives a PCI address without its domain, which is sure only if one domain alone has it.
std::string amd_pci_address(cl_device_id id) {
  struct Topology {
    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, device, function;
  };
  constexpr cl_device_info topology_query = 0x4037;
  constexpr cl_uint pci_express = 1;
  const auto topology = device_value<Topology>(id, topology_query);
  if (topology.type != pci_express) return "";
  const std::string address =
      fmt::format(":{:02x}:{:02x}.{:x}", topology.bus, topology.device, topology.function);
  int domains = 0;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/bus/pci/devices", ignored)) {
    if (entry.path().string().ends_with(address)) ++domains;
  }
  return domains > 1 ? "" : address;
}

/// Empty if the driver gives none. The index will not do: under SLURM's --gpus-per-task=1 every
/// rank's GPU is number 0.
std::string hardware_identity(const Device& device) {
  if (!device.is_gpu) return "cpu";
  // Older OpenCL headers lack these queries.
  constexpr cl_device_info uuid_query = 0x106A;
  constexpr cl_device_info pci_address_query = 0x410F;
  const std::string extensions = queried_text(clGetDeviceInfo, device.id, CL_DEVICE_EXTENSIONS);
  for (const auto& [extension, query] : {std::pair{"cl_khr_device_uuid", uuid_query},
                                         std::pair{"cl_khr_pci_bus_info", pci_address_query}}) {
    if (extensions.find(extension) == std::string::npos) continue;
    const auto bits = device_value<std::array<std::uint64_t, 2>>(device.id, query);
    if (bits[0] != 0 || bits[1] != 0) return identity_text(bits);
  }
  return extensions.find("cl_amd_device_attribute_query") == std::string::npos
             ? ""
             : amd_pci_address(device.id);
}

Device describe_device(cl_platform_id platform, cl_device_id id) {
  const auto count = [id](cl_device_info query) {
    return std::max(1, static_cast<int>(device_value<cl_uint>(id, query)));
  };
  const auto bytes = [id](cl_device_info query) {
    return static_cast<std::int64_t>(device_value<cl_ulong>(id, query));
  };
  Device device{
      .id = id,
      .name = queried_text(clGetDeviceInfo, id, CL_DEVICE_NAME),
      .vendor = queried_text(clGetDeviceInfo, id, CL_DEVICE_VENDOR),
      .platform = queried_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME),
      .is_gpu = (device_value<cl_device_type>(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
      .has_double = device_value<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0,
      .compute_units = count(CL_DEVICE_MAX_COMPUTE_UNITS),
      .memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
      .largest_buffer_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .local_memory_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE),
      .cache_bytes = bytes(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .largest_work_group =
          static_cast<std::int64_t>(device_value<std::size_t>(id, CL_DEVICE_MAX_WORK_GROUP_SIZE))};
  // PoCL names its driver first, but the hardware and its tuning are the same under each.
  for (const std::string_view driver : {"basic-", "pthread-", "cpu-minimal-", "cpu-"}) {
    if (device.name.starts_with(driver)) device.name.erase(0, driver.size());
  }
  device.identity = hardware_identity(device);
  device.shares_memory = device.vendor.starts_with("NVIDIA") &&
                         queried_text(clGetDeviceInfo, id, CL_DEVICE_EXTENSIONS)
                                 .find("cl_khr_external_memory_opaque_fd") != std::string::npos;
  // AMD launches at most 2^32 - 1 items, too few to clear a buffer of 64 GiB. NVIDIA has no such
  // limit.
  if (device.platform.find("NVIDIA") == std::string::npos) {
    device.largest_buffer_bytes = std::min(device.largest_buffer_bytes, std::int64_t{32} << 30);
  }
  return device;
}

std::filesystem::path pocl_cache_folder() {
  using Path = std::filesystem::path;
  if (const char* folder = std::getenv("POCL_CACHE_DIR")) return folder;
  const char* caches = std::getenv("XDG_CACHE_HOME");
  if (caches != nullptr && *caches != '\0') return Path(caches) / "pocl/kcache";
  if (const char* home = std::getenv("HOME")) return Path(home) / ".cache/pocl/kcache";
  return "/tmp/pocl/kcache";
}

/// PoCL reports no device, or builds no kernel, without a cache that it can write.
std::optional<std::string> pocl_cache_complaint() {
  const std::filesystem::path folder = pocl_cache_folder();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) == 0) return std::nullopt;
  return fmt::format(
      "PoCL, the OpenCL driver for CPUs, cannot write its kernel cache in {} ({}). Set "
      "POCL_CACHE_DIR to a folder that you can write, on a local disk.",
      folder.string(), error ? error.message() : "no permission");
}

std::string devices_on_offer(const std::vector<Device>& devices) {
  std::string text = fmt::format("The devices on {} are:", comm::host_name());
  for (const Device& device : devices) {
    text +=
        fmt::format("\n  {}: {} ({})", device.index, device.name, device.is_gpu ? "gpu" : "cpu");
  }
  return text;
}

std::optional<int> requested_index(const std::string& request) {
  if (request.empty() || request == "gpu" || request == "cpu") return std::nullopt;
  int index = 0;
  const char* end = request.data() + request.size();
  const auto [stop, error] = std::from_chars(request.data(), end, index);
  if (error == std::errc() && stop == end && index >= 0) return index;
  throw InputError(fmt::format(
      "--device: '{}' is not a device. Give gpu, cpu or an index from lbm-solve --list-devices.",
      request));
}

}  // namespace

std::string identity_text(const std::array<std::uint64_t, 2>& bits) {
  return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

std::vector<Device> list_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  clGetPlatformIDs(count, platforms.data(), nullptr);

  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) continue;
    std::vector<cl_device_id> ids(count);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    for (cl_device_id id : ids) devices.push_back(describe_device(platform, id));
  }
  std::stable_partition(devices.begin(), devices.end(), [](const Device& d) { return d.is_gpu; });
  for (int i = 0; i < devices.size(); ++i) devices[i].index = i;
  return devices;
}

Device pick_device(const std::vector<Device>& devices, const std::string& request, int node_rank) {
  const std::optional<int> index = requested_index(request);
  if (devices.empty()) {
    throw Failure(fmt::format(
        "No OpenCL device was found on {}. {}", comm::host_name(),
        pocl_cache_complaint().value_or(
            "For a GPU, install or load its vendor's OpenCL driver; for the CPU, install PoCL "
            "(pocl-opencl-icd). A driver is found through its file in /etc/OpenCL/vendors, or in "
            "the folder that OCL_ICD_VENDORS names.")));
  }
  if (index) {
    if (*index < devices.size()) return devices[*index];
    throw InputError(
        fmt::format("--device: there is no device {}. {}", *index, devices_on_offer(devices)));
  }
  const bool wants_gpu = request.empty() ? devices.front().is_gpu : request == "gpu";
  // Two drivers may offer the same hardware, so the ranks are dealt to the first driver's alone.
  std::vector<Device> candidates;
  for (const Device& device : devices) {
    if (device.is_gpu != wants_gpu) continue;
    if (candidates.empty() || device.platform == candidates.front().platform) {
      candidates.push_back(device);
    }
  }
  if (candidates.empty()) {
    throw Failure(
        fmt::format("--device {}: no such device was found. {}, or leave --device out. {}", request,
                    wants_gpu ? "Ask the job for a GPU and load its OpenCL driver"
                              : "Install PoCL (pocl-opencl-icd)",
                    devices_on_offer(devices)));
  }
  return candidates[node_rank % candidates.size()];
}

DeviceChoice with_sharers(const Device& device, const comm::World& world) {
  const std::string place = comm::host_name() + " " + device.identity;
  const std::vector<std::string> places = world.gather(place);
  if (device.identity.empty()) return {device};
  return {device, static_cast<int>(std::ranges::count(places, place)),
          std::ranges::find(places, place) - places.begin() == world.rank()};
}

DeviceChoice choose_device(const std::string& request, const comm::World& world) {
  DeviceChoice choice;
  world.together([&] {
    choice.device = pick_device(list_devices(), request, world.node_rank());
    if (!choice.device.is_pocl()) return;
    if (const std::optional<std::string> complaint = pocl_cache_complaint()) {
      throw Failure(*complaint);
    }
  });
  return with_sharers(choice.device, world);
}

}  // namespace lbm::solver
