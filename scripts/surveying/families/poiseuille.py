"""Steady flow in channels and pipes, between openings or under a body force."""

import math

import numpy as np
from validation.solver import Output, relative_l2

from surveying.duct import Duct
from surveying.setting import Setting
from surveying.trial import AXES, Errors, Grid, Sections, Trial, number, settled_error

INLETS = ["velocity", "developed flow_rate", "uniform flow_rate", "pressure", "absolute pressure"]
# Above this Reynolds number, a uniform inflow needs too long a duct to develop.
DEVELOPING_REYNOLDS = 40


def inflow(duct: Duct, inlet: str) -> Sections:
    """An inlet that sets the duct's flow rate."""
    if inlet == "velocity":
        return {"type": "velocity", "velocity": duct.velocity_formula()}
    profile = {"profile": "developed"} if inlet == "developed flow_rate" else {}
    return {"type": "velocity", "flow_rate": duct.flow_rate, **profile}


def between_openings(setting: Setting, shape: str) -> Trial:
    dice = setting.dice
    inlet = dice.pick(INLETS)
    outlet = "pressure" if inlet == "absolute pressure" else dice.pick(["pressure", "outflow"])
    from_rest = dice.chance(0.5) or inlet == "uniform flow_rate"
    reynolds = setting.cell_reynolds * setting.cells_across * (1 / 2 if shape == "pipe" else 2 / 3)
    develops = inlet != "uniform flow_rate" or reynolds < DEVELOPING_REYNOLDS
    # In widths. What is left of a uniform inflow there is below 0.1%.
    entrance = 1 + 0.11 * reynolds if inlet == "uniform flow_rate" and develops else 0.5
    duct = Duct(setting, shape, entrance + dice.uniform(1.5, 2.5 if shape == "pipe" else 5))
    drop = duct.gradient * duct.length
    level = float(f"{drop * dice.log_uniform(1e2, 1e6):.4g}") if inlet == "absolute pressure" else 0

    sections = duct.walls()
    sections["boundaries"][duct.outlet] = {"type": outlet} | ({"pressure": level} if level else {})
    by_pressure = inlet.endswith("pressure")
    if by_pressure:
        sections["boundaries"][duct.inlet] = {"type": "pressure", "pressure": level + drop}
        sections["reference"] = {"velocity": setting.speed, "length": setting.width}
    else:
        sections["boundaries"][duct.inlet] = inflow(duct, inlet)
    if not from_rest:
        sections["initial"] = duct.exact_start(level)
    elif level:
        sections["initial"] = {"pressure": level}
    names_level = bool(level) and dice.chance(0.3)
    if names_level:
        sections["reference"]["pressure"] = level

    def measure(output: Output) -> Errors:
        errors = {
            "inflow": settled_error(output, f"fluxes/{duct.inlet}", "flow_rate", duct.flow_rate),
            "outflow": settled_error(output, f"fluxes/{duct.outlet}", "flow_rate", -duct.flow_rate),
        }
        widths = duct.distances() / setting.width
        developed = (widths > entrance) & (widths < duct.length / setting.width - 0.5)
        if develops:
            errors["velocity"] = duct.velocity_error(output, duct.parabola(), developed)
        if develops and not by_pressure:
            slope = duct.slope(output, "pressure", developed)
            errors["pressure gradient"] = -slope / duct.gradient - 1
        return errors

    choices = duct.choices() | {"inlet": inlet, "outlet": outlet, "from_rest": from_rest}
    if level:
        choices |= {"level": level, "reference_pressure": names_level}
    slipping = ["inflow", "outflow", "velocity"] if by_pressure else ["pressure gradient"]
    duration, allowances = duct.settling_time(from_rest), duct.slip_allowances(*slipping)
    return Trial(
        setting, duct.grid, sections, duration, measure, choices, drop, allowances=allowances
    )


def open_channel(setting: Setting) -> Trial:
    return between_openings(setting, "channel")


def open_pipe(setting: Setting) -> Trial:
    return between_openings(setting, "pipe")


def body_force(duct: Duct) -> Sections:
    """The sections that drive Poiseuille's flow in a periodic duct."""
    setting = duct.setting
    return {
        "fluid": {"acceleration": duct.downstream(duct.gradient / setting.density)},
        "reference": {"velocity": setting.speed, "length": setting.width},
    }


def under_force(setting: Setting, shape: str) -> Trial:
    from_rest = setting.dice.chance(0.7)
    duct = Duct(setting, shape)
    sections = duct.walls() | body_force(duct)
    if not from_rest:
        sections["initial"] = {"velocity": duct.velocity_formula()}

    def measure(output: Output) -> Errors:
        errors = {
            "flow rate": duct.periodic_flow_error(output, duct.flow_rate),
            "velocity": duct.velocity_error(output, duct.parabola()),
        }
        if duct.has_bodies:
            share = duct.gradient * duct.area * duct.length / len(duct.wall_names)
            each = [duct.wall_force_error(output, wall, share) for wall in duct.wall_names]
            errors["wall force"] = float(np.mean(each))
        return errors

    choices = duct.choices() | {"from_rest": from_rest}
    allowances = duct.slip_allowances("flow rate", "velocity")
    # Momentum exchange balances the force on whole cells, which is first order in the true volume.
    allowances["wall force"] = 1 / setting.cells_across
    duration = duct.settling_time(from_rest)
    return Trial(setting, duct.grid, sections, duration, measure, choices, allowances=allowances)


def forced_channel(setting: Setting) -> Trial:
    return under_force(setting, "slab" if setting.dice.chance(0.25) else "channel")


def forced_pipe(setting: Setting) -> Trial:
    return under_force(setting, "pipe")


def kolmogorov(setting: Setting) -> Trial:
    """A sine of force in a periodic box; N is half its wavelength. In a box that is shorter than
    the wavelength, the flow is stable at any Reynolds number (Meshalkin and Sinai, 1961)."""
    dice = setting.dice
    setting.fit_width_to_grid()
    along = dice.pick([0, 1])
    across = 1 - along
    cells = [round(2 * setting.cells_across)] * 2
    cells[along] = round(dice.uniform(0.4, 1.5) * setting.cells_across)
    grid = Grid(cells, [0, 0], setting.spacing, [0, 1])
    wavenumber, phase = math.pi / setting.width, dice.uniform(0, 2 * math.pi)
    amplitude = number(setting.viscosity * wavenumber**2 * setting.speed)
    force: list[float | str] = [0, 0]
    force[along] = f"{amplitude}*sin({number(wavenumber)}*{AXES[across]} + {number(phase)})"
    sections = {
        "fluid": {"acceleration": force},
        "reference": {"velocity": setting.speed, "length": setting.width},
    }

    def measure(output: Output) -> Errors:
        velocity = grid.field(output, "velocity")
        exact = np.zeros_like(velocity)
        exact[..., along] = setting.speed * np.sin(wavenumber * grid.positions()[across] + phase)
        return {"velocity": relative_l2(velocity, exact)}

    return Trial(setting, grid, sections, setting.diffusion_time, measure, {"along": AXES[along]})
