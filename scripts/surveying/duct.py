"""A straight channel or pipe, laid on the grid at random, and Poiseuille's flow in it."""

import math
from typing import Any

import numpy as np
from validation.solver import Array, Output, relative_l2

from surveying.setting import Setting
from surveying.trial import AXES, Errors, Grid, Sections, number, settled_error


class Duct:
    """`shape` is "channel" (2D), "slab" (a channel in 3D, periodic in depth) or "pipe".

    `widths` is its length over its width. Without one it is short and periodic.
    """

    def __init__(self, setting: Setting, shape: str, widths: float | None = None):
        dice, spacing = setting.dice, setting.spacing
        self.setting, self.shape = setting, shape
        self.is_pipe = shape == "pipe"
        dimensions = 2 if shape == "channel" else 3
        self.axis = dice.pick(range(dimensions))
        self.direction = dice.pick([1, -1])
        others = [axis for axis in range(dimensions) if axis != self.axis]
        self.across = others if self.is_pipe else [dice.pick(others)]
        self.has_bodies = self.is_pipe or dice.chance(0.6)
        if not self.has_bodies:
            setting.fit_width_to_grid()

        periodic = [axis for axis in others if axis not in self.across]
        cells = [4] * dimensions
        if widths is None:
            periodic.append(self.axis)
            cells[self.axis] = dice.pick(range(4, 33 if dimensions == 2 else 11))
        else:
            cells[self.axis] = math.ceil(widths * setting.cells_across)
        origin = [dice.pick([0, dice.uniform(-2, 2) * setting.width]) for _ in cells]
        self.centre = list(origin)
        for axis in self.across:
            margin = dice.uniform(1, 2) if self.has_bodies else 0
            cells[axis] = math.ceil(setting.cells_across + margin) + self.has_bodies
            self.centre[axis] += margin * spacing + setting.width / 2
        self.grid = Grid(cells, origin, spacing, periodic)

        self.length = self.grid.size(self.axis)
        self.start = origin[self.axis] + (0 if self.direction > 0 else self.length)
        self.inlet, self.outlet = self._faces(self.axis)[:: self.direction]
        self.depth = 4 * spacing if shape == "slab" else 1.0
        self.area = setting.width * (math.pi * setting.width / 4 if self.is_pipe else self.depth)
        self.mean_speed = setting.speed * (1 / 2 if self.is_pipe else 2 / 3)
        self.flow_rate = self.mean_speed * self.area
        # The fall of pressure per length.
        self.gradient = (
            (16 if self.is_pipe else 8) * setting.dynamic_viscosity * setting.speed
        ) / setting.width**2

    @staticmethod
    def _faces(axis: int) -> list[str]:
        return [f"{AXES[axis]}_min", f"{AXES[axis]}_max"]

    def choices(self) -> dict[str, Any]:
        return {
            "shape": self.shape,
            "along": "+-"[self.direction < 0] + AXES[self.axis],
            "walls": "bodies" if self.has_bodies else "faces",
        }

    @property
    def wall_names(self) -> list[str]:
        if self.is_pipe:
            return ["pipe"]
        return ["low", "high"] if self.has_bodies else self._faces(self.across[0])

    def walls(self, *conditions: Sections) -> Sections:
        """The sections `boundaries` and `bodies`. Conditions go to the walls in their order."""
        given = {
            name: {"type": "wall", **condition}
            for name, condition in zip(self.wall_names, conditions, strict=False)
        }
        if not self.has_bodies:
            return {"boundaries": given}
        bodies = dict(zip(self.wall_names, self._solids(), strict=True))
        for name, boundary in given.items():
            bodies[name]["boundary"] = boundary
        return {"boundaries": {}, "bodies": bodies}

    def _solids(self) -> list[Sections]:
        grid, radius = self.grid, self.setting.width / 2
        if self.is_pipe:
            place = {"center": self.centre, "radius": radius, "axis": AXES[self.axis]}
            return [{"shape": "cylinder", **place, "invert": True}]
        low = [corner - 2 * grid.spacing for corner in grid.origin]
        high = [corner + grid.size(i) + 2 * grid.spacing for i, corner in enumerate(grid.origin)]
        (axis,) = self.across
        floor, ceiling = list(high), list(low)
        floor[axis], ceiling[axis] = self.centre[axis] - radius, self.centre[axis] + radius
        return [
            {"shape": "box", "min": low, "max": floor},
            {"shape": "box", "min": ceiling, "max": high},
        ]

    def downstream(self, value: float | str) -> list[float | str]:
        """A vector along the flow."""
        vector: list[float | str] = [0] * len(self.grid.cells)
        if isinstance(value, str):
            vector[self.axis] = value if self.direction > 0 else f"-({value})"
        else:
            vector[self.axis] = self.direction * value
        return vector

    def velocity_formula(self) -> list[float | str]:
        squares = " + ".join(f"({AXES[i]} - {number(self.centre[i])})^2" for i in self.across)
        radius, speed = number(self.setting.width / 2), number(self.setting.speed)
        return self.downstream(f"{speed}*max(0, 1 - ({squares})/{radius}^2)")

    def exact_start(self, outlet_pressure: float = 0) -> Sections:
        """The section `initial` for Poiseuille's flow between openings."""
        end = number(self.start + self.direction * self.length)
        fall = f"{number(self.gradient)}*abs({AXES[self.axis]} - {end})"
        return {"velocity": self.velocity_formula(), "pressure": f"{outlet_pressure} + {fall}"}

    def settling_time(self, from_rest: bool) -> float:
        """From rest, the slowest mode falls to 1e-4 before the flow is judged. From the exact
        flow, the solver has gone 97% of the way to its own. Slow flows run for longer still."""
        setting = self.setting
        slowest_rate = (23.1 if self.is_pipe else math.pi**2) / setting.diffusion_time
        passages = 10 * max(self.length, 3 * setting.width) / setting.speed
        decay = (10 if from_rest else 4) / slowest_rate
        return max(decay, min(passages, 4 * setting.diffusion_time))

    def slip_allowances(self, *quantities: str, womersley: float = 0) -> Errors:
        """Linear interpolation takes a curved profile to slip, by up to half its second derivative
        times the spacing squared. That is 6 / N^2 of a channel's flow rate and 8 / N^2 of a
        pipe's, and more where a Stokes layer bends the profile harder."""
        share = 8 * max(1, womersley / 3) / self.setting.cells_across**2
        return dict.fromkeys(quantities, share) if self.has_bodies else {}

    def distances(self) -> Array:
        """Of each cell from the inlet."""
        return np.abs(self.grid.positions()[self.axis] - self.start)

    def offsets(self) -> list[Array]:
        """Of each cell from the middle, in half widths, along each axis that crosses the duct."""
        positions = self.grid.positions()
        return [(positions[i] - self.centre[i]) / (self.setting.width / 2) for i in self.across]

    def parabola(self) -> Array:
        return np.asarray(self.setting.speed * (1 - np.square(self.offsets()).sum(axis=0)))

    def velocity_error(self, output: Output, exact_speed: Array, where: Any = True) -> float:
        velocity = self.grid.field(output, "velocity")
        exact = np.zeros_like(velocity)
        exact[..., self.axis] = self.direction * exact_speed
        chosen = self.grid.fluid(output) & where
        return relative_l2(velocity[chosen], exact[chosen])

    def slope(self, output: Output, name: str, where: Any) -> float:
        """A field's change per length downstream."""
        chosen = self.grid.fluid(output) & where
        values = self.grid.field(output, name)[chosen]
        return float(np.polyfit(self.distances()[chosen], values, 1)[0])

    def monitored_flow(self) -> tuple[str, float]:
        """The monitor's column that shows a periodic flow rate, and the factor that gives it."""
        volume = math.prod(self.grid.size(axis) for axis in range(len(self.grid.cells)))
        return f"mean_u{AXES[self.axis]}", self.direction * volume / self.length

    def periodic_flow_error(self, output: Output, exact: float) -> float:
        column, factor = self.monitored_flow()
        return settled_error(output, "monitor", column, exact / factor)

    def wall_force_error(self, output: Output, wall: str, exact: float) -> float:
        return settled_error(
            output, f"forces/{wall}", f"f{AXES[self.axis]}", self.direction * exact
        )
