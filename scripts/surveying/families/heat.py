"""Heated walls beside a flow, on temperature scales with and without an offset."""

import math

import numpy as np
from validation.solver import Output

from surveying.duct import Duct
from surveying.families.couette import Annulus
from surveying.families.poiseuille import body_force, inflow
from surveying.setting import Setting
from surveying.trial import Errors, Sections, Trial, settled_error

LARGEST_CELL_PECLET = 20


class Heat:
    def __init__(self, setting: Setting, prandtl: float | None = None):
        dice = setting.dice
        self.base = dice.pick([0, 20, 293.15, 293.15])
        self.rise = dice.pick([1, 1, -1]) * dice.log_uniform(1, 50)
        highest = min(7, LARGEST_CELL_PECLET / setting.cell_reynolds)
        self.prandtl = prandtl or dice.log_uniform(0.7, highest)
        self.diffusivity = setting.viscosity / self.prandtl
        self.settling_time = setting.diffusion_time * max(1, self.prandtl)
        self.scalars = {"T": {"diffusivity": self.diffusivity, "initial": self.base}}
        self.choices = {"base": self.base, "rise": self.rise, "prandtl": self.prandtl}


def held_at(value: float) -> Sections:
    return {"scalars": {"T": {"value": value}}}


def heated_by(flux: float) -> Sections:
    return {"scalars": {"T": {"flux": flux}}}


def heated_channel(setting: Setting) -> Trial:
    """Heat crosses a periodic channel as if the fluid stood still."""
    duct, heat = Duct(setting, "channel"), Heat(setting)
    flux = heat.diffusivity * heat.rise / setting.width
    condition = setting.dice.pick(["value", "flux"])
    heater = held_at(heat.base + heat.rise) if condition == "value" else heated_by(flux)
    sections = duct.walls(heater, held_at(heat.base)) | body_force(duct)
    sections["scalars"] = heat.scalars

    def measure(output: Output) -> Errors:
        heated, cooled = (f"fluxes/{wall}" for wall in duct.wall_names)
        exact = heat.base + heat.rise * (1 - duct.offsets()[0]) / 2
        difference = (duct.grid.field(output, "T") - exact)[duct.grid.fluid(output)]
        return {
            "heat in": settled_error(output, heated, "T", flux * duct.length),
            "heat out": settled_error(output, cooled, "T", -flux * duct.length),
            "temperature": float(np.abs(difference).max() / abs(heat.rise)),
        }

    # Beside a wall with a set flux, the slowest mode is twice as long.
    duration = heat.settling_time * (1 if condition == "value" else 4)
    choices = duct.choices() | heat.choices | {"condition": condition}
    return Trial(setting, duct.grid, sections, duration, measure, choices)


def heated_cylinder(setting: Setting) -> Trial:
    """Circular Couette flow runs along the isotherms, so the heat is that of conduction."""
    gap, heat = Annulus(setting), Heat(setting)
    bodies = gap.bodies()
    bodies["inner"]["boundary"] |= held_at(heat.base + heat.rise)
    bodies["outer"]["boundary"] |= held_at(heat.base)
    ratio = gap.radii["outer"] / gap.radii["inner"]
    exact = 2 * math.pi * heat.diffusivity * heat.rise / math.log(ratio)

    def measure(output: Output) -> Errors:
        return {
            "heat in": settled_error(output, "fluxes/inner", "T", exact),
            "heat out": settled_error(output, "fluxes/outer", "T", -exact),
        }

    sections = {"bodies": bodies, "scalars": heat.scalars}
    choices = gap.choices | heat.choices
    return Trial(setting, gap.grid, sections, heat.settling_time, measure, choices)


def graetz(setting: Setting) -> Trial:
    """A stream between walls with one uniform flux. Where it is developed, its Nusselt number on
    twice the width is 140/17, and its warming is the walls' heat over the flow rate."""
    dice = setting.dice
    duct = Duct(setting, "channel", 5.5)
    # In this range, neither the inlet nor the outlet is felt 3.5 to 4 widths from the inlet.
    peclet = dice.uniform(10, 20)
    heat = Heat(setting, peclet * setting.viscosity / (duct.mean_speed * setting.width))
    flux = heat.diffusivity * heat.rise / setting.width
    outlet = dice.pick(["pressure", "outflow"])
    sections = duct.walls(heated_by(flux), heated_by(flux))
    sections["boundaries"] |= {
        duct.inlet: inflow(duct, "velocity") | held_at(heat.base),
        duct.outlet: outlet,
    }
    sections |= {"scalars": heat.scalars, "initial": duct.exact_start()}

    def measure(output: Output) -> Errors:
        developed = np.abs(duct.distances() / setting.width - 3.75) < 0.25
        chosen = developed & duct.grid.fluid(output)
        temperature = duct.grid.field(output, "T")[chosen] - heat.base
        speed = duct.grid.field(output, "velocity")[..., duct.axis][chosen]
        profile = np.polyfit(duct.offsets()[0][chosen], temperature, 4)
        excess = np.polyval(profile, [-1, 1]).mean() - np.average(temperature, weights=speed)
        return {
            "Nusselt number": float(2 * heat.rise / excess / (140 / 17) - 1),
            "warming": duct.slope(output, "T", developed) * duct.flow_rate / (2 * flux) - 1,
        }

    duration = max(duct.settling_time(from_rest=False), 5 * duct.length / duct.mean_speed)
    choices = duct.choices() | heat.choices | {"outlet": outlet}
    drop = duct.gradient * duct.length
    return Trial(setting, duct.grid, sections, duration, measure, choices, drop)
