"""A circle or a box in a channel. Its drag must be the momentum that the flow around it loses."""

import math

import numpy as np
from validation.solver import Array, Output

from surveying.setting import Setting
from surveying.trial import AXES, Errors, Grid, Sections, Trial, number, settled_error

# Of the largest speed and the obstacle's size. That of the inflow is then below 45, and the wake
# is steady even without the walls' help.
LARGEST_REYNOLDS = 60


def momentum_lost(setting: Setting, grid: Grid, output: Output, axis: int, weight: Array) -> float:
    """The flux of momentum into a control volume whose edge is smooth: `weight` is 1 around the
    body and 0 near the faces. That is a mean over many sharp ones, of which none is special."""
    velocity = grid.field(output, "velocity")
    pressure = grid.field(output, "pressure")
    lost = 0.0
    for other in range(2):
        strain = np.gradient(velocity[..., axis], grid.spacing, axis=other)
        strain += np.gradient(velocity[..., other], grid.spacing, axis=axis)
        flux = setting.density * velocity[..., axis] * velocity[..., other]
        flux += pressure * (other == axis) - setting.dynamic_viscosity * strain
        lost += float(np.sum(flux * np.gradient(weight, grid.spacing, axis=other)))
    return lost * grid.spacing**2


def control_weight(grid: Grid, low: list[float], high: list[float]) -> Array:
    """Falls from 1, three cells outside these bounds, to 0, two cells inside the faces."""
    weight = np.ones(grid.cells)
    for axis, position in enumerate(grid.positions()):
        for face, bound in [(0, low[axis]), (grid.size(axis), high[axis])]:
            inwards = math.copysign(grid.spacing, bound - face)
            share = (position - face - 2 * inwards) / (bound - face - 5 * inwards)
            weight *= np.sin(np.pi / 2 * np.clip(share, 0, 1)) ** 2
    return weight


def obstacle(setting: Setting) -> Trial:
    dice, spacing = setting.dice, setting.spacing
    shape = dice.pick(["circle", "box", "box on cell centres"])
    sides, outlet = dice.pick(["wall", "slip"]), dice.pick(["pressure", "outflow"])
    along, direction = dice.pick([0, 1]), dice.pick([1, -1])
    across = 1 - along
    setting.cells_across = min(setting.cells_across, LARGEST_REYNOLDS / setting.cell_reynolds)
    if shape == "box on cell centres":
        setting.fit_width_to_grid()

    # In cells. Neither gap beside the obstacle is narrower than it.
    size = setting.cells_across
    cells, corner = [0, 0], [0.0, 0.0]
    cells[along] = math.ceil(dice.uniform(7, 8) * size)
    upstream = dice.uniform(1.5, 2.5) * size
    corner[along] = upstream if direction > 0 else cells[along] - upstream - size
    corner[across] = dice.uniform(1, 1.3) * size + 0.5
    cells[across] = math.ceil(corner[across] + dice.uniform(2, 2.3) * size + 0.5)
    if shape == "box on cell centres":
        corner = [math.floor(value) + 0.5 for value in corner]
    grid = Grid(cells, [0, 0], spacing, [])
    low, high = ([(value + extra) * spacing for value in corner] for extra in (0, size))
    body: Sections = {"shape": "box", "min": low, "max": high}
    if shape == "circle":
        radius = setting.width / 2
        body = {"shape": "cylinder", "center": [x + radius for x in low], "radius": radius}

    # The largest speed is about that of a parabola in each gap.
    height = grid.size(across)
    mean_speed = setting.speed * (1 - setting.width / height) / 1.5
    velocity: list[float | str] = [0, 0]
    velocity[along] = direction * mean_speed
    if sides == "wall":
        share = f"{AXES[across]}/{number(height)}"
        velocity[along] = f"{number(6 * direction * mean_speed)}*{share}*(1 - {share})"
    entry, leaving = [f"{AXES[along]}_min", f"{AXES[along]}_max"][::direction]
    boundaries = {
        entry: {"type": "velocity", "velocity": velocity},
        leaving: outlet,
        f"{AXES[across]}_min": sides,
        f"{AXES[across]}_max": sides,
    }
    sections = {
        "initial": {"velocity": velocity},
        "boundaries": boundaries,
        "bodies": {"obstacle": body},
    }

    def measure(output: Output) -> Errors:
        drag = momentum_lost(setting, grid, output, along, control_weight(grid, low, high))
        return {
            "drag": settled_error(output, "forces/obstacle", f"f{AXES[along]}", drag),
            "outflow": settled_error(
                output, f"fluxes/{leaving}", "flow_rate", -mean_speed * height
            ),
        }

    duration = min(100 * setting.width / mean_speed, 15 * setting.diffusion_time)
    drop = mean_speed * (
        40 * setting.dynamic_viscosity / setting.width + setting.density * mean_speed
    )
    choices = {"shape": shape, "sides": sides, "outlet": outlet, "inlet_face": entry}
    return Trial(setting, grid, sections, duration, measure, choices, drop)
