"""Boundaries that draw fluid out at a set velocity."""

import numpy as np
import pytest
from small_cases import assert_same_results, settings

DRAWN = """
domain: {size: [3, 1], cells: [48, 16]}
fluid: {viscosity: 0.01}
boundaries:
  x_min: pressure
  x_max: {type: velocity, flow_rate: -0.5, profile: developed}
run: {time: 100}
output: {monitor: {every_steps: 200}, images: false}
"""


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"fluid__viscosity": 0.1},
        {"fluid__viscosity": 0.003, "method__collision": "cumulant"},
        {"boundaries__x_min": "{type: velocity, flow_rate: 0.5, profile: developed}"},
    ],
    ids=["re50", "creeping", "cumulant", "closed"],
)
def test_a_drawn_channel_has_poiseuilles_flow(solve, change):
    run = solve(DRAWN, *settings(**change))
    y = (np.arange(16)[:, None] + 0.5) / 16
    assert np.abs(run.fields()["velocity"][0, :, :, 0] - 3 * y * (1 - y)).max() < 0.01
    np.testing.assert_allclose(run.table("fluxes/x_max.csv")["flow_rate"][-10:], -0.5, rtol=5e-4)
    assert run.summary["warnings"] == []


def test_a_flow_that_turns_round_follows_its_drive(solve):
    run = solve(DRAWN, *settings(boundaries__x_max__time_factor="sin(0.3*t)", run__time=40))
    rows = run.table("fluxes/x_max.csv")
    np.testing.assert_allclose(rows["flow_rate"], -0.5 * np.sin(0.3 * rows["time"]), atol=0.005)
    assert run.summary["warnings"] == []


@pytest.mark.parametrize("top", [1.55, 1.8, 2.3])
def test_a_porous_wall_off_the_grid_draws_its_velocity(solve, top):
    case = f"""
domain: {{size: [4, 16], cells: [4, 16], periodic: [x]}}
fluid: {{viscosity: 0.5}}
boundaries: {{y_max: pressure}}
bodies:
  plate:
    {{shape: box, min: [-2, -2], max: [6, {top}], boundary: {{type: velocity, velocity: [0, -1]}}}}
run: {{steps: 12000}}
"""
    assert solve(case).table("fluxes/plate.csv")["flow_rate"][-1] == pytest.approx(-4, rel=1e-3)


@pytest.mark.slow
def test_suction_is_verified_and_keeps_its_bits(solve):
    case = DRAWN.replace("time: 100", "steps: 600").replace("-0.5", "-0.5, time_factor: tanh(t)")
    assert "passed" in solve(case, "--verify").stdout
    whole = solve(case, output="whole")
    solve(case, *settings(run__steps=200, output__fields="false"), ranks=2)
    assert_same_results(solve(case, "--restart"), whole)
