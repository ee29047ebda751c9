"""PoCL answering as other drivers do, through a library that is loaded ahead of OpenCL's."""

import re

import pytest
from runner import BUILD, Started, pretended_gpu
from small_cases import CAVITY

# 153 GB in single precision.
LARGE = """
domain: {size: [1, 1, 1], cells: [1000, 1000, 1000]}
fluid: {viscosity: 0.01}
boundaries: {y_max: {type: wall, velocity: [1, 0, 0]}}
run: {steps: 1}
"""


@pytest.mark.parametrize(
    ("buses", "shared"), [(("193", "193"), True), (("193", "198"), False), (("", ""), False)]
)
def test_only_a_sure_identity_makes_a_gpu_shared(tmp_path, buses, shared):
    (tmp_path / "case.yaml").write_text(CAVITY)
    words = ["mpirun", "--oversubscribe"]
    for bus in buses:
        variables = [f"{name}={value}" for name, value in pretended_gpu("amd", bus).items()]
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
    assert ("1 of the 2 ranks sleeps" in run.stdout) == shared


def test_no_buffer_is_too_large_to_be_cleared(solve):
    # 19 components of 4.1 GB each, of which 8 fit in 32 GiB.
    text = solve(LARGE, "--emit-kernel", env=pretended_gpu("amd")).stdout
    (definition,) = re.findall(r"#define READ_SOURCE.*", text)
    assert definition.count(",") + 1 == 3


def test_a_build_outlasts_a_race_in_the_kernel_cache(solve, tmp_path):
    env = pretended_gpu(fault="races") | {"POCL_CACHE_DIR": str(tmp_path / "kernels")}
    assert solve(CAVITY, "--set", "run={steps: 2}", env=env).summary["steps"] == 2
