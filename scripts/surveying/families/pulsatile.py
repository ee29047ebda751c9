"""Flows in channels and pipes whose drive swings, from rest."""

import math
from dataclasses import dataclass

import numpy as np
from validation.solver import Array, Output

from surveying.duct import Duct
from surveying.families.poiseuille import body_force, inflow
from surveying.setting import Setting
from surveying.trial import Errors, Trial, number

MODES = 100


def bessel(order: int, x: Array) -> Array:
    """Bessel's integral, on which the midpoint rule converges exponentially."""
    angles = (np.arange(4 * MODES) + 0.5) * np.pi / (4 * MODES)
    return np.asarray(np.cos(order * angles - np.outer(x, np.sin(angles))).mean(axis=1))


@dataclass
class Modes:
    """A uniform acceleration as a sum of the cross-section's viscous modes."""

    rates: Array  # of decay
    in_mean: Array  # each mode's share in the mean velocity
    at_centre: Array

    @staticmethod
    def of(is_pipe: bool, diffusion_time: float) -> "Modes":
        if not is_pipe:
            roots = (np.arange(MODES) + 0.5) * np.pi
            return Modes(4 * roots**2 / diffusion_time, 2 / roots**2, 2 * np.sin(roots) / roots)
        roots = (np.arange(MODES) + 0.75) * np.pi
        for _ in range(4):
            roots += bessel(0, roots) / bessel(1, roots)
        return Modes(4 * roots**2 / diffusion_time, 4 / roots**2, 2 / (roots * bessel(1, roots)))

    def response(self, times: Array, steady: float, frequency: float) -> Array:
        """Each mode's velocity under the acceleration steady + sin(frequency t), from rest.
        Once the start has died away, their sum is Womersley's flow."""
        t, rates = times[:, np.newaxis], self.rates
        fading = np.exp(-rates * t)
        swing = rates * np.sin(frequency * t) - frequency * (np.cos(frequency * t) - fading)
        return np.asarray(steady * (1 - fading) / rates + swing / (rates**2 + frequency**2))


class Pulse:
    """At least three periods and two lives of the slowest mode. The last period is judged."""

    def __init__(self, duct: Duct):
        setting = duct.setting
        # Fast flows at a low Womersley number take too many steps a period. At the highest, the
        # Stokes layer is two cells thick.
        lowest = max(1.5, 0.8 * math.sqrt(setting.cell_reynolds))
        self.womersley = setting.dice.log_uniform(lowest, min(8, setting.cells_across / 3))
        self.frequency = 4 * self.womersley**2 / setting.diffusion_time
        self.period = 2 * math.pi / self.frequency
        self.modes = Modes.of(duct.is_pipe, setting.diffusion_time)
        self.duration = self.period * max(3, math.ceil(2 / self.modes.rates[0] / self.period))
        # Sound must cross a duct with openings many times a period.
        crossing = 0 if duct.axis in duct.grid.periodic else duct.grid.cells[duct.axis]
        self.longest_step = self.period / max(500, 100 * crossing)

    def error(self, times: Array, values: Array, exact: Array) -> float:
        """The largest difference, over the largest value."""
        last = times >= self.duration - self.period
        return float(np.abs(values - exact)[last].max() / np.abs(exact[last]).max())


def womersley(setting: Setting) -> Trial:
    dice = setting.dice
    shape = "pipe" if dice.chance(0.3) else "channel"
    drive = dice.pick(["acceleration", "pressure"])
    widths = dice.uniform(1, 1.5) if shape == "pipe" else dice.uniform(2, 4)
    duct = Duct(setting, shape, widths if drive == "pressure" else None)
    pulse = Pulse(duct)
    steady = dice.pick([0, dice.uniform(0.1, 1)])
    factor = f"{number(steady)} + sin(2*pi*t/{number(pulse.period)})"
    unit = pulse.modes.response(np.linspace(0, pulse.duration, 1000), steady, pulse.frequency)
    acceleration = setting.speed / float(np.abs(unit @ pulse.modes.at_centre).max())

    sections = duct.walls() | body_force(duct)
    drop = 0.0
    if drive == "pressure":
        drop = setting.density * acceleration * duct.length
        sections["fluid"] = {}
        sections["boundaries"] = {
            duct.inlet: {"type": "pressure", "pressure": drop, "time_factor": factor},
            duct.outlet: "pressure",
        }
        gauges = {
            "inflow": (f"fluxes/{duct.inlet}", "flow_rate", 1.0),
            "outflow": (f"fluxes/{duct.outlet}", "flow_rate", -1.0),
        }
    else:
        sections["fluid"] = {"acceleration": duct.downstream(acceleration), "time_factor": factor}
        gauges = {"flow rate": ("monitor", *duct.monitored_flow())}

    def measure(output: Output) -> Errors:
        errors = {}
        for quantity, (table, column, scale) in gauges.items():
            rows = output.table(table)
            response = pulse.modes.response(rows["time"], steady, pulse.frequency)
            exact = acceleration * duct.area * response @ pulse.modes.in_mean
            errors[quantity] = pulse.error(rows["time"], scale * rows[column], exact)
        return errors

    choices = duct.choices() | {"drive": drive, "womersley": pulse.womersley, "steady": steady}
    trial = Trial(
        setting, duct.grid, sections, pulse.duration, measure, choices, drop, pulse.longest_step
    )
    trial.allowances = duct.slip_allowances(*gauges, womersley=pulse.womersley)
    return trial


def pulsed_inlet(setting: Setting) -> Trial:
    """The walls are rigid, so what enters must leave at the same instant."""
    dice = setting.dice
    inlet = dice.pick(["velocity", "developed flow_rate", "uniform flow_rate"])
    outlet = "outflow" if dice.chance(0.25) else "pressure"
    duct = Duct(setting, "channel", dice.uniform(2, 6))
    pulse = Pulse(duct)
    factor = f"0.5*(1 - cos(2*pi*t/{number(pulse.period)}))"
    sections = duct.walls()
    sections["boundaries"] = {
        duct.inlet: inflow(duct, inlet) | {"time_factor": factor},
        duct.outlet: outlet,
    }

    def measure(output: Output) -> Errors:
        entering, leaving = (output.table(f"fluxes/{face}") for face in (duct.inlet, duct.outlet))
        times = entering["time"]
        exact = duct.flow_rate * (1 - np.cos(pulse.frequency * times)) / 2
        return {
            "inflow": pulse.error(times, entering["flow_rate"], exact),
            "outflow": pulse.error(times, -leaving["flow_rate"], exact),
        }

    inertia = setting.density * duct.mean_speed * pulse.frequency / 2
    drop = (duct.gradient + inertia) * duct.length
    choices = duct.choices() | {"inlet": inlet, "outlet": outlet, "womersley": pulse.womersley}
    return Trial(
        setting, duct.grid, sections, pulse.duration, measure, choices, drop, pulse.longest_step
    )
