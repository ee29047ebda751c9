"""Ordinary cases that are hard on the default magic parameter, wall rule and leak repayment."""

import numpy as np
import pytest
from small_cases import CAVITY, settings

SPARSE = """
output: {monitor: {every_steps: 500}, forces: {every_steps: 500}, images: false}
checkpoint: false
"""
SPARSE_WITHOUT_BODIES = SPARSE.replace("forces: {every_steps: 500}, ", "")

SPINNING_WALL = """
constants: {Re: 50}
domain: {size: [4.25, 4.25], cells: [68, 68], origin: [-2.125, -2.125]}
fluid: {reynolds: Re}
reference: {velocity: 1, length: 1}
bodies:
  wheel: {shape: sphere, center: [0, 0], radius: 1, boundary: {type: wall, velocity: [-y, x]}}
  hub: {shape: sphere, center: [0, 0], radius: 2, invert: true}
run: {time: 150}
"""

FAST_CHANNEL = """
constants: {Re: 200, nu: 1/Re}
domain: {size: [4, 1], cells: [80, 20]}
fluid: {viscosity: nu}
reference: {velocity: 1, length: 1}
initial: {velocity: [4*y*(1-y), 0], pressure: 8*nu*(4-x)}
boundaries:
  x_min: {type: pressure, pressure: 8*nu*4}
  x_max: pressure
run: {time: 100}
"""

BOX_ON_CELL_CENTRES = """
domain: {size: [1.2, 1], cells: [24, 20]}
fluid: {reynolds: 20}
reference: {velocity: 1, length: 1, area: 0.25}
boundaries: {x_min: {type: velocity, velocity: [1, 0]}, x_max: pressure}
bodies: {b: {shape: box, min: [0.425, 0.375], max: [0.675, 0.625]}}
run: {steps: 10000}
"""

TIGHT_GAP = """
constants: {a: 12, b: 13, w: 0.05/12}
domain: {size: [34, 34], cells: [34, 34], origin: [-17.1, -17.2]}
fluid: {viscosity: 0.01}
method: {relaxation_time: 0.53, collision: bgk}
bodies:
  wheel: {shape: sphere, center: [0, 0], radius: a, boundary: {type: wall, velocity: [-w*y, w*x]}}
  hub: {shape: sphere, center: [0, 0], radius: b, invert: true}
run: {steps: 8000}
"""


@pytest.mark.parametrize(
    ("reynolds", "cells"),
    [
        (50, 68),
        (120, 68),
        pytest.param(20, 68, marks=pytest.mark.slow),
        pytest.param(80, 68, marks=pytest.mark.slow),
        pytest.param(50, 136, marks=pytest.mark.slow),
    ],
)
def test_a_spinning_wall_has_couettes_torque(solve, reynolds, cells):
    run = solve(
        SPINNING_WALL + SPARSE, *settings(constants__Re=reynolds, domain__cells=[cells] * 2)
    )
    exact = -16 * np.pi / 3 / reynolds
    np.testing.assert_allclose(run.table("forces/wheel.csv")["mz"][-20:], exact, rtol=0.01)
    assert run.summary["warnings"] == []


def test_a_creeping_spin_leaves_no_checkerboard(solve):
    slow = settings(constants__Re=1, run__time=1.5, domain__cells=[51, 51])
    run = solve(SPINNING_WALL + SPARSE, *slow)
    assert "the central rule" in run.stdout
    fields = run.fields()
    x, y = np.meshgrid(*[(np.arange(51) - 25) / 12] * 2)
    fluid = fields["solid"][0] == 0
    turning = (4 / (x**2 + y**2)[fluid] - 1) / 3
    exact = np.stack([-y[fluid] * turning, x[fluid] * turning], axis=1)
    assert np.sqrt(np.mean((fields["velocity"][0][fluid][:, :2] - exact) ** 2)) < 0.003


