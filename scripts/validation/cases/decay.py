"""Periodic flows that decay: Taylor-Green vortices and shear waves."""

from functools import partial

import numpy as np

from validation.case import EXACT, LATTICES, MODELS, Case
from validation.results import Plot, Result, convergence, curve, largest, relative
from validation.solver import Solver, centres, published, relative_l2


def taylor_green_error(solver: Solver, lattice: str, side: int) -> float:
    """A fixed relaxation time makes the Mach number fall with the cell size."""
    flat = lattice == "D2Q9"
    # In 3D the vortices turn in the x-z plane.
    up = "y" if flat else "z"
    u, v = f"sin(x) * cos({up})", f"-cos(x) * sin({up})"
    cells = [side, side] if flat else [side, 2, side]
    output = solver.run(
        domain={
            "size": [2 * np.pi * count / side for count in cells],
            "cells": cells,
            "periodic": list("xyz"[: len(cells)]),
        },
        fluid={"viscosity": 1},
        method={"lattice": lattice, "precision": "double", "relaxation_time": 0.8},
        initial={
            "velocity": [u, v] if flat else [u, 0, v],
            "pressure": f"(cos(2 * x) + cos(2 * {up})) / 4",
        },
        run={"steps": side**2 // 8},
        output={"fields": {}},
    )
    velocity = output.field("velocity")
    ours = velocity[0, :, :, :2] if flat else velocity[:, 0, :, ::2]
    x, y = np.meshgrid(centres(side, 2 * np.pi), centres(side, 2 * np.pi))
    exact = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], axis=-1)
    return relative_l2(ours, exact * np.exp(-2 * output.summary["time"]))


def taylor_green_order(solver: Solver, lattice: str) -> Result:
    sides = [solver.cells(side, 4) for side in (16, 32, 64)]
    errors = [taylor_green_error(solver, lattice, side) for side in sides]
    return convergence(f"Taylor-Green, {lattice}", sides, errors, "{} per period")


def shear_wave(solver: Solver, collision: str, storage: str, dimensions: int) -> Result:
    """In lattice units, at relaxation time 0.55."""
    length, viscosity, steps = solver.cells(128), 0.05 / 3, 2000
    cells = [length, 4, 4][:dimensions]
    rows = []
    for drift in (0, 0.1):
        output = solver.run(
            domain={"size": cells, "cells": cells, "periodic": list("xyz"[:dimensions])},
            fluid={"viscosity": viscosity},
            method={"collision": collision, "storage": storage, "relaxation_time": 0.55},
            initial={"velocity": [drift, f"0.005 * sin(2 * pi * x / {length})", 0][:dimensions]},
            run={"steps": 2 * steps},
            output={"fields": {"every_steps": steps}},
        )
        early, late = (
            abs(np.fft.rfft(output.field("velocity", index)[0, 0, :, 1])[1]) for index in (-2, -1)
        )
        measured = np.log(early / late) / (steps * (2 * np.pi / length) ** 2)
        galilean = drift == 0 or collision in ("recursive", "cumulant")
        quantity = f"viscosity, moving at {drift}" if drift else "viscosity, at rest"
        rows.append(relative(quantity, measured, viscosity, 0.2 if galilean else 3.5))
    return Result(f"{length} per wave", rows)


def taylor_green_turbulent(solver: Solver) -> Result:
    side = solver.cells(384)
    output = solver.run(
        domain={
            "size": [2 * np.pi] * 3,
            "origin": [-np.pi] * 3,
            "cells": [side] * 3,
            "periodic": ["x", "y", "z"],
        },
        fluid={"viscosity": 1 / 1600},
        method={
            "collision": "cumulant",
            "storage": "moments",
            "max_velocity": 1,
            "lattice_velocity": 0.1,
        },
        initial={
            "velocity": ["sin(x) * cos(y) * cos(z)", "-cos(x) * sin(y) * cos(z)", 0],
            "pressure": "(cos(2 * x) + cos(2 * y)) * (cos(2 * z) + 2) / 16",
        },
        run={"time": 20},
        output={"monitor": {"every_time": 0.05}},
    )
    monitor, spectral = output.table("monitor"), published("tgv_re1600_spectral512")
    time = spectral["t"]
    energy = np.interp(time, monitor["time"], monitor["kinetic_energy"])
    dissipation = -np.gradient(energy, time)
    rows = [
        largest("kinetic energy up to t = 20", energy - spectral["kinetic_energy"], 0.0025),
        relative("peak dissipation", dissipation.max(), spectral["dissipation"].max(), 5),
    ]
    plots = [
        Plot(
            f"Taylor-Green vortex at Re 1600: {label}",
            "time",
            label,
            [curve("lbm-solve", time, ours), curve("spectral", time, spectral[column], "--")],
        )
        for label, column, ours in (
            ("energy", "kinetic_energy", energy),
            ("dissipation", "dissipation", dissipation),
        )
    ]
    return Result(f"{side}^3", rows, plots)


CASES = [
    Case("taylor-green-re1600", "heavy", "Wang et al. 2013", taylor_green_turbulent),
    *(
        Case(
            f"taylor-green-{lattice.lower()}",
            "quick" if lattice == "D2Q9" else "medium",
            EXACT,
            partial(taylor_green_order, lattice=lattice),
        )
        for lattice in LATTICES
    ),
    *(
        Case(
            f"shear-wave-{dimensions}d-{collision}-{storage}",
            "quick" if dimensions == 2 else "medium",
            EXACT,
            partial(shear_wave, collision=collision, storage=storage, dimensions=dimensions),
        )
        for dimensions in (2, 3)
        for collision, storage in MODELS
    ),
]
