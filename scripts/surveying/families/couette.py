"""Flow between a moving wall and a resting one, from rest. In 2D it is stable at any speed."""

import math

import numpy as np
from validation.solver import Array, Output, relative_l2

from surveying.duct import Duct
from surveying.setting import Setting
from surveying.trial import Errors, Grid, Sections, Trial, number, settled_error


def plane_couette(setting: Setting) -> Trial:
    duct = Duct(setting, "slab" if setting.dice.chance(0.25) else "channel")
    moving = setting.dice.pick([0, 1])
    conditions: list[Sections] = [{}, {}]
    conditions[moving] = {"velocity": duct.downstream(setting.speed)}

    def measure(output: Output) -> Errors:
        exact = setting.speed * (1 + (2 * moving - 1) * duct.offsets()[0]) / 2
        # The monitor sums whole cells, and the sliver beside the moving wall carries much.
        carried = exact[np.abs(duct.offsets()[0]) < 1].sum() * setting.spacing**exact.ndim
        errors = {
            "flow rate": duct.periodic_flow_error(output, float(carried) / duct.length),
            "velocity": duct.velocity_error(output, exact),
        }
        if duct.has_bodies:
            stress = setting.dynamic_viscosity * setting.speed / setting.width
            drag = stress * duct.length * duct.depth
            mover, rester = duct.wall_names[moving], duct.wall_names[1 - moving]
            errors["force on the moving wall"] = duct.wall_force_error(output, mover, -drag)
            errors["force on the resting wall"] = duct.wall_force_error(output, rester, drag)
        return errors

    duration = duct.settling_time(from_rest=True)
    choices = duct.choices() | {"moving": duct.wall_names[moving]}
    return Trial(setting, duct.grid, duct.walls(*conditions), duration, measure, choices)


class Annulus:
    """The gap, N cells wide, between two circles of which one turns."""

    def __init__(self, setting: Setting):
        dice, spacing = setting.dice, setting.spacing
        self.setting = setting
        inner = dice.uniform(0.6, 1.5) * setting.width
        self.radii = {"inner": inner, "outer": inner + setting.width}
        self.turning = dice.pick(["inner", "outer"])
        self.rate = dice.pick([1, -1]) * setting.speed / self.radii[self.turning]
        half = math.ceil(self.radii["outer"] / spacing + 1.5)
        self.grid = Grid([2 * half] * 2, [-half * spacing] * 2, spacing, [])
        centred = dice.chance(0.2)
        self.centre = [0 if centred else dice.uniform(-0.5, 0.5) * spacing for _ in range(2)]
        self.choices = {"turning": self.turning, "radius_ratio": inner / self.radii["outer"]}

        # The speed is a r + b / r.
        inner_rate, outer_rate = (self.rate * (name == self.turning) for name in self.radii)
        inner_square, outer_square = (radius**2 for radius in self.radii.values())
        self.b = (inner_rate - outer_rate) / (1 / inner_square - 1 / outer_square)
        self.a = inner_rate - self.b / inner_square

    def bodies(self) -> Sections:
        bodies: Sections = {
            name: {
                "shape": "cylinder",
                "center": self.centre,
                "radius": radius,
                "invert": name == "outer",
                "boundary": {"type": "wall"},
            }
            for name, radius in self.radii.items()
        }
        x, y = map(number, self.centre)
        velocity = [f"{number(-self.rate)}*(y - {y})", f"{number(self.rate)}*(x - {x})"]
        bodies[self.turning]["boundary"]["velocity"] = velocity
        return bodies

    def errors(self, output: Output) -> Errors:
        fluid = self.grid.fluid(output)
        x, y = (p[fluid] - c for p, c in zip(self.grid.positions(), self.centre, strict=True))
        rate = self.a + self.b / (x**2 + y**2)
        exact: Array = np.stack([-rate * y, rate * x, 0 * x], axis=-1)
        torque = 4 * math.pi * self.setting.dynamic_viscosity * self.b
        return {
            "inner torque": settled_error(output, "forces/inner", "mz", -torque),
            "outer torque": settled_error(output, "forces/outer", "mz", torque),
            "velocity": relative_l2(self.grid.field(output, "velocity")[fluid], exact),
        }


def circular_couette(setting: Setting) -> Trial:
    gap = Annulus(setting)
    turn = 2 * math.pi / abs(gap.rate)
    duration = max(setting.diffusion_time, min(5 * turn, 4 * setting.diffusion_time))
    return Trial(setting, gap.grid, {"bodies": gap.bodies()}, duration, gap.errors, gap.choices)
