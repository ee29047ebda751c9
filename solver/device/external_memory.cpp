#include "solver/device/external_memory.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace lbm::solver {
namespace {

// The few names that we need of CUDA's driver interface and of OpenCL 3, so that the build needs
// the headers of neither.
constexpr int cuda_pinned = 1;
constexpr int cuda_file_descriptor = 1;
constexpr int cuda_on_device = 1;
constexpr int cuda_can_rdma_such_memory = 110;
constexpr cl_ulong opaque_file_descriptor = 0x2060;

}  // namespace

struct CudaAllocationProperties {
  int type = cuda_pinned;
  int handle_types = cuda_file_descriptor;
  int location_type = cuda_on_device;
  int device = 0;
  void* windows_only = nullptr;
  std::uint8_t compression = 0;
  std::uint8_t can_rdma = 0;
  std::array<std::uint8_t, 6> unused{};
};

namespace {

using ImportBuffer = cl_mem(cl_context, const cl_ulong*, cl_mem_flags, std::size_t, void*, cl_int*);
using HandOver = cl_int(cl_command_queue, cl_uint, const cl_mem*, cl_uint, const cl_event*,
                        cl_event*);

template <typename Function>
Function* found_function(void* address, const char* name) {
  if (address == nullptr) throw Failure(fmt::format("the driver lacks {}", name));
  return reinterpret_cast<Function*>(address);
}

void* cuda_library() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) throw Failure("libcuda.so.1, a part of NVIDIA's driver, was not found");
  return library;
}

template <typename... Parameters>
void call_cuda(const char* name, Parameters... arguments) {
  const int result =
      found_function<int(Parameters...)>(dlsym(cuda_library(), name), name)(arguments...);
  if (result != 0) throw Failure(fmt::format("{} failed with CUDA error {}", name, result));
}

CudaAllocationProperties properties_for(const Device& device) {
  call_cuda("cuInit", 0U);
  int count = 0;
  call_cuda("cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int candidate = 0;
    std::array<std::uint64_t, 2> uuid{};
    call_cuda("cuDeviceGet", &candidate, ordinal);
    call_cuda("cuDeviceGetUuid", uuid.data(), candidate);
    if (identity_text(uuid) != device.identity) continue;
    int can_rdma = 0;
    call_cuda("cuDeviceGetAttribute", &can_rdma, cuda_can_rdma_such_memory, candidate);
    return {.device = candidate, .can_rdma = static_cast<std::uint8_t>(can_rdma)};
  }
  throw Failure(fmt::format("CUDA does not list the {} that OpenCL drives", device.name));
}

cl::Event hand_over(HandOver* call, const Context& context, const Buffers& buffers,
                    bool wants_event) {
  std::vector<cl_mem> handles;
  for (const cl::Buffer& buffer : buffers) handles.push_back(buffer());
  cl_event done = nullptr;
  const cl_int error = call(context.queue()(), static_cast<cl_uint>(handles.size()), handles.data(),
                            0, nullptr, wants_event ? &done : nullptr);
  if (error != CL_SUCCESS) throw cl::Error(error, "handing over external memory");
  return cl::Event(done);
}

}  // namespace

struct ExternalMemory::Driver {
  CudaAllocationProperties properties;
  std::size_t granularity = 0;
  ImportBuffer* import = nullptr;
  HandOver* acquire = nullptr;
  HandOver* release = nullptr;
};

ExternalMemory::ExternalMemory(const Context& context)
    : context_(context), driver_(std::make_unique<Driver>()) {
  driver_->properties = properties_for(context.device());
  call_cuda("cuMemGetAllocationGranularity", &driver_->granularity, &driver_->properties, 0);

  const char* import_name = "clCreateBufferWithProperties";
  driver_->import = found_function<ImportBuffer>(dlsym(RTLD_DEFAULT, import_name), import_name);
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(context.device().id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform,
                  nullptr);
  const auto extension = [&](const char* name) {
    return found_function<HandOver>(clGetExtensionFunctionAddressForPlatform(platform, name), name);
  };
  driver_->acquire = extension("clEnqueueAcquireExternalMemObjectsKHR");
  driver_->release = extension("clEnqueueReleaseExternalMemObjectsKHR");
}

ExternalMemory::~ExternalMemory() {
  try {
    for (const std::uint64_t allocation : allocations_) call_cuda("cuMemRelease", allocation);
  } catch (const Failure&) {
    // The memory goes with the process.
  }
}

std::int64_t ExternalMemory::allocation_size(std::int64_t bytes) const {
  const auto granularity = static_cast<std::int64_t>(driver_->granularity);
  return (bytes + granularity - 1) / granularity * granularity;
}

comm::Handle ExternalMemory::allocate(std::int64_t bytes) {
  constexpr std::uint64_t no_flags = 0;
  std::uint64_t allocation = 0;
  call_cuda("cuMemCreate", &allocation, static_cast<std::size_t>(bytes), &driver_->properties,
            no_flags);
  allocations_.push_back(allocation);
  int descriptor = -1;
  call_cuda("cuMemExportToShareableHandle", &descriptor, allocation, cuda_file_descriptor,
            no_flags);
  return comm::Handle(descriptor);
}

cl::Buffer ExternalMemory::import(comm::Handle handle, std::int64_t bytes) const {
  const std::array<cl_ulong, 3> properties{opaque_file_descriptor,
                                           static_cast<cl_ulong>(handle.get()), 0};
  cl_int error = CL_SUCCESS;
  cl_mem buffer = driver_->import(context_.handle()(), properties.data(), CL_MEM_READ_WRITE, bytes,
                                  nullptr, &error);
  if (error != CL_SUCCESS)
    throw Failure(fmt::format("OpenCL cannot import the memory (error {})", error));
  handle.release();  // It is OpenCL's now.
  return cl::Buffer(buffer);
}

void ExternalMemory::acquire(const Buffers& buffers) const {
  hand_over(driver_->acquire, context_, buffers, false);
}

cl::Event ExternalMemory::release(const Buffers& buffers) const {
  return hand_over(driver_->release, context_, buffers, true);
}

}  // namespace lbm::solver
