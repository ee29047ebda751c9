"""Flow past spheres: a periodic array, and one sphere given as a mesh."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from validation.case import Case
from validation.results import Result, relative
from validation.solver import Solver, published


def permeability(solver: Solver, fraction: float) -> Result:
    side = solver.cells(64)
    paper = published("zick_homsy1982_sc")
    expected = float(paper["k_over_L2"][paper["solid_fraction"] == fraction][0])
    radius = (3 * fraction / (4 * np.pi)) ** (1 / 3)
    acceleration = 0.01 / expected  # A Reynolds number of 0.01: Stokes flow.
    rows, found = [], []
    for relaxation_time in (0.6, 1.5):
        output = solver.run(
            domain={"size": [1, 1, 1], "cells": [side] * 3, "periodic": ["x", "y", "z"]},
            fluid={"viscosity": 1, "acceleration": [acceleration, 0, 0]},
            method={"precision": "double", "relaxation_time": relaxation_time},
            bodies={"sphere": {"shape": "sphere", "center": [0.5] * 3, "radius": radius}},
            # The flow settles with a time constant of about k / (nu porosity).
            run={"time": 12 * expected / (1 - fraction) + 0.05},
        )
        found.append(output.last("monitor", "mean_ux") / acceleration)
        rows.append(relative(f"permeability at tau {relaxation_time}", found[-1], expected, 0.5))
    rows.append(relative("at tau 1.5 against at tau 0.6", found[1], found[0], 0.1))
    driving = acceleration * output.summary["fluid_cells"] / side**3
    drag = output.last("forces/sphere", "fx")
    rows.append(relative("drag against the driving force", drag, driving, 0.1))
    return Result(f"{side}^3", rows)


def write_sphere_stl(file: Path, radius: float, rings: int) -> None:
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1)
    )
    grid = radius * np.stack(
        [np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1
    )
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    corners = np.stack([a, c, b, a, d, c], axis=-2).reshape(-1, 3, 3)
    records = np.zeros(len(corners), [("normal", "3<f4"), ("corners", "(3,3)<f4"), ("end", "<u2")])
    records["corners"] = corners
    file.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())


def mesh_sphere(solver: Solver) -> Result:
    """At Re 20 in a small tunnel. In a periodic array the drag would equal the driving force
    whatever the shape."""
    cells = solver.cells(12)
    centre = [2.02, 1.51, 1.47]
    write_sphere_stl(solver.folder / "sphere.stl", 0.5, 64)

    def drag(body: dict[str, Any]) -> float:
        return solver.run(
            domain={"size": [6, 3, 3], "spacing": 1 / cells, "periodic": ["y", "z"]},
            fluid={"reynolds": 20},
            reference={"velocity": 1, "length": 1, "area": np.pi / 4},
            initial={"velocity": [1, 0, 0]},
            boundaries={
                "x_min": {"type": "velocity", "velocity": [1, 0, 0]},
                "x_max": {"type": "pressure", "sponge": 1.5},
            },
            bodies={"sphere": body},
            run={"time": 20},
        ).last("forces/sphere", "cx")

    analytic = drag({"shape": "sphere", "center": centre, "radius": 0.5})
    meshed = drag({"shape": "mesh", "file": "sphere.stl", "translate": centre})
    return Result(f"{cells} per diameter", [relative("drag coefficient", meshed, analytic, 0.5)])


CASES = [Case("sphere-from-stl", "medium", "our analytic sphere", mesh_sphere)] + [
    Case(
        f"permeability-{fraction}",
        "heavy",
        "Zick & Homsy 1982",
        partial(permeability, fraction=fraction),
    )
    for fraction in (0.027, 0.216, 0.45)
]
