"""Geometry and tables that could give a wrong number in silence: mended, or warned of."""

import h5py
import numpy as np
import pytest
from stl_files import icosphere, inside_convex, polygon, prism, save_stl, wall_over

SPIN = {"type": "wall", "velocity": ["-y", "x"]}
INLET = {"type": "velocity", "velocity": [1e-4, 0]}


def warnings_of(solve, case, **options):
    lines = solve(case, "--dry-run", **options).stderr.splitlines()
    return [line for line in lines if line.startswith("warning")]


def lattice_case(cells, steps=0, **sections):
    return {
        "domain": {"size": list(cells), "cells": list(cells)},
        "fluid": {"viscosity": "1/6"},
        "method": {"relaxation_time": 1},
        "run": {"steps": steps},
        "checkpoint": False,
    } | sections


def rock(solve, solid, **keys):
    solid.astype("u1").tofile(solve.cwd / "rock.raw")
    image = {"file": "rock.raw", "cells": list(solid.shape[::-1]), "dtype": "uint8"}
    return {"rock": {"shape": "voxels", "solid": {"values": [1]}} | image | keys}


def run_mesh(solve, *parts):
    save_stl(solve.cwd / "part.stl", *parts)
    return solve(lattice_case([48] * 3, bodies={"part": {"shape": "mesh", "file": "part.stl"}}))


def test_doubled_triangles_count_once(solve):
    cube = prism([(10, 10), (30, 10), (30, 30), (10, 30)], 10, 30)
    run = run_mesh(solve, cube, cube)
    assert run.summary["fluid_cells"] == 48**3 - 8000
    assert not run.summary["warnings"]


def test_overlapping_parts_are_united(solve):
    balls = icosphere(24, 18), icosphere(34, 7)
    centres = np.stack(np.meshgrid(*[np.arange(48) + 0.5] * 3), axis=-1)
    union = inside_convex(balls[0], centres) | inside_convex(balls[1], centres)
    assert run_mesh(solve, *balls).summary["fluid_cells"] == 48**3 - union.sum()


def test_blades_enclose_nothing(solve):
    lines = zip(polygon(6, 8, (24, 24)), polygon(6, 21, (24, 24)), strict=True)
    run = run_mesh(solve, *(wall_over(line, 18, 30) for line in lines))
    assert run.summary["fluid_cells"] == 48**3
    assert "sheets enclose nothing" in run.stderr


@pytest.mark.parametrize("voxels_per_cell, surface", [(1, "staircase"), (2, "interpolated")])
def test_voxels_that_touch_at_corners_let_nothing_through(solve, voxels_per_cell, surface):
    wall = rock(solve, np.eye(15 * voxels_per_cell), spacing=1 / voxels_per_cell, surface=surface)
    faces = {"x_min": {"type": "pressure", "pressure": 1e-4}, "x_max": "pressure"}
    run = solve(lattice_case([15, 15], 2000, boundaries=faces, bodies=wall), ranks=2)
    assert np.abs(run.fields()["velocity"][0, :5, 8:]).max() < 1e-8
    assert abs(run.table("fluxes/x_min.csv")["flow_rate"][-1]) < 1e-7
    assert run.summary["warnings"] == []


def channel_and_pocket():
    solid = np.ones((40, 60))
    solid[1:21] = solid[30:35, :6] = 0
    return solid


@pytest.mark.slow
def test_a_pocket_behind_an_inlet_is_named_on_any_ranks(solve):
    faces = {"x_min": INLET, "x_max": "pressure"}
    case = lattice_case([60, 40], boundaries=faces, bodies=rock(solve, channel_and_pocket()))
    (warning,) = solve(case).summary["warnings"]
    assert "boundaries.x_min: the inlet feeds a pocket of 30 fluid cells" in warning
    assert "from [0, 30] to [6, 35]" in warning
    case["domain"]["decomposition"] = [1, 5]
    (other,) = solve(case, ranks=5, output="cut").summary["warnings"]
    assert other.split("boundaries")[1] == warning.split("boundaries")[1]


