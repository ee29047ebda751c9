"""Transported scalars: natural convection, diffusion and advection."""

from functools import partial

import numpy as np

from validation.case import EXACT, Case
from validation.results import Result, convergence, largest, relative
from validation.solver import Array, Solver, centres, published, relative_l2


def peak_of(samples: Array) -> float:
    """The top of the parabola through the highest sample and its neighbours."""
    highest = int(samples.argmax())
    before, at, after = samples[highest - 1 : highest + 2]
    return float(at - (after - before) ** 2 / (8 * (after - 2 * at + before)))


def heated_cavity(solver: Solver, exponent: int, cells: int, time: float, limit: float) -> Result:
    """Lengths are in units of the side, and times of side^2 / diffusivity."""
    side, rayleigh, prandtl = solver.cells(cells), 10**exponent, 0.71
    buoyancy = {"gravity": [0, -rayleigh * prandtl], "expansion": 1, "reference": 0.5}
    output = solver.run(
        domain={"size": [1, 1], "cells": [side, side]},
        fluid={"viscosity": prandtl},
        method={"max_velocity": (rayleigh * prandtl) ** 0.5, "lattice_velocity": 0.1},
        scalars={"T": {"diffusivity": 1, "initial": "1 - x", "buoyancy": buoyancy}},
        boundaries={
            "x_min": {"type": "wall", "scalars": {"T": {"value": 1}}},
            "x_max": {"type": "wall", "scalars": {"T": {"value": 0}}},
        },
        run={"time": time},
        output={"fields": {}},
    )
    velocity = output.field("velocity")[0]
    middle = slice(side // 2 - 1, side // 2 + 1)
    ours = {
        ("mean Nusselt number", "Nu_mean"): output.last("fluxes/x_min", "T"),
        ("largest ux on x = 0.5", "u_max"): peak_of(velocity[:, middle, 0].mean(axis=1)),
        ("largest uy on y = 0.5", "v_max"): peak_of(velocity[middle, :, 1].mean(axis=0)),
    }
    paper = published("devahldavis1983")
    rows = [
        relative(quantity, value, paper[column][paper["Ra"] == rayleigh][0], limit)
        for (quantity, column), value in ours.items()
    ]
    return Result(f"{side}^2", rows)


def laplace_error(solver: Solver, side: int) -> float:
    faces = {
        f"{axis}_{end}": {"scalars": {"T": {"value": "0"}}}
        for axis in "xyz"
        for end in ("min", "max")
    }
    faces["z_max"] = {"scalars": {"T": {"value": "sin(pi * x) * sin(pi * y)"}}}
    output = solver.run(
        domain={"size": [1, 1, 1], "cells": [side] * 3},
        method={"precision": "double", "relaxation_time": 2},
        scalars={"T": {"diffusivity": 1}},
        boundaries=faces,
        run={"time": 0.6},
        output={"fields": {}},
    )
    z, y, x = np.meshgrid(*[centres(side, 1)] * 3, indexing="ij")
    rate = np.sqrt(2) * np.pi
    exact = np.sin(np.pi * x) * np.sin(np.pi * y) * np.sinh(rate * z) / np.sinh(rate)
    return relative_l2(output.field("T"), exact)


def laplace(solver: Solver) -> Result:
    sides = [solver.cells(side) for side in (12, 24, 48)]
    errors = [laplace_error(solver, side) for side in sides]
    return convergence("Laplace's equation", sides, errors, "{} per side")


def gaussian_error(solver: Solver, side: int) -> float:
    variance, diffusivity, velocity = 0.004, 0.02, (1, 0.5)
    blob = f"exp(-((x - 0.5)^2 + (y - 0.5)^2) / (2 * {variance}))"
    output = solver.run(
        domain={"size": [1, 1], "cells": [side, side], "periodic": ["x", "y"]},
        fluid={"viscosity": diffusivity},
        method={"precision": "double", "relaxation_time": 0.65},
        initial={"velocity": velocity},
        scalars={"c": {"diffusivity": diffusivity, "initial": blob}},
        run={"time": 0.25},
        output={"fields": {}},
    )
    time = output.summary["time"]
    spread = variance + 2 * diffusivity * time
    images = np.arange(-2, 3)[:, np.newaxis]
    along_x, along_y = (
        np.exp(-((centres(side, 1) - 0.5 - speed * time + images) ** 2) / (2 * spread)).sum(axis=0)
        for speed in velocity
    )
    return relative_l2(output.field("c")[0], variance / spread * np.outer(along_y, along_x))


def gaussian(solver: Solver) -> Result:
    sides = [solver.cells(side) for side in (32, 64, 128)]
    errors = [gaussian_error(solver, side) for side in sides]
    return convergence("advected Gaussian", sides, errors, "{} per side")


def insulated_box(solver: Solver) -> Result:
    """A lid stirs the scalar round a disc."""
    side = solver.cells(48)
    total = solver.run(
        domain={"size": [1, 1], "cells": [side, side]},
        fluid={"viscosity": 0.01},
        method={"precision": "double"},
        scalars={"c": {"diffusivity": 0.005, "initial": "1 + x * y^2"}},
        boundaries={"y_max": {"type": "wall", "velocity": [1, 0]}},
        bodies={"disc": {"shape": "sphere", "center": [0.4, 0.45], "radius": 0.17}},
        run={"steps": 20_000},
    ).table("monitor")["mean_c"]
    return Result(f"{side}^2", [largest("total over 20,000 steps", total / total[0] - 1, 1e-12)])


CASES = [
    *(
        Case(
            f"heated-cavity-ra1e{exponent}",
            tier,
            "de Vahl Davis 1983",
            partial(heated_cavity, exponent=exponent, cells=cells, time=time, limit=limit),
        )
        for exponent, tier, cells, time, limit in (
            (3, "quick", 64, 1, 1),
            (4, "medium", 96, 0.6, 1),
            (5, "medium", 128, 0.35, 1),
            (6, "heavy", 192, 0.2, 1.5),
        )
    ),
    Case("laplace", "quick", EXACT, laplace),
    Case("advected-gaussian", "quick", EXACT, gaussian),
    Case("insulated-box", "quick", EXACT, insulated_box),
]
