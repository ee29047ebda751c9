"""Heat that passes through solids."""

from functools import partial
from typing import Any

import numpy as np

from validation.case import EXACT, Case
from validation.results import Result, Row, relative
from validation.solver import CONFIGS, Array, Solver, centres

CENTRE = [0.013, -0.029]


def disc(radius: float, **rest: Any) -> dict[str, Any]:
    return {"shape": "sphere", "center": CENTRE, "radius": radius} | rest


def held_at(value: float) -> dict[str, Any]:
    return {"scalars": {"T": {"value": value}}}


def ring(solver: Solver) -> Result:
    """Solid from radius 1 to 2, and still fluid from there to 3. At last, aluminium in air."""
    cells = solver.cells(12)
    rows = []
    for ratio, capacity in ((0.1, 1), (10, 1), (8000, 1), (8000, 2000)):
        solid = {"diffusivity": ratio / capacity, "capacity": capacity, "initial": 1}
        output = solver.run(
            domain={"size": [6.5, 6.5], "origin": [-3.25, -3.25], "spacing": 1 / cells},
            scalars={"T": {"diffusivity": 1}},
            bodies={
                "core": disc(1, boundary=held_at(1)),
                "ring": disc(2, scalars={"T": solid}),
                "shell": disc(3, invert=True, boundary=held_at(0)),
            },
            run={"time": 30 if ratio < 1 else 2},
        )
        exact = 2 * np.pi / (np.log(2) / ratio + np.log(1.5))
        label = f"heat at K = {ratio}, capacity {capacity}"
        rows.append(relative(label, output.last("fluxes/core", "T"), exact, 1))
    return Result(f"{cells} through the ring", rows)


def heated_slabs(solver: Solver) -> Result:
    """A developed channel between y = -1 and 1. The sink stands for the rise along the flow."""
    cells = solver.cells(20)
    shift = 0.3 * 2 / cells
    slab = {"shape": "box", "scalars": {"T": {"diffusivity": 0.5, "capacity": 4}}}
    profile = f"1.5 * (1 - (y - {shift})^2)"
    heated = {"scalars": {"T": {"flux": 0.1}}}
    output = solver.run(
        domain={
            "size": [8 / cells, 3],
            "origin": [0, -1.5],
            "spacing": 2 / cells,
            "periodic": ["x"],
        },
        fluid={"viscosity": 0.1, "acceleration": [0.3, 0]},
        method={"max_velocity": 1.5, "precision": "double"},
        scalars={"T": {"diffusivity": 0.1, "source": f"-0.1 * {profile}"}},
        boundaries={"y_min": heated, "y_max": heated},
        bodies={
            "floor": slab | {"min": [-1, -2], "max": [2, shift - 1]},
            "roof": slab | {"min": [-1, shift + 1], "max": [2, 2]},
        },
        run={"time": 60},
        output={"fields": {}, "probes": {"walls": {"at": [[0.1, shift - 1], [0.1, shift + 1]]}}},
    )
    speeds, values = output.field("velocity")[0, :, 0, 0], output.field("T")[0, :, 0]
    excess = output.table("probes/walls")["T"][-2:].mean() - speeds @ values / speeds.sum()
    return Result(f"{cells} across", [relative("Nusselt number", 4 / excess, 140 / 17, 1)])


def layered_exact(x: Array, time: float, seam: float, diffusivity: float, capacity: float) -> Array:
    """Held at 1 at x = 0 and insulated at x = 1. Its Laplace transform is inverted along Talbot's
    contour (Abate & Valko, Int. J. Numer. Meth. Eng. 60, 2004)."""
    nodes = 24
    angles = np.pi * (np.arange(nodes) + 0.5) / nodes
    reach = 0.4 * nodes / time
    s = (reach * angles * (1 / np.tan(angles) + 1j))[:, None]
    weights = 1 + 1j * (angles / np.sin(angles) ** 2 - 1 / np.tan(angles))
    first, second = np.sqrt(s), np.sqrt(s / diffusivity)
    ratio = capacity * np.sqrt(diffusivity) * np.tanh(second * (1 - seam))

    def before_seam(place: Array | float) -> Any:
        return np.cosh(first * (seam - place)) + ratio * np.sinh(first * (seam - place))

    beyond = np.cosh(second * (1 - x)) / np.cosh(second * (1 - seam))
    transform = np.where(x < seam, before_seam(x), beyond) / before_seam(0) / s
    return np.array((reach / nodes * weights @ (np.exp(s * time) * transform)).real)


def layered_wall(diffusivity: float, capacity: float, solver: Solver) -> Result:
    cells, seam = solver.cells(60), 0.405
    solid = {"diffusivity": diffusivity, "capacity": capacity}
    output = solver.run(
        domain={"size": [1, 2 / cells], "cells": [cells, 2], "periodic": ["y"]},
        scalars={"T": {"diffusivity": 1}},
        boundaries={"x_min": held_at(1)},
        bodies={
            "layer": {"shape": "box", "min": [seam, -1], "max": [2, 1], "scalars": {"T": solid}}
        },
        run={"time": 1},
        output={"fields": {"every_time": 0.05}, "monitor": {"every_time": 0.05}},
    )
    errors = [
        output.field("T", index)[0, 0]
        - layered_exact(centres(cells, 1), time, seam, diffusivity, capacity)
        for index, time in enumerate(output.table("monitor")["time"])
        if time > 0
    ]
    label = f"temperature at diffusivity {diffusivity:g}, capacity {capacity:g}"
    return Result(
        f"{cells} through both",
        [Row(label, None, None, 100 * np.abs(errors).max(), 1, percent=True)],
    )


def heat_sink(solver: Solver) -> Result:
    cell = 0.00025 / solver.scale
    output = solver.run_file(
        CONFIGS / "heat/heat-sink.yaml", {"constants.cell": cell, "checkpoint": False}
    )
    carried = -1200 * sum(output.last(f"fluxes/{face}", "T") for face in ("x_min", "x_max"))
    return Result(f"{1000 * cell:g} mm", [relative("heat that the air takes, W", carried, 1, 0.1)])


CASES = [
    Case("conducting-ring", "medium", EXACT, ring),
    Case("heated-slabs", "quick", EXACT, heated_slabs),
    Case("layered-wall", "quick", EXACT, partial(layered_wall, 0.25, 5)),
    Case("layered-wall-light", "medium", EXACT, partial(layered_wall, 4, 0.1)),
    Case("heat-sink", "heavy", EXACT, heat_sink),
]