def test_a_path_may_lead_through_other_ranks_and_periodic_faces(solve):
    solid = np.ones((20, 30))
    solid[14:19, :20] = solid[14:, 15:20] = solid[:6, 15:20] = solid[1:6, 15:] = 0
    faces = {"x_min": INLET, "x_max": "pressure"}
    case = lattice_case([30, 20], boundaries=faces, bodies=rock(solve, solid))
    assert "pocket of 105 fluid cells" in warnings_of(solve, case, ranks=4)[0]
    case["domain"]["periodic"] = ["y"]
    assert not warnings_of(solve, case) + warnings_of(solve, case, ranks=4)


@pytest.mark.parametrize(
    "faces, bodies, doubt",
    [
        ({"x_min": INLET}, {}, "feeds a pocket of 200 "),
        ({"x_max": INLET}, {}, "drains a pocket of 200 "),
        ({"x_min": INLET, "x_max": INLET}, {}, None),
        ({"x_min": INLET, "x_max": INLET | {"time_factor": "min(t / 50, 1)"}}, {}, "pocket"),
        ({"y_max": INLET}, {}, None),
        (
            {"x_min": INLET, "x_max": "outflow"},
            {"sheet": {"shape": "box", "min": [7.1, -1], "max": [7.2, 11]}},
            "pocket of 70 ",
        ),
    ],
)
def test_prescribed_flows_must_balance_without_an_outlet(solve, faces, bodies, doubt):
    warnings = warnings_of(solve, lattice_case([20, 10], 100, boundaries=faces, bodies=bodies))
    assert [doubt in warning for warning in warnings] == ([True] if doubt else [])


def stirred(body, **sections):
    return {
        "domain": {"size": [2, 2], "cells": [64, 64], "origin": [-1, -1]},
        "fluid": {"viscosity": 0.02},
        "bodies": {"rotor": {"boundary": SPIN} | body},
        "run": {"steps": 0},
    } | sections


def test_a_paddle_cannot_spin_in_place(solve):
    case = stirred({"shape": "box", "min": [-0.5, -0.05], "max": [0.5, 0.05]})
    (warning,) = solve(case).summary["warnings"]
    assert "bodies.rotor.boundary.velocity: the wall's velocity crosses the wall" in warning
    assert warnings_of(solve, case, ranks=4) == ["warning: " + warning]


@pytest.mark.parametrize("shape", ["sphere", "mesh", "voxels"])
@pytest.mark.parametrize("centre, crosses", [(0, False), (0.3, True)])
def test_a_round_body_spins_about_its_own_axis(solve, shape, centre, crosses):
    save_stl(solve.cwd / "rotor.stl", prism(polygon(12, 0.4, (centre, 0)), -1, 1))
    x, y = np.meshgrid(*[(np.arange(64) - 31.5) / 32] * 2)
    body = {
        "sphere": {"shape": "sphere", "center": [centre, 0], "radius": 0.4},
        "mesh": {"shape": "mesh", "file": "rotor.stl"},
        "voxels": rock(solve, np.hypot(x - centre, y) < 0.4)["rock"],
    }[shape]
    warnings = warnings_of(solve, stirred(body))
    assert ["crosses the wall" in warning for warning in warnings] == [True] * crosses


def test_a_face_slides_only_along_itself(solve):
    faces = {"y_max": {"type": "wall", "velocity": [0.01, 0.001]}}
    (warning,) = warnings_of(solve, lattice_case([8, 8], boundaries=faces))
    assert "boundaries.y_max: the wall's velocity crosses the wall" in warning