@pytest.mark.parametrize("reynolds", [200, 400])
def test_a_fast_channel_keeps_its_flow_rate(solve, reynolds):
    run = solve(FAST_CHANNEL + SPARSE_WITHOUT_BODIES, *settings(constants__Re=reynolds))
    assert run.table("fluxes/x_min.csv")["flow_rate"][-1] == pytest.approx(2 / 3, rel=0.01)
    assert run.summary["warnings"] == []


def test_a_coarse_cavity_at_re_1000_is_steady(solve):
    coarse = settings(domain="{size: [1, 1], cells: [52, 52]}", fluid__reynolds=1000, run__time=40)
    run = solve(CAVITY + SPARSE_WITHOUT_BODIES, *coarse)
    assert run.summary["warnings"] == []
    # The fastest return flow on the centre line: Botella & Peyret (1998).
    assert run.fields()["velocity"][0, :, 25:27, 0].mean(1).min() == pytest.approx(-0.3886, rel=0.1)


@pytest.mark.parametrize("outlet", ["pressure", "outflow"])
@pytest.mark.parametrize(("viscosity", "speed"), [(1e-3, 0.02), (1e-4, 1e-4)])
def test_noise_dies_at_a_short_time_step(solve, outlet, viscosity, speed):
    """Between walls that pass through the cells' centres."""
    case = f"""
domain: {{size: [24, 15], cells: [24, 15]}}
fluid: {{viscosity: {viscosity}}}
method: {{max_velocity: {speed}, lattice_velocity: {speed}, precision: double}}
initial: {{pressure: 1e-9 * noise()}}
boundaries: {{x_min: {{type: velocity, velocity: [0, 0]}}, x_max: {outlet}}}
bodies: {{duct: {{shape: box, min: [-9, 1.499], max: [99, 13.501], invert: true}}}}
run: {{steps: 12000}}
"""
    assert np.abs(solve(case + SPARSE).fields()["pressure"]).max() < 1e-9


def test_the_magic_parameter_can_be_set(solve):
    run = solve(FAST_CHANNEL + SPARSE_WITHOUT_BODIES, *settings(method__magic="3/16"), expect=3)
    assert "Leave method.magic at auto" in run.stderr
    refused = solve(CAVITY, *settings(method__magic=0.25, method__collision="bgk"), expect=2)
    assert "only trt has this parameter" in refused.stderr


@pytest.mark.parametrize("collision", ["trt", "bgk"])
def test_a_box_on_cell_centres_is_steady(solve, collision):
    run = solve(BOX_ON_CELL_CENTRES + SPARSE, *settings(method__collision=collision))
    drag = run.table("forces/b.csv")["fx"]
    np.testing.assert_allclose(drag[8:], drag[-1], rtol=1e-4)


def test_a_box_on_cell_centres_closes_the_momentum_balance(solve):
    """With slip on the sides, the drag is the momentum that enters less that which leaves."""
    longer = settings(
        domain="{size: [3, 1], cells: [60, 20], origin: [-0.6, 0]}",
        boundaries__y_min="slip",
        boundaries__y_max="slip",
        run__steps=20000,
    )
    run = solve(BOX_ON_CELL_CENTRES + SPARSE, *longer)
    fields = run.fields()
    pressure, speed = fields["pressure"][0], fields["velocity"][0, :, :, 0]
    density = 1 + 3 * 0.05**2 * pressure
    flux = (pressure + density * speed**2).mean(axis=0)
    assert run.table("forces/b.csv")["fx"][-1] == pytest.approx(flux[4] - flux[-5], rel=0.01)


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"method__collision": "trt"},
        {
            "domain__origin": [-16.77, -17.43],
            "bodies__wheel__boundary__time_factor": "1-exp(-t/99)",
        },
    ],
    ids=["bgk", "trt", "ramped"],
)
def test_a_gap_of_one_cell_is_steady_and_warned_of(solve, change):
    run = solve(TIGHT_GAP + SPARSE, *settings(**change))
    exact = -4 * np.pi * 0.01 * 0.05 / 12 * 12**2 * 13**2 / (13**2 - 12**2)
    np.testing.assert_allclose(run.table("forces/wheel.csv")["mz"][4:], exact, rtol=0.06)
    (warning,) = run.summary["warnings"]
    assert "one cell" in warning


