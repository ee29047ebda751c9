// Loaded ahead of OpenCL's library, this makes PoCL answer as a GPU's driver does. It also stands
// in for libcuda, with host memory that processes share.
//   PRETENDED_VENDOR  amd or nvidia
//   PRETENDED_BUS     which GPU this is; if empty, the driver does not say
//   PRETENDED_FAULT   copies    imported memory is a private copy
//                     refuses   it cannot be imported
//                     breaks    no kernel runs once one has been given imported memory
//                     loses     rank 1 cannot wait for a copy to the host
//                     singles   there is no double precision
//                     races     each program leaves PoCL's cache just as it is first found there
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace {

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::array<std::uint64_t, 2> pretended_uuid() {
  return {7, std::strtoull(setting("PRETENDED_BUS").data(), nullptr, 10)};
}

template <typename Function>
Function* real(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

/// For each imported buffer, whether it is acquired.
std::map<cl_mem, bool> imports;

/// Each kernel's arguments that are imported buffers.
std::map<cl_kernel, std::map<cl_uint, cl_mem>> imported_arguments;

template <bool Acquires>
cl_int hand_over(cl_command_queue queue, cl_uint count, const cl_mem* buffers, cl_uint waits,
                 const cl_event* after, cl_event* done) {
  for (cl_uint i = 0; i < count; ++i) {
    if (imports.at(buffers[i]) == Acquires) return CL_INVALID_OPERATION;
    imports[buffers[i]] = Acquires;
  }
  return clEnqueueMarkerWithWaitList(queue, waits, after, done);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info query, size_t room, void* out,
                       size_t* size) {
  const auto answer = [&](const auto& value) {
    if (size != nullptr) *size = sizeof value;
    if (out != nullptr) std::memcpy(out, &value, sizeof value);
    return CL_SUCCESS;
  };
  const bool is_nvidia = setting("PRETENDED_VENDOR") == "nvidia";
  constexpr cl_device_info amd_topology = 0x4037;
  if (query == CL_DEVICE_TYPE) return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
  // The one is only planned for; the other's memory is really taken.
  if (query == CL_DEVICE_GLOBAL_MEM_SIZE) return answer(cl_ulong{is_nvidia ? 1U : 192U} << 30);
  if (query == CL_DEVICE_MAX_MEM_ALLOC_SIZE) return answer(cl_ulong{is_nvidia ? 1U : 163U} << 30);
  if (query == CL_DEVICE_LOCAL_MEM_SIZE) return answer(cl_ulong{64} << 10);
  if (query == CL_DEVICE_DOUBLE_FP_CONFIG && setting("PRETENDED_FAULT") == "singles")
    return answer(cl_device_fp_config{0});
  if (query == CL_DEVICE_VENDOR && is_nvidia) return answer("NVIDIA, pretended");
  if (query == CL_DEVICE_UUID_KHR) return answer(pretended_uuid());
  if (query == CL_DEVICE_EXTENSIONS) {
    return is_nvidia ? answer("cl_khr_fp64 cl_khr_device_uuid cl_khr_external_memory_opaque_fd")
                     : answer("cl_khr_fp64 cl_amd_device_attribute_query");
  }
  if (query == amd_topology) {
    if (setting("PRETENDED_BUS").empty()) return CL_INVALID_VALUE;
    std::array<unsigned char, 24> topology{1};
    topology[21] = static_cast<unsigned char>(pretended_uuid()[1]);
    return answer(topology);
  }
  return real(clGetDeviceInfo, "clGetDeviceInfo")(id, query, room, out, size);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t bytes, void* /*memory*/,
                                    cl_int* error) {
  *error = CL_INVALID_PROPERTY;
  if (setting("PRETENDED_FAULT") == "refuses") return nullptr;
  const auto descriptor = static_cast<int>(properties[1]);
  const int sharing =
      setting("PRETENDED_FAULT") == "copies" ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, sharing, descriptor, 0);
  close(descriptor);
  cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_USE_HOST_PTR, bytes, memory, error);
  clRetainMemObject(buffer);  // So that no later buffer gets its address.
  imports[buffer] = false;
  return buffer;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  if (name == std::string_view("clEnqueueAcquireExternalMemObjectsKHR"))
    return reinterpret_cast<void*>(hand_over<true>);
  if (name == std::string_view("clEnqueueReleaseExternalMemObjectsKHR"))
    return reinterpret_cast<void*>(hand_over<false>);
  return real(clGetExtensionFunctionAddressForPlatform, "clGetExtensionFunctionAddressForPlatform")(
      platform, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem buffer = nullptr;
  if (size == sizeof(cl_mem) && value != nullptr) std::memcpy(&buffer, value, size);
  if (imports.contains(buffer)) imported_arguments[kernel][index] = buffer;
  return real(clSetKernelArg, "clSetKernelArg")(kernel, index, size, value);
}

/// Refuses a kernel that uses imported memory without having acquired it.
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* after, cl_event* done) {
  static bool is_broken = false;
  if (setting("PRETENDED_FAULT") == "breaks" && !imported_arguments[kernel].empty())
    is_broken = true;
  if (is_broken) return CL_OUT_OF_RESOURCES;
  for (const auto& [index, buffer] : std::exchange(imported_arguments[kernel], {})) {
    if (!imports.at(buffer)) return CL_INVALID_OPERATION;
  }
  return real(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel")(queue, kernel, dimensions, offset,
                                                                items, group, waits, after, done);
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  cl_command_type command = 0;
  clGetEventInfo(events[0], CL_EVENT_COMMAND_TYPE, sizeof command, &command, nullptr);
  if (setting("PRETENDED_FAULT") == "loses" && setting("OMPI_COMM_WORLD_RANK") == "1" &&
      command == CL_COMMAND_READ_BUFFER) {
    return CL_OUT_OF_RESOURCES;
  }
  return real(clWaitForEvents, "clWaitForEvents")(count, events);
}

int access(const char* path, int mode) noexcept {
  static std::set<std::string> found;
  if (setting("PRETENDED_FAULT") == "races" && std::string_view(path).ends_with("/program.bc") &&
      found.insert(path).second) {
    return 0;
  }
  return real(access, "access")(path, mode);
}

int cuInit(unsigned /*flags*/) { return 0; }

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetUuid(std::array<std::uint64_t, 2>* uuid, int /*device*/) {
  *uuid = pretended_uuid();
  return 0;
}

int cuDeviceGetAttribute(int* value, int /*attribute*/, int /*device*/) {
  *value = 1;
  return 0;
}

int cuMemGetAllocationGranularity(size_t* bytes, const void* /*properties*/, int /*kind*/) {
  *bytes = 4096;
  return 0;
}

int cuMemCreate(std::uint64_t* allocation, size_t bytes, const void* /*properties*/,
                std::uint64_t /*flags*/) {
  const int descriptor = memfd_create("pretended", 0);
  *allocation = descriptor;
  return ftruncate(descriptor, static_cast<off_t>(bytes));
}

int cuMemExportToShareableHandle(int* descriptor, std::uint64_t allocation, int /*kind*/,
                                 std::uint64_t /*flags*/) {
  *descriptor = dup(static_cast<int>(allocation));
  return 0;
}

int cuMemRelease(std::uint64_t allocation) { return close(static_cast<int>(allocation)); }
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