@pytest.mark.parametrize("gap, doubt", [(1, "about one cell wide"), (1.7, "two cells"), (4, None)])
def test_a_narrow_gap_at_a_moving_wall_is_named(solve, gap, doubt):
    case = stirred({"shape": "sphere", "center": [0.003, 0], "radius": 12 / 32})
    case["bodies"]["rotor"]["boundary"] = {"type": "wall", "velocity": ["-y", "x - 0.003"]}
    hub = {"shape": "sphere", "center": [0.003, 0], "radius": (12 + gap) / 32, "invert": True}
    case["bodies"]["hub"] = hub
    warnings = warnings_of(solve, case)
    assert [doubt in warning for warning in warnings] == ([True] if doubt else [])
    assert warnings_of(solve, case, ranks=4) == warnings


def test_a_wheel_may_touch_the_road(solve):
    road = {"y_min": {"type": "wall", "velocity": [0.2, 0]}}
    wheel = {"shape": "sphere", "center": [0, -0.8], "radius": 0.2}
    wheel["boundary"] = {"type": "wall", "velocity": ["-(y + 0.8)", "x"]}
    assert not warnings_of(solve, stirred(wheel, boundaries=road))


def test_pores_of_two_cells_are_not_resolved(solve):
    slits = np.tile([[1], [0], [0]], (4, 12))
    (warning,) = warnings_of(solve, lattice_case([12, 12], bodies=rock(solve, slits)), ranks=3)
    assert "100% of the fluid lies in gaps between walls that are about two cells" in warning


@pytest.mark.parametrize(
    "cells, size, keys, spacing",
    [
        ([120, 80], [60, 40], {}, "1"),
        ([30, 20], [60, 40], {}, "1"),
        ([120, 80], [60, 40], {"spacing": 1}, None),
        ([120, 80], [60, 40], {"spacing": 0.5, "origin": [0, 0]}, None),
        ([80, 40], [80, 40], {"origin": [10, 0]}, None),
    ],
)
def test_an_image_must_follow_the_domains_cells(solve, cells, size, keys, spacing):
    with h5py.File(solve.cwd / "rock.h5", "w") as file:
        file["solid"] = channel_and_pocket()
    image = {"shape": "voxels", "file": "rock.h5", "dataset": "solid", "solid": {"min": 1}}
    case = lattice_case(cells, bodies={"rock": image | keys}, domain={"size": size, "cells": cells})
    warnings = warnings_of(solve, case)
    assert [f"give it spacing: {spacing}." in text for text in warnings] == [True] * bool(spacing)


@pytest.mark.parametrize(
    "rows, doubt",
    [
        ("0\t0\n1,000\t1\n2,000\t1", ":3: 1,000 is read as 1.0, but may mean 1000"),
        ("0;0\n1.000;1\n2.000;1", ":3: 1.000 is read as 1.0, but may mean 1000"),
        ("0;0\n1;1,250", ":3: 1,250 is read as 1.25, but may mean 1250"),
        ("0\t0\n1,000\t0,5\n2,000\t1", None),
        ("0.000,0\n1.000,1", None),
        ("0,0\n1.125,1", None),
    ],
)
def test_a_table_that_may_have_thousands_separators_says_so(solve, rows, doubt):
    (solve.cwd / "table.csv").write_text(f"time factor\n{rows}\n")
    faces = {"x_min": INLET | {"time_factor": {"table": "table.csv"}}, "x_max": "pressure"}
    warnings = warnings_of(solve, lattice_case([8, 8], boundaries=faces))
    about_table = [warning for warning in warnings if "table.csv" in warning]
    assert [doubt in warning for warning in about_table] == ([True] if doubt else [])


@pytest.mark.parametrize("last_factor, status", [(2, 0), (0.5, 2)])
def test_a_table_with_the_time_second_says_so(solve, last_factor, status):
    (solve.cwd / "table.csv").write_text(f"factor,Time (s)\n0,0\n1,10\n{last_factor},20\n")
    faces = {"x_min": INLET | {"time_factor": {"table": "table.csv"}}, "x_max": "pressure"}
    run = solve(lattice_case([8, 8], boundaries=faces), "--dry-run", expect=status)
    assert "the titles put the time second" in run.stderr
