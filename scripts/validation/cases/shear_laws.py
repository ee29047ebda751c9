"""Channels of fluids whose viscosity follows the shear. The walls are at y = -1 and 1."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from validation.case import EXACT, Case
from validation.results import Result, Row
from validation.solver import Array, Solver, centres

Law = dict[str, Any]


def exact_profile(viscosity: Callable[[Array], Array], heights: Array) -> Array:
    """Under an acceleration of 1 the stress is the height, which gives the rate and the speed."""
    rates = np.geomspace(1e-9, 1e4, 20001)
    y = np.linspace(0, 1, 4001)
    slope = np.interp(y, rates * viscosity(rates), rates)
    fall = np.concatenate([[0], np.cumsum((slope[1:] + slope[:-1]) / 2 * np.diff(y))])
    return np.array(np.interp(np.abs(heights), y, fall[-1] - fall))


def channel(law: Law, viscosity: Callable[[Array], Array], solver: Solver) -> Result:
    cells = solver.cells(40)
    exact = exact_profile(viscosity, centres(cells, 2, -1))
    rows = []
    for collision in ("trt", "bgk", "regularized", "cumulant"):
        output = solver.run(
            domain={
                "size": [8 / cells, 2],
                "origin": [0, -1],
                "cells": [4, cells],
                "periodic": ["x"],
            },
            fluid={"viscosity": law, "acceleration": [1, 0]},
            method={"collision": collision, "max_velocity": exact.max()},
            run={"time": 60},
            output={"fields": {}},
        )
        error = np.abs(output.field("velocity")[0, :, 0, 0] - exact).max() / exact.max()
        rows.append(
            Row(f"velocity with {collision}, of its peak", None, None, 100 * error, 1, True)
        )
    return Result(f"{cells} across", rows)


def power_law(index: float, solver: Solver) -> Result:
    law = {"model": "power_law", "consistency": 0.3, "index": index, "min": 1e-3, "max": 30}
    return channel(law, lambda rate: 0.3 * rate ** (index - 1), solver)


def carreau_yasuda(solver: Solver) -> Result:
    law = {
        "model": "carreau_yasuda",
        "zero_shear": 2,
        "infinite_shear": 0.12,
        "time": 5,
        "a": 1.5,
        "n": 0.35,
    }
    return channel(law, lambda rate: 0.12 + 1.88 * (1 + (5 * rate) ** 1.5) ** (-0.65 / 1.5), solver)


CASES = [
    Case("power-law-0.5", "medium", EXACT, partial(power_law, 0.5)),
    Case("power-law-1.5", "medium", EXACT, partial(power_law, 1.5)),
    Case("carreau-yasuda", "medium", EXACT, carreau_yasuda),
]
