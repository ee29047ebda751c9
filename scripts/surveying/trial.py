"""A drawn case, with the way to measure its errors."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from validation.solver import Array, Output, centres

from surveying.setting import Setting

AXES = "xyz"
Sections = dict[str, Any]
Errors = dict[str, float]

ROWS = 200
# A steady value must hold over the run's last tenth, so that an oscillation cannot pass by luck.
SETTLED_FROM = 0.9
# Starting a step's kernels on a CPU takes about as long as updating this many cells.
STEP_OVERHEAD = 1000


def number(value: float) -> str:
    """For use in a formula."""
    return f"({value:.15g})" if value < 0 else f"{value:.15g}"


@dataclass
class Grid:
    cells: list[int]
    origin: list[float]
    spacing: float
    periodic: list[int]

    def size(self, axis: int) -> float:
        return self.cells[axis] * self.spacing

    def section(self) -> Sections:
        sizes = [self.size(axis) for axis in range(len(self.cells))]
        domain: Sections = {"size": sizes, "cells": self.cells, "origin": self.origin}
        if self.periodic:
            domain["periodic"] = [AXES[axis] for axis in sorted(self.periodic)]
        return domain

    def positions(self) -> list[Array]:
        """Each coordinate of every cell's centre, indexed as `field` is."""
        lines = [centres(n, self.size(i), self.origin[i]) for i, n in enumerate(self.cells)]
        return list(np.meshgrid(*lines, indexing="ij"))

    def field(self, output: Output, name: str) -> Array:
        """The last field, indexed [x, y] or [x, y, z], then by component."""
        values = output.field(name).swapaxes(0, 2)
        return values if len(self.cells) == 3 else values[:, :, 0]

    def fluid(self, output: Output) -> Any:
        return self.field(output, "solid") == 0


def settled_error(output: Output, table: str, column: str, exact: float) -> float:
    """The signed relative error that is largest once the flow should have settled."""
    rows = output.table(table)
    errors = rows[column][rows["time"] >= SETTLED_FROM * rows["time"][-1]] / exact - 1
    return float(errors[np.argmax(np.abs(errors))])


@dataclass
class Trial:
    setting: Setting
    grid: Grid
    sections: Sections  # of the case file, beyond those that `case` fills in
    duration: float
    measure: Callable[[Output], Errors]
    choices: dict[str, Any]  # what was drawn, for the reader of the results
    # These two serve only to foresee the cost.
    pressure_range: float = 0
    longest_step: float = math.inf
    # What a wall rule's own error adds to the bound, by quantity.
    allowances: Errors = field(default_factory=dict)

    def case(self) -> Sections:
        setting = self.setting
        rows = {"every_time": self.duration / ROWS}
        output = {"monitor": rows, "images": False}
        if "bodies" in self.sections:
            output["forces"] = rows
        fluid = {"viscosity": setting.viscosity, "density": setting.density}
        return {
            "domain": self.grid.section(),
            **{name: section for name, section in self.sections.items() if section},
            "fluid": fluid | self.sections.get("fluid", {}),
            "method": {"collision": setting.collision},
            "run": {"time": self.duration},
            "output": output,
            "checkpoint": False,
        }

    def cost(self) -> float:
        """Roughly, in updates of a 2D cell. The solver chooses the time step; this guesses it."""
        setting = self.setting
        steps = [
            0.05 * setting.spacing / setting.speed,
            setting.spacing**2 / (6 * setting.viscosity),  # a relaxation time of 1
            self.longest_step,
        ]
        if self.pressure_range:  # changes the density by 1%
            steps.append(setting.spacing * math.sqrt(setting.density / (300 * self.pressure_range)))
        weight = 2 if len(self.grid.cells) == 3 or "scalars" in self.sections else 1
        return self.duration / min(steps) * (weight * math.prod(self.grid.cells) + STEP_OVERHEAD)
