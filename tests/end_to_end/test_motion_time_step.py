"""The time step that a motion gets, and the warnings where none would do."""

import numpy as np
import pytest
from moving_cases import box, case, disc


@pytest.mark.slow
def test_a_slight_shake_gets_a_step_at_which_sound_keeps_up(solve):
    """The added mass is that of unsteady Stokes flow in a ring, exact in Bessel functions."""
    path = "0.02 * sin(2 * pi * t) * (t < 1 ? t^2 * (3 - 2 * t) : 1)"
    given = {
        "domain": {"origin": [-1.611, -1.607], "size": [3.2, 3.2], "cells": [80, 80]},
        "fluid": {"viscosity": 0.02},
        "bodies": {
            "rod": disc(0, 0, 0.5, motion={"displacement": [path, 0]}),
            "cup": disc(0, 0, 1.5, invert=True),
        },
        "run": {"time": 5},
    }
    run = solve(given)
    table = run.table("forces/rod.csv")
    late = table["time"] > 3
    in_phase = 2 * np.mean((table["fx"] * np.sin(2 * np.pi * table["time"]))[late])
    assert in_phase / (np.pi * 0.25 * 0.02 * 4 * np.pi**2) == pytest.approx(1.665, rel=0.02)
    assert run.summary["warnings"] == []


@pytest.mark.parametrize(
    ("motion", "rings"),
    [
        ({"displacement": ["0.1 * sin(t / 20)", 0]}, True),
        ({"displacement": ["t / 100 + 0.1 * sin(t / 20)", 0]}, True),
        ({"displacement": [0, "1 - cos(min(t / 40, pi))"]}, True),
        ({"displacement": [0, "1 + tanh((t - 200) / 30)"]}, True),
        ({"displacement": [0, "0.01 * exp(-((t - 200) / 3)^2)"]}, True),
        ({"angular_velocity": "1e-3 * sin(t / 20)"}, True),
        ({"displacement": ["4 * sin(t / 400)", 0]}, False),
        ({"displacement": ["(t < 20 ? t^2 / 40 : t - 10) / 100", 0]}, False),
        ({"angular_velocity": "1e-3 * min(t / 20, 1)"}, False),
    ],
)
def test_a_motion_that_outruns_the_sound_is_warned_of(solve, motion, rings):
    given = case([40, 40], {"it": disc(20, 20, 8, motion=motion)}, 500)
    stderr = solve(given, "--dry-run").stderr
    assert ("it.motion: it varies too fast" in stderr) == rings and "jumps" not in stderr


@pytest.mark.slow
def test_a_single_stroke_of_a_piston_takes_the_fluids_inertia(solve):
    piston = box([2, -1], [2.5, 2], motion={"displacement": ["0.1 * tanh((t - 3) / 0.6)", 0]})
    given = {
        "domain": {"size": [8, 0.5], "cells": [128, 8], "periodic": ["x", "y"]},
        "fluid": {"viscosity": 0.02},
        "bodies": {"piston": piston},
        "run": {"time": 7},
    }
    table = solve(given).table("forces/piston.csv")
    phase = (table["time"] - 3) / 0.6
    exact = 7.5 * 0.5 * 0.2 / 0.36 * np.tanh(phase) / np.cosh(phase) ** 2
    assert table["fx"] == pytest.approx(exact, abs=0.1 * exact.max())


@pytest.mark.parametrize(
    ("motion", "words"),
    [
        ({"displacement": ["min(t, 300) / 100", 0]}, "its speed jumps at t = 300"),
        ({"displacement": ["abs(t - 300) / 100", 0]}, "its speed jumps at t = 300"),
        ({"angular_velocity": "1e-3 * (t < 300)"}, "its speed jumps at t = 300"),
        ({"displacement": [{"table": "path.csv"}, 0]}, "the speed jumps at each row"),
    ],
)
def test_a_jump_in_a_speed_is_warned_of(solve, tmp_path, motion, words):
    (tmp_path / "path.csv").write_text("0,0\n100,0\n300,2\n500,2\n")
    given = case([40, 40], {"it": disc(20, 20, 8, motion=motion)}, 500)
    assert words in solve(given, "--dry-run").stderr


@pytest.mark.parametrize(
    "path", ["100 * (1 - exp(-t / 1e4))", "(t - 15 * (1 - exp(-t / 15))) / 100"]
)
def test_a_formulas_rounding_is_no_speed(solve, path):
    given = case([40, 40], {"it": disc(20, 20, 8, motion={"displacement": [path, 0]})}, 1)
    assert "speed 0.01 " in solve(given, "--dry-run").stdout


def test_a_turning_image_has_the_speed_of_its_own_corners(solve, tmp_path):
    np.save(tmp_path / "rotor.npy", np.ones((6, 8), bool))
    rotor = {"shape": "voxels", "file": "rotor.npy", "solid": {"values": [1]}, "origin": [16, 17]}
    rotor |= {"spacing": 1, "motion": {"center": [20, 20], "angular_velocity": 0.002}}
    assert "speed 0.01 " in solve(case([40, 40], {"it": rotor}, 1), "--dry-run").stdout
