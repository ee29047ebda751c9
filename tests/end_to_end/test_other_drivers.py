"""PoCL answering as AMD's driver does, through a library that is loaded ahead of OpenCL's."""

import re
import subprocess

import pytest
from runner import BUILD, Started
from small_cases import CAVITY

PRETENCE = r"""
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <cstdlib>
#include <cstring>

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info query, size_t room, void* out,
                       size_t* size) {
  const auto answer = [&](const auto& value) {
    if (size) *size = sizeof value;
    if (out) std::memcpy(out, &value, sizeof value);
    return CL_SUCCESS;
  };
  const char* bus = std::getenv("PRETENDED_BUS");
  unsigned char topology[24] = {1};
  switch (query) {
    case CL_DEVICE_TYPE: return answer(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_EXTENSIONS: return answer("cl_khr_fp64 cl_amd_device_attribute_query");
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer(cl_ulong{192} << 30);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer(cl_ulong{163} << 30);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer(cl_ulong{64} << 10);
    case 0x4037:
      if (*bus == 0) return CL_INVALID_VALUE;
      topology[21] = std::atoi(bus);
      return answer(topology);
  }
  const auto real = (decltype(&clGetDeviceInfo))dlsym(RTLD_NEXT, "clGetDeviceInfo");
  return real(id, query, room, out, size);
}
"""

# 153 GB in single precision.
LARGE = """
domain: {size: [1, 1, 1], cells: [1000, 1000, 1000]}
fluid: {viscosity: 0.01}
boundaries: {y_max: {type: wall, velocity: [1, 0, 0]}}
run: {steps: 1}
"""


@pytest.fixture(scope="module")
def pretence(tmp_path_factory):
    library = tmp_path_factory.mktemp("driver") / "pretence.so"
    words = ["c++", "-std=c++17", "-shared", "-fPIC", "-x", "c++", "-", "-o", library]
    subprocess.run(words, input=PRETENCE, text=True, check=True)
    return {"LD_PRELOAD": str(library), "PRETENDED_BUS": "", "ROCR_VISIBLE_DEVICES": "0"}


@pytest.mark.parametrize(
    ("buses", "shared"), [(("193", "193"), True), (("193", "198"), False), (("", ""), False)]
)
def test_only_a_sure_identity_makes_a_gpu_shared(pretence, tmp_path, buses, shared):
    (tmp_path / "case.yaml").write_text(CAVITY)
    words = ["mpirun", "--oversubscribe"]
    for bus in buses:
        variables = [
            f"{name}={value}" for name, value in (pretence | {"PRETENDED_BUS": bus}).items()
        ]
        words += [
            "-n",
            "1",
            "env",
            *variables,
            BUILD / "bin/lbm-solve",
            "case.yaml",
            "--dry-run",
            ":",
        ]
    run = Started(words[:-1], tmp_path).finish()
    assert "(GPU)" in run.stdout
    assert ("shared by 2 ranks" in run.stdout) == shared


def test_no_buffer_is_too_large_to_be_cleared(solve, pretence):
    # 19 components of 4.1 GB each, of which 8 fit in 32 GiB.
    text = solve(LARGE, "--emit-kernel", env=pretence).stdout
    (definition,) = re.findall(r"#define READ_SOURCE.*", text)
    assert definition.count(",") + 1 == 3
