"""Cylindrical walls, at rest and spinning. No axis lies on a line of the grid."""

from typing import Any

import numpy as np

from validation.case import EXACT, Case
from validation.results import Result, convergence, largest, relative
from validation.solver import Solver, centres, relative_l2

CENTRE = (0.013, -0.029)


def rotor(x: float, y: float) -> dict[str, Any]:
    """A disc of radius 1 that turns at angular velocity 1."""
    spin = {"type": "wall", "velocity": [f"{y} - y", f"x - ({x})"]}
    return {"shape": "sphere", "center": [x, y], "radius": 1, "boundary": spin}


def pipe_error(solver: Solver, diameter: int) -> float:
    side = diameter * 5 // 4
    depth = 2 * 2.5 / side
    wall = {"shape": "cylinder", "center": [*CENTRE, 0], "radius": 1, "axis": "z", "invert": True}
    output = solver.run(
        domain={
            "size": [2.5, 2.5, depth],
            "origin": [-1.25, -1.25, 0],
            "cells": [side, side, 2],
            "periodic": ["z"],
        },
        fluid={"viscosity": 1, "acceleration": [0, 0, 4]},
        method={"precision": "double", "relaxation_time": 0.8},
        bodies={"pipe": wall},
        run={"time": 3},
        output={"fields": {}},
    )
    x, y = np.meshgrid(*(centres(side, 2.5, -1.25) - offset for offset in CENTRE))
    return relative_l2(output.field("velocity")[0, :, :, 2], np.maximum(0, 1 - x**2 - y**2))


def pipe(solver: Solver) -> Result:
    diameters = [solver.cells(diameter, 4) for diameter in (16, 32, 64)]
    errors = [pipe_error(solver, diameter) for diameter in diameters]
    return convergence("pipe flow", diameters, errors, "{} per diameter")


def couette_error(solver: Solver, gap: int, x: float, y: float) -> float:
    """The outer cylinder has radius 2. The flow creeps on every grid, so all have one wall rule."""
    output = solver.run(
        domain={"size": [4.5, 4.5], "origin": [-2.25, -2.25], "spacing": 1 / gap},
        fluid={"viscosity": 2},
        method={"precision": "double", "relaxation_time": 0.8},
        bodies={
            "inner": rotor(x, y),
            "outer": {"shape": "sphere", "center": [x, y], "radius": 2, "invert": True},
        },
        run={"time": 0.8},
    )
    return abs(output.last("forces/inner", "mz") / (-32 * np.pi / 3) - 1)


def couette(solver: Solver) -> Result:
    """The error's size and sign depend on where the axis lies within a cell, so this takes the root
    mean square over several places."""
    gaps = [solver.cells(gap) for gap in (8, 16, 32)]
    places = [(0.1, 0.2), (0.35, 0.05), (0.25, 0.45), (0.4, 0.3)]
    errors = [
        np.sqrt(np.mean([couette_error(solver, gap, x / gap, y / gap) ** 2 for x, y in places]))
        for gap in gaps
    ]
    return convergence("Couette torque", gaps, errors, "{} across the gap")


def spinning_mass(solver: Solver) -> Result:
    side = solver.cells(64)
    output = solver.run(
        domain={"size": [6, 6], "origin": [-2.2, -3.5], "cells": [side, side]},
        fluid={"viscosity": 0.05},
        method={"max_velocity": 1},
        bodies={"rotor": rotor(*CENTRE)},
        run={"steps": 50_000},
    )
    mass = output.table("monitor")["mass"]
    return Result(f"{side}^2", [largest("mass over 50,000 steps", mass / mass[0] - 1, 1e-5)])


def force_balance(solver: Solver) -> Result:
    """Two discs in a periodic square, one across its edge, hold the driven fluid back."""
    side = solver.cells(48)
    output = solver.run(
        domain={"size": [1, 1], "cells": [side, side], "periodic": ["x", "y"]},
        fluid={"viscosity": 0.1, "density": 3, "acceleration": [2, 1]},
        method={"relaxation_time": 0.8},
        bodies={
            "a": {"shape": "sphere", "center": [0.05, 0.31], "radius": 0.2},
            "b": {"shape": "sphere", "center": [0.56, 0.7], "radius": 0.13},
        },
        run={"time": 6},
    )
    mass = 3 * output.summary["fluid_cells"] / side**2
    rows = [
        relative(
            f"{column} against the driving force",
            output.last("forces/a", column) + output.last("forces/b", column),
            mass * acceleration,
            0.1,
        )
        for column, acceleration in (("fx", 2), ("fy", 1))
    ]
    return Result(f"{side}^2", rows)


CASES = [
    Case("pipe", "medium", EXACT, pipe),
    Case("couette-torque", "medium", EXACT, couette),
    Case("spinning-cylinder-mass", "quick", EXACT, spinning_mass),
    Case("balance-force", "quick", EXACT, force_balance),
]
