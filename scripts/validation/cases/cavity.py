"""Lid-driven cavities."""

from functools import partial
from typing import Any

import numpy as np

from validation.case import EXACT, MODELS, Case
from validation.results import Plot, Result, curve, largest, relative
from validation.solver import Output, Solver, published


def run_cavity(solver: Solver, cells: list[int], reynolds: int, **sections: Any) -> Output:
    return solver.run(
        domain={"size": [1] * len(cells), "cells": cells},
        fluid={"reynolds": reynolds},
        reference={"velocity": 1, "length": 1},
        boundaries={"y_max": {"type": "wall", "velocity": [1, 0, 0][: len(cells)]}},
        **sections,
    )


def centre_lines(
    solver: Solver,
    paper: str,
    reynolds: int,
    grid: tuple[int, int],
    time: float,
    limit: float,
    method: dict[str, Any],
) -> Result:
    """`grid` is the cells per side and the number of dimensions."""
    side, dimensions = solver.cells(grid[0]), grid[1]
    u, v = published(f"{paper}_u"), published(f"{paper}_v")
    line = np.linspace(0, 1, 101)
    probes = {
        "ux": {"at": [[0.5, y, 0.5][:dimensions] for y in [*u["coord"], *line]]},
        "uy": {"at": [[x, 0.5, 0.5][:dimensions] for x in [*v["coord"], *line]]},
    }
    output = run_cavity(
        solver,
        [side] * dimensions,
        reynolds,
        method=method,
        run={"time": time},
        output={"probes": probes},
    )
    errors, curves = [], []
    for name, table in (("ux", u), ("uy", v)):
        ours = output.table(f"probes/{name}")[name]
        theirs = table[f"Re{reynolds}"]
        errors.append(ours[: len(theirs)] - theirs)
        curves.append(curve(f"{name}, lbm-solve", line, ours[len(theirs) :]))
        curves.append(curve(f"{name}, published", table["coord"], theirs, "o"))
    title = f"{'Square' if dimensions == 2 else 'Cubic'} cavity at Re {reynolds}"
    plot = Plot(title, "y for ux, x for uy", "velocity / U", curves)
    return Result(
        f"{side}^{dimensions}",
        [largest("centre-line velocities / U", errors, limit)],
        [] if method.get("precision") == "half" else [plot],
    )


def mass(solver: Solver, precision: str, limit: float) -> Result:
    side = solver.cells(64)
    output = run_cavity(
        solver, [side] * 2, 100, method={"precision": precision}, run={"steps": 20_000}
    )
    drift = output.table("monitor")["mass"] - 1
    return Result(f"{side}^2", [largest("mass over 20,000 steps", drift, limit)])


def turbulent(solver: Solver) -> Result:
    side, steps = solver.cells(128), 100_000
    method = {"collision": "cumulant", "turbulence": {"model": "smagorinsky"}}
    output = run_cavity(solver, [side] * 3, 100_000, method=method, run={"steps": steps})
    row = relative("steps without diverging", output.summary["steps"], steps, 0)
    return Result(f"{side}^3", [row])


GHIA = partial(centre_lines, paper="ghia1982", reynolds=100, grid=(128, 2), time=25)
BOTELLA = partial(centre_lines, paper="botella1998", reynolds=1000, grid=(256, 2), time=90)
CUBE = partial(centre_lines, paper="albensoeder2005", reynolds=1000, grid=(160, 3), time=50)

CASES = [
    Case("cavity-re100", "quick", "Ghia et al. 1982", partial(GHIA, limit=0.012, method={})),
    Case(
        "cavity-re1000", "heavy", "Botella & Peyret 1998", partial(BOTELLA, limit=0.005, method={})
    ),
    Case(
        "cavity-cube-re1000",
        "heavy",
        "Albensoeder & Kuhlmann 2005",
        partial(CUBE, limit=0.01, method={"collision": "cumulant", "lattice_velocity": 0.1}),
    ),
    Case("cavity-cube-re100000", "heavy", "stability", turbulent),
    Case("cavity-mass-double", "quick", EXACT, partial(mass, precision="double", limit=1e-13)),
    Case("cavity-mass-single", "medium", EXACT, partial(mass, precision="single", limit=1e-6)),
] + [
    Case(
        f"cavity-half-{collision}-{storage}-{speed}",
        "heavy",
        "Botella & Peyret 1998",
        partial(
            BOTELLA,
            limit=0.01,
            method={
                "precision": "half",
                "collision": collision,
                "storage": storage,
                "lattice_velocity": speed,
            },
        ),
    )
    for collision, storage in MODELS
    for speed in (0.05, 0.1)
]
