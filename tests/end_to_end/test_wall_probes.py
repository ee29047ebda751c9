"""Probes on and near the surfaces of bodies."""

import numpy as np
import pytest
from stl_files import icosphere, polygon, prism, save_stl


def probed(solve, case, points, **options):
    case = case | {"output": {"probes": {"p": {"at": np.asarray(points).tolist()}}}}
    table = solve(case | {"checkpoint": False}, **options).table("probes/p.csv")
    return np.stack([table[name] for name in ("ux", "uy", "uz") if name in table], axis=-1)


def stream(cells, bodies):
    """A sudden start, whose boundary layers are far thinner than a cell."""
    return {
        "domain": {"size": cells, "spacing": 1, "periodic": list("xyz"[: len(cells)])},
        "fluid": {"viscosity": 0.01},
        "method": {"relaxation_time": 0.53},
        "initial": {"velocity": [0.05, 0.01, 0][: len(cells)]},
        "bodies": bodies,
        "run": {"steps": 10},
    }


def test_every_kind_of_surface_is_at_rest(solve):
    wing = np.array([(3.2, 4.1), (6, 3.3), (16.4, 3.9), (6, 5.6)])
    save_stl(solve.cwd / "wing.stl", prism(wing, 0, 1))
    np.ones((3, 4), "u1").tofile(solve.cwd / "block.raw")
    block = {"file": "block.raw", "cells": [4, 3], "dtype": "uint8", "origin": [20, 2]}
    bodies = {
        "wing": {"shape": "mesh", "file": "wing.stl"},
        "disc": {"shape": "sphere", "center": [31, 12.2], "radius": 3.3},
        "plate": {"shape": "box", "min": [8, 12.3], "max": [18, 12.4]},
        "block": {"shape": "voxels", "solid": {"min": 1}} | block,
    }
    sides = zip(wing, np.roll(wing, 1, 0), strict=True)
    on_wing = [a + s * (b - a) for a, b in sides for s in (0, 0.1, 0.6)]
    on_disc = polygon(11, 3.3, (31, 12.2)) % 32
    points = [*on_wing, *on_disc, (8, 12.3), (11.5, 12.4), (20, 2), (21.7, 5), (24, 3.5)]
    assert not probed(solve, stream([32, 20], bodies), points, ranks=2).any()


def test_a_mesh_in_three_dimensions_is_at_rest(solve):
    ball = icosphere([6.2, 5.9, 6.1], 3.7, halvings=1)
    save_stl(solve.cwd / "ball.stl", ball)
    case = stream([12, 12, 12], {"ball": {"shape": "mesh", "file": "ball.stl"}})
    assert not probed(solve, case, [*ball.mean(axis=1), *ball[:, 0]]).any()


def test_couette_flow_is_followed_up_to_both_walls(solve):
    spin = {"type": "wall", "velocity": ["-y / 800", "x / 800"]}
    case = {
        "domain": {"size": [36, 36], "spacing": 1, "origin": [-18.1, -17.8]},
        "fluid": {"viscosity": 0.1},
        "method": {"relaxation_time": 0.8},
        "bodies": {
            "wheel": {"shape": "sphere", "center": [0, 0], "radius": 8, "boundary": spin},
            "hub": {"shape": "sphere", "center": [0, 0], "radius": 16, "invert": True},
        },
        "initial": {"velocity": [f"{arm} * (256 / (x^2 + y^2) - 1) / 2400" for arm in ("-y", "x")]},
        "run": {"steps": 0},
    }
    radii = np.array([8, 8.001, 8.02, 8.3, 8.7, 9.2, 15.2, 15.7, 15.98, 15.999, 16])
    points = np.concatenate([polygon(13, radius) for radius in radii])
    r = np.repeat(radii, 13)[:, None]
    exact = (256 / r**2 - 1) / 2400 * points[:, ::-1] * [-1, 1]
    height = np.minimum(r - 8, 16 - r)
    error = np.abs(probed(solve, case, points) - exact)
    assert (error <= 0.01 * np.minimum(0.01, 0.1 * height) + 1e-9).all()


def test_a_ducts_end_is_no_wall(solve):
    pipe = {"shape": "cylinder", "center": [4, 5, 5], "axis": "x", "radius": 4.2, "length": 8}
    case = stream([8, 10, 10], {"pipe": pipe | {"invert": True}})
    case["domain"]["periodic"] = []
    case["boundaries"] = {"x_min": {"type": "velocity", "velocity": [0.05, 0, 0]}}
    case["boundaries"]["x_max"] = "pressure"
    points = [(0, 5, 5), (0, 5, 8.9), (0, 5, 9.2), (3, 5, 9.2), (8, 9.2, 5)]
    assert probed(solve, case, points)[:, 0] == pytest.approx([0.05, 0.05, 0, 0, 0])
