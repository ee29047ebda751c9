"""The generated kernels as a GPU gets them, and what needs several processes."""

import json
import subprocess

import pytest
from runner import BUILD, environment

FINER_END = {"level": 1, "face": "x_min", "distance": 2}


def tunnel(dimensions, **method):
    """Small, with odd sides, and with something for every kernel to do."""
    return {
        "domain": {"size": [11, 7, 5][:dimensions], "cells": [11, 7, 5][:dimensions]},
        "fluid": {"viscosity": 0.5},
        "method": {"turbulence": {"model": "smagorinsky"}, **method},
        "initial": {"velocity": [0.5, "0.1*sin(x)", 0][:dimensions]},
        "scalars": {"heat": {"diffusivity": 0.5, "initial": "x/11", "source": "y/100"}},
        "boundaries": {
            "x_min": {"type": "velocity", "velocity": [1, 0, 0][:dimensions]},
            "x_max": {"type": "outflow", "sponge": 3},
            "y_max": {"type": "slip"},
        },
        "bodies": {
            "ball": {"shape": "sphere", "center": [4.2, 3.4, 2.6][:dimensions], "radius": 1.4}
        },
        "run": {"steps": 2},
        "output": {"averages": {"sample": {"every_steps": 1}}},
    }


def test_kernel_text_is_the_same_in_every_process(solve):
    # GiNaC orders terms differently in each process.
    case = tunnel(3, collision="cumulant", storage="moments")
    texts = {solve(case, "--emit-kernel").stdout for _ in range(3)}
    assert len(texts) == 1
    assert "void step_cells" in texts.pop()


@pytest.mark.parametrize(
    ("dimensions", "method", "cells_per_item", "ranks"),
    [
        # Oclgrind 21 misjudges the range test of 16-bit vectors, so half gets one cell per item.
        (3, {"collision": "regularized", "storage": "moments", "precision": "half"}, 1, 1),
        (2, {"collision": "cumulant", "storage": "moments", "precision": "double"}, 2, 1),
        pytest.param(3, {"collision": "trt", "lattice": "D3Q15"}, 2, 2, marks=pytest.mark.slow),
        (2, {"collision": "trt", "layout": "packed"}, 1, 1),
        pytest.param(
            3, {"collision": "recursive", "layout": "packed"}, 2, 2, marks=pytest.mark.slow
        ),
    ],
)
@pytest.mark.parametrize("refine", [[], pytest.param([FINER_END], marks=pytest.mark.slow)])
def test_oclgrind_finds_no_race_or_stray_access(
    solve, dimensions, method, cells_per_item, ranks, refine
):
    case = tunnel(dimensions, **method)
    case["domain"]["refine"] = refine
    assert_oclgrind_is_clean(solve, case, cells_per_item, ranks)


@pytest.mark.parametrize(
    ("dimensions", "method", "ranks"),
    [
        (2, {"storage": "populations", "layout": "packed"}, 2),
        pytest.param(3, {"storage": "moments"}, 1, marks=pytest.mark.slow),
    ],
)
def test_oclgrind_finds_none_at_modelled_walls(solve, dimensions, method, ranks):
    case = tunnel(dimensions, **method)
    case["fluid"]["viscosity"] = 5e-3
    wall = {"wall_model": True, "scalars": {"heat": {"value": 1}}}
    case["boundaries"]["y_min"] = case["bodies"]["ball"]["boundary"] = wall
    case["output"]["surfaces"] = {"ball": {"average": True}}
    assert_oclgrind_is_clean(solve, case, 2, ranks)


@pytest.mark.parametrize(
    ("dimensions", "method"),
    [
        (2, {"layout": "packed"}),
        pytest.param(3, {"collision": "cumulant", "storage": "moments"}, marks=pytest.mark.slow),
    ],
)
def test_oclgrind_finds_none_at_windkessels_and_conductors(solve, dimensions, method):
    case = tunnel(dimensions, **method)
    law = {"model": "power_law", "consistency": 0.5, "index": 0.7, "min": 0.1, "max": 2}
    outlet = {"proximal_resistance": 1, "compliance": 1, "distal_resistance": 1}
    case["fluid"]["viscosity"] = law
    case["boundaries"]["x_max"] = {"type": "windkessel", **outlet}
    case["bodies"]["ball"]["scalars"] = {"heat": {"diffusivity": 2, "capacity": 3}}
    assert_oclgrind_is_clean(solve, case, 1, 1)


def assert_oclgrind_is_clean(solve, case, cells_per_item, ranks):
    # Small groups make the grid span several, and keep the race check quick.
    shape = {"work_group": 8, "tile": [8, 4], "depth": 3, "reduction_groups": [4, 2]}
    entry = {"device": "Oclgrind Simulator", "cells_per_item": cells_per_item, **shape}
    if len(case["domain"]["size"]) == 2:
        entry["lattice"] = "D2Q9"
    tuning = solve.cwd / "tuning.json"
    tuning.write_text(json.dumps({"schema_version": 1, "entries": [entry]}))
    run = solve(
        case,
        prefix=("oclgrind", "--data-races", "--build-options", "-w"),
        ranks=ranks,
        env={"LBM_TUNING_FILE": str(tuning)},
    )
    assert "Oclgrind Simulator (GPU)" in run.stdout
    assert str(tuning) in run.stdout or "the default for packed rows" in run.stdout
    # Oclgrind's status is 0 whatever it finds.
    assert [line for line in run.stderr.splitlines() if "warning" not in line] == []


def test_verify_gives_the_same_verdict_on_any_ranks(solve):
    case = tunnel(2, precision="double")
    alone = solve(case, "--verify", "--quiet").stdout
    assert "Verification passed" in alone
    cut = solve(case, "--verify", "--quiet", "--set", "domain.decomposition=[2, 1]", ranks=2)
    assert cut.stdout == alone


def test_collectives_and_the_exchange_on_three_ranks():
    launcher = ["mpirun", "--oversubscribe", "-n", "3"]
    tests = [str(BUILD / "tests" / "test_comm"), "--gtest_filter=World.*:Exchange.*"]
    done = subprocess.run(
        [*launcher, *tests], env=environment(), capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout
    assert done.stdout.count("4 tests from 2 test suites ran") == 3
