"""Prints the registers that each OpenCL kernel of a file takes on an NVIDIA GPU, without one."""

import argparse
import ctypes
import os
import subprocess
import sys
from pathlib import Path


def compile_to_ptx(source: bytes, library: Path, architecture: str) -> bytes:
    """By the entry that the driver itself calls. NVIDIA does not document it."""
    log, ptx = ctypes.c_char_p(), ctypes.c_char_p()
    failed = ctypes.CDLL(str(library.resolve())).NvCliCompileProgram(
        ctypes.byref(ctypes.c_char_p(source)),
        1,
        ctypes.byref(ctypes.c_size_t(len(source))),
        f"-cl-nv-arch {architecture} -cl-nv-cstd=CL1.2 -nv-m64".encode(),
        ctypes.byref(log),
        ctypes.byref(ptx),
    )
    if failed or ptx.value is None:
        sys.exit((log.value or b"the compiler failed").decode())
    return ptx.value


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", type=Path, help="what lbm-solve --emit-kernel printed")
    parser.add_argument("library", type=Path, help="the driver's libnvidia-nvvm.so")
    parser.add_argument("--architecture", default="sm_90")
    parser.add_argument("--cubin", default=os.devnull, help="where to keep the code, for nvdisasm")
    options = parser.parse_args()
    ptx = compile_to_ptx(options.kernel.read_bytes(), options.library, options.architecture)
    command = ["ptxas", "-v", f"-arch={options.architecture}", "-o", options.cubin, "-"]
    return subprocess.run(command, input=ptx, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
