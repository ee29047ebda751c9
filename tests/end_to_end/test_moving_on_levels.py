"""Moving bodies on a refined grid."""

import numpy as np
import pytest
from moving_cases import box, case, disc, last


@pytest.mark.slow
def test_a_body_on_a_finer_level_has_that_levels_accuracy(solve):
    bodies = {
        "rotor": disc(24.2, 23.7, 5, motion={"angular_velocity": 2e-3}),
        "cup": disc(24.2, 23.7, 22, invert=True),
    }
    given = case([48, 48], bodies, 3000, 0.1)
    given["domain"]["refine"] = [{"level": 1, "around": "rotor", "distance": 0}]
    torque = 4 * np.pi * 0.1 * 2e-3 * 25 / (1 - 25 / 22**2)
    assert last(solve(given), "forces/rotor", "mz") == pytest.approx(-torque, rel=0.01)


def level_box(left, right, level=1):
    return {"level": level, "shape": "box", "min": [left, 8], "max": [right, 32]}


TOWED = {"displacement": ["t / 20", 0]}
FALLING = {"free": True, "density": 2}


def crossing_levels(motion, *refine):
    fluid = {"gravity": [6e-4, 0]} if "free" in motion else {}
    given = case([96, 40], {"bead": disc(20, 20, 4, motion=motion)}, 900, fluid=fluid)
    given["domain"]["refine"] = list(refine)
    return given


@pytest.mark.slow
@pytest.mark.parametrize("motion", [TOWED, FALLING], ids=["towed", "free"])
def test_a_body_that_leaves_its_level_ends_the_run_with_a_state_to_go_on_from(solve, motion):
    whole = solve(crossing_levels(motion, level_box(8, 80)), output="whole")
    ended = solve(crossing_levels(motion, level_box(8, 40)), output="ended", ranks=2, expect=1)
    _, error = ended.stderr.split("error:")
    assert error.count("must stay on one level") == 1
    assert ("with a box or a cylinder" if "free" in motion else "around: bead") in error
    assert ended.summary["status"] == "failed" and 28 < last(ended, "forces/bead", "x") < 36
    assert ended.files("fields/fields_*.h5") and ended.files("report.html")
    checkpoint = ended.stderr.split("--restart-from ")[1].splitlines()[0]
    moved_on = crossing_levels(motion, level_box(22, 80))
    assert "warning" not in solve(moved_on, "--dry-run", "--restart-from", checkpoint).stderr
    rest = solve(moved_on, "--restart-from", checkpoint, output="rest")
    for column, share in ("x", 0.005), ("fx", 0.03):
        expected = last(whole, "forces/bead", column)
        assert last(rest, "forces/bead", column) == pytest.approx(expected, rel=share)


@pytest.mark.slow
def test_a_level_round_a_towed_body_holds_all_its_path(solve):
    run = solve(crossing_levels(TOWED, {"level": 1, "around": "bead", "distance": 0}))
    assert last(run, "forces/bead", "x") == pytest.approx(65) and run.summary["warnings"] == []


@pytest.mark.parametrize(
    ("motion", "refine", "words"),
    [
        (TOWED, [level_box(8, 40)], "path level 1, with around: bead or a shape"),
        (TOWED, [level_box(8, 90), level_box(50, 60, level=2)], "levels 1 and 2 meet"),
        ({"displacement": [0, "6.6 * sin(t / 200)^2"]}, [level_box(8, 40)], "levels 0 and 1 meet"),
        (TOWED, [level_box(50, 60)], "levels 0 and 1 meet"),
        (FALLING, [{"level": 1, "around": "bead", "distance": 2}], "domain.refine.0: bead is free"),
    ],
)
def test_a_dry_run_foresees_that_a_body_leaves_its_level(solve, motion, refine, words):
    assert words in solve(crossing_levels(motion, *refine), "--dry-run").stderr


@pytest.mark.slow
def test_a_rotor_stops_the_run_only_if_it_turns_out_of_its_level(solve):
    given = case([64, 64], {"vane": box([18, 30], [46, 34], motion={"rpm": 0.02})}, 600)
    given["domain"]["refine"] = [{"level": 1, "shape": "box", "min": [10, 22], "max": [54, 42]}]
    assert "must stay on one level" in solve(given, expect=1).stderr.split("error:")[1]
    given["bodies"]["vane"]["motion"] = {"angular_velocity": "2e-3 * cos(t / 50)"}
    assert solve(given, "--overwrite").summary["status"] == "finished"


def test_a_rotor_is_judged_by_the_cells_of_its_own_level(solve):
    vane = box([18, 30], [46, 34], motion={"angular_velocity": 0.05 / 200**0.5})
    method = {"collision": "cumulant", "turbulence": "smagorinsky"}
    given = case([64, 64], {"vane": vane}, 1, 1e-4, method=method)
    assert "vane: a cell's Reynolds number is 500," in solve(given, "--dry-run").stderr
    given["domain"]["refine"] = [{"level": 1, "around": "vane", "distance": 0}]
    stderr = solve(given, "--dry-run").stderr
    assert "vane: a cell's Reynolds number is 250," in stderr and "75 cells (37.5)" in stderr
