"""What every drawn case starts from: its dice, collision, resolution and units."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

Option = TypeVar("Option")


class Dice:
    """Uses only random(), the one method whose sequence Python keeps from version to version."""

    def __init__(self, name: str):
        self._next = random.Random(name).random

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self._next()

    def log_uniform(self, low: float, high: float) -> float:
        return low * math.pow(high / low, self._next())

    def chance(self, probability: float) -> bool:
        return self._next() < probability

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self._next() * len(options))]


@dataclass
class Setting:
    dice: Dice
    collision: str
    cells_across: float  # N: the narrowest feature, in cells
    cell_reynolds: float
    units: str
    spacing: float
    viscosity: float
    density: float

    @property
    def speed(self) -> float:
        """The flow's largest."""
        return self.cell_reynolds * self.viscosity / self.spacing

    @property
    def width(self) -> float:
        return self.cells_across * self.spacing

    @property
    def diffusion_time(self) -> float:
        return self.width**2 / self.viscosity

    @property
    def dynamic_viscosity(self) -> float:
        return self.density * self.viscosity

    def fit_width_to_grid(self) -> None:
        self.cells_across = math.floor(self.cells_across)


def draw_setting(dice: Dice, collision: str, cells_across: float, cell_reynolds: float) -> Setting:
    size = dice.log_uniform(1, 100)
    # Each gives the spacing, the viscosity and the density.
    systems = {
        "water in SI": (1e-5 * size, 1e-6, 998.0),
        "air in SI": (1e-4 * size, 1.5e-5, 1.2),
        "oil in cm, g, s": (1e-2 * size, 0.9, 0.92),
        "blood in mm, g, s": (1e-2 * size, 3.3, 1.06e-3),
        "lattice-like": (1.0, 2e-3 * size, 1.0),
        "dimensionless": (1 / cells_across, 1 / (cells_across * cell_reynolds), 1.0),
    }
    units = dice.pick(list(systems))
    return Setting(dice, collision, cells_across, cell_reynolds, units, *systems[units])