def test_an_overstated_speed_leaves_a_packing_its_flow(solve):
    """A square array of rods at a solid fraction of 0.5: Sangani & Acrivos (1982)."""
    case = """
domain: {size: [1, 1], cells: [24, 24], periodic: [x, y]}
fluid: {viscosity: 1, acceleration: [1, 0]}
method: {max_velocity: 240, precision: double}
bodies: {rod: {shape: sphere, center: [0.47, 0.52], radius: sqrt(0.5 / pi)}}
run: {steps: 12000}
"""
    assert solve(case + SPARSE).table()["mean_ux"][-1] == pytest.approx(1 / 532.55, rel=0.03)


def test_a_permeability_does_not_depend_on_the_relaxation_time(solve):
    case = """
domain: {size: [24, 24], cells: [24, 24], periodic: [x, y]}
fluid: {viscosity: 1, acceleration: [1e-6, 0]}
method: {precision: double}
bodies: {rod: {shape: sphere, center: [11.3, 12.6], radius: 9.2}}
run: {steps: 100000, steady: 1e-6}
"""
    means = [
        solve(case + SPARSE, *settings(method__relaxation_time=tau)).table()["mean_ux"][-1]
        for tau in (0.6, 1, 3)
    ]
    np.testing.assert_allclose(means, means[1], rtol=1e-4)


@pytest.mark.parametrize("fraction", [0.1, 0.95])
def test_a_linear_wall_rule_slips_by_its_known_amount(solve, fraction):
    """Ginzburg & d'Humieres (2003). This is why such walls cannot keep within 4 / N^2."""
    width = 11 + 2 * fraction
    case = f"""
domain: {{size: [4, 16], cells: [4, 16], origin: [0, -8], periodic: [x]}}
fluid: {{viscosity: 1/6, acceleration: [1e-6, 0]}}
method: {{precision: double, relaxation_time: 1}}
bodies: {{duct: {{shape: box, min: [-9, {-width / 2}], max: [9, {width / 2}], invert: true}}}}
run: {{steps: 3000}}
"""
    speed = solve(case + SPARSE).fields()["velocity"][0, 2:-2, 0, 0]
    peak = 6e-6 * width**2 / 8
    exact = peak * (1 - (2 * np.arange(-5.5, 6) / width) ** 2)
    np.testing.assert_allclose((speed - exact) / peak * width**2, 1 - 4 * fraction**2, rtol=1e-4)


@pytest.mark.parametrize("side", ["pressure", "velocity"])
def test_an_offset_wall_puts_no_source_into_an_openings_corner(solve, side):
    """Creeping Couette flow is linear, so the wall rule is exact for it up to the openings."""
    opening = "pressure" if side == "pressure" else "{type: velocity, velocity: [(y - 1.3)/8.7, 0]}"
    case = f"""
domain: {{size: [12, 10], cells: [12, 10]}}
fluid: {{viscosity: 20}}
method: {{precision: double, lattice_velocity: 0.005}}
initial: {{velocity: [(y - 1.3)/8.7, 0]}}
boundaries: {{x_min: {opening}, x_max: pressure, y_max: {{type: wall, velocity: [1, 0]}}}}
bodies: {{floor: {{shape: box, min: [-2, -2], max: [14, 1.3]}}}}
run: {{steps: 4000}}
"""
    velocity = solve(case + SPARSE).fields()["velocity"][0, 1:]
    exact = (np.arange(1, 10) + 0.5 - 1.3) / 8.7
    assert np.abs(velocity[..., 0] - exact[:, None]).max() < 3e-4
    assert np.abs(velocity[..., 1]).max() < 3e-4
