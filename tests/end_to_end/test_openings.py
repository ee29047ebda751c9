"""Outflows, flow rates and pressure levels."""

import re

import numpy as np
import pytest
from small_cases import assert_same_results, settings

SPARSE = "output: {monitor: {every_steps: 500}, images: false}\n"

ECHO = """
constants: {U: 0, w: 15}
domain: {size: [400, 4], cells: [400, 4], periodic: [y]}
fluid: {viscosity: 0.01}
method: {relaxation_time: 0.53}
initial:
  pressure: 1e-4*exp(-((x-200)/w)^2)
  velocity: [U + sqrt(3)*1e-4*exp(-((x-200)/w)^2), 0]
boundaries:
  x_min: {type: velocity, velocity: [U, 0]}
  x_max: outflow
run: {steps: 600}
"""

BLOCK_IN_A_CHANNEL = """
domain: {size: [12, 2], cells: [120, 20]}
fluid: {reynolds: 20}
reference: {velocity: 1, length: 1, area: 1}
boundaries:
  x_min: {type: velocity, velocity: [1.5*y*(2-y), 0]}
  x_max: outflow
bodies: {block: {shape: box, min: [3, 0], max: [4, 0.6]}}
run: {steps: 30000, steady: 1e-5}
output: {monitor: {every_steps: 500}, forces: {every_steps: 500}, images: false}
"""

PIPE = """
domain: {size: [0.02, 0.012, 0.012], cells: [30, 18, 18], origin: [0, -0.006, -0.006]}
fluid: {viscosity: 1e-5, density: 1000}
boundaries:
  x_min: {type: velocity, velocity: [0.01, 0, 0]}
  x_max: pressure
bodies: {pipe: {shape: cylinder, center: [0, 0, 0], radius: 0.005, axis: x, invert: true}}
run: {steps: 2}
"""

ABSOLUTE = """
constants: {P0: 10666}
domain: {size: [0.004, 0.001], cells: [64, 16]}
fluid: {viscosity: 1e-6, density: 1000}
method: {max_velocity: 0.01}
initial: {pressure: P0}
boundaries:
  x_min: {type: pressure, pressure: P0 + 0.32}
  x_max: {type: pressure, pressure: P0}
run: {time: 1}
"""


def rate(run, name):
    return run.table(f"fluxes/{name}.csv")["flow_rate"][-1]


@pytest.mark.parametrize("speed", [0, 0.1])
def test_an_outflow_lets_sound_out(solve, speed):
    run = solve(ECHO + SPARSE, *settings(constants__U=speed))
    assert np.abs(run.fields()["pressure"]).max() < 0.05 * 1e-4


def test_an_outflow_holds_its_mean_pressure(solve):
    free = solve(BLOCK_IN_A_CHANNEL, output="free")
    held = solve(BLOCK_IN_A_CHANNEL, *settings(boundaries__x_max="pressure"))
    assert free.summary["status"] == "steady" and free.summary["warnings"] == []
    lifts = [run.table("forces/block.csv")["cy"][-1] for run in (free, held)]
    assert lifts[0] == pytest.approx(lifts[1], rel=0.005)


@pytest.mark.parametrize("outlet", ["pressure", "outflow"])
@pytest.mark.parametrize("level", [10666, -3e7])
def test_any_pressure_level_drives_poiseuilles_flow(solve, outlet, level):
    change = settings(constants__P0=level, boundaries__x_max__type=outlet, initial="null")
    run = solve(ABSOLUTE + SPARSE, *change)
    assert rate(run, "x_min") == pytest.approx(2e-5 / 3, rel=0.005)
    exact = 0.32 * (1 - (np.arange(64) + 0.5) / 64)
    np.testing.assert_allclose(run.fields()["pressure"][0, 8] - level, exact, atol=0.002)
    assert run.summary["warnings"] == []


def test_a_timed_pressure_keeps_its_digits_at_a_high_level(solve):
    timed = "{type: pressure, pressure: 1, time_factor: 'P0 + 0.32 * min(20 * t, 1)'}"
    run = solve(ABSOLUTE + SPARSE, *settings(constants__P0=1e8, boundaries__x_min=timed))
    assert rate(run, "x_max") == pytest.approx(-2e-5 / 3, rel=0.005)


@pytest.mark.parametrize(("reference", "pressure"), [("{}", 101325), ("{pressure: 101300}", 25)])
def test_forces_are_against_the_reference_only_where_it_is_given(solve, reference, pressure):
    case = f"""
domain: {{size: [1.2, 1], cells: [12, 10]}}
fluid: {{viscosity: 1, density: 1000}}
reference: {reference}
method: {{max_velocity: 1, precision: double}}
initial: {{pressure: 101325}}
bodies: {{block: {{shape: box, min: [-1, -1], max: [2, 0.3], torque_center: [0, 0]}}}}
boundaries: {{x_min: slip, x_max: slip}}
run: {{steps: 10}}
"""
    forces = solve(case).table("forces/block.csv")
    assert forces["fy"][-1] == pytest.approx(-1.2 * pressure, rel=1e-9)
    assert forces["mz"][-1] == pytest.approx(-0.72 * pressure, rel=0.01)


def test_the_overview_states_what_a_velocity_delivers(solve):
    run = solve(PIPE)
    assert rate(run, "x_min") < 0.97 * 7.854e-7
    for overview in (run.stdout, solve(PIPE, "--dry-run").stdout):
        (stated,) = re.findall(r"x_min delivers a flow rate of (\S+)", overview)
        assert float(stated) == pytest.approx(rate(run, "x_min"), rel=1e-5)


@pytest.mark.parametrize("profile", ["uniform", "developed"])
def test_a_flow_rate_is_exact_on_the_grid(solve, profile):
    inlet = f"{{type: velocity, flow_rate: 7.854e-7, profile: {profile}}}"
    run = solve(PIPE, *settings(boundaries__x_min=inlet), ranks=2)
    assert rate(run, "x_min") == pytest.approx(7.854e-7, rel=1e-6)


def test_a_developed_profile_is_that_of_the_cross_section(solve):
    """A square duct, cut in half by a plane of symmetry. The series is Boussinesq's."""
    case = """
domain: {size: [0.25, 2, 1], cells: [3, 24, 12], origin: [0, -1, 0]}
fluid: {viscosity: 1}
boundaries:
  x_max: {type: velocity, flow_rate: 2, profile: developed}
  x_min: pressure
  z_min: slip
run: {steps: 0}
output: {probes: {across: {from: [0.25, -0.9, 0.3], to: [0.25, 0.9, 0.3], points: 7}}}
"""
    probe = solve(case).table("probes/across.csv")
    k = (np.arange(50)[:, None] + 0.5) * np.pi
    shape = np.sum(
        np.sin(k) / k**3 * (1 - np.cosh(0.3 * k) / np.cosh(k)) * np.cos(k * probe["y"]), 0
    )
    mean = np.sum((1 - np.tanh(k) / k) / k**4)
    np.testing.assert_allclose(-probe["ux"], shape / mean, atol=0.015)


@pytest.mark.slow
def test_bodies_and_patches_take_flow_rates_on_any_ranks_and_across_a_restart(solve):
    case = """
domain: {size: [30, 21], cells: [30, 21]}
fluid: {viscosity: 0.7}
boundaries:
  y_max: [{name: jet, where: abs(x - 12) < 4, type: velocity, flow_rate: 3, profile: developed}]
  x_max: {type: outflow, pressure: 5000}
bodies:
  cap:
    {shape: box, min: [-1, -1], max: [2.3, 22],
     boundary: {type: velocity, flow_rate: 5, profile: developed}}
  drain: {shape: sphere, center: [16.2, 8.1], radius: 3, boundary: {type: velocity, flow_rate: -2}}
run: {steps: 16000}
"""
    whole = solve(case + SPARSE, output="whole")
    rates = [rate(whole, name) for name in ("jet", "cap", "drain", "x_max")]
    np.testing.assert_allclose(rates[:2], [3, 5], rtol=1e-6)
    assert rates[2] == pytest.approx(-2, rel=1e-4)
    assert rates[3] == pytest.approx(-6, rel=1e-3)
    solve(case + SPARSE, *settings(run__steps=500, output__fields="false"), ranks=3)
    assert_same_results(solve(case + SPARSE, "--restart"), whole)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"boundaries__x_min__profile": "developed"}, "this inlet has a velocity"),
        ({"boundaries__x_max": "{type: outflow, pressure: 1, time_factor: t}"}, "steady mean"),
        (
            {
                "boundaries__x_min": "[{where: y > 0.0055, type: velocity, flow_rate: 1e-7}]",
            },
            "x_min.0.flow_rate: no fluid touches this inlet",
        ),
        (
            {"bodies__pipe__boundary": "{type: velocity, flow_rate: 1e-7, profile: developed}"},
            "one plane of the grid",
        ),
    ],
)
def test_an_opening_that_cannot_work_is_refused(solve, change, words):
    assert words in solve(PIPE, *settings(**change), expect=2).stderr


@pytest.mark.parametrize(
    ("lattice", "collision", "viscosity"),
    [("D2Q9", "bgk", 1e-3), ("D2Q9", "trt", 5e-4), ("D3Q19", "bgk", 3e-3), ("D3Q27", "bgk", 7e-3)],
)
def test_an_outflow_feeds_no_short_waves_at_a_low_viscosity(solve, lattice, collision, viscosity):
    across = [6] * (int(lattice[1]) - 1)
    along = [0.002] + [0] * len(across)
    case = f"""
domain: {{size: {[32, *across]}, cells: {[32, *across]}, periodic: {list("yz"[: len(across)])}}}
fluid: {{viscosity: {viscosity}}}
method: {{lattice: {lattice}, collision: {collision}, lattice_velocity: 0.002}}
initial: {{velocity: {along}, pressure: 1e-6 * noise()}}
boundaries: {{x_min: {{type: velocity, velocity: {along}}}, x_max: outflow}}
run: {{steps: 3000}}
"""
    magic = settings(method__magic=16 * (3 * viscosity) ** 2) if collision == "trt" else []
    run = solve(case + SPARSE, *magic)
    assert np.abs(run.fields()["pressure"]).max() < 1e-6


def test_separate_mouths_on_one_outflow_are_warned_of(solve):
    split = settings(bodies__block="{shape: box, min: [9, 0.5], max: [13, 1]}", run="{steps: 0}")
    (warning,) = solve(BLOCK_IN_A_CHANNEL, *split, ranks=2).summary["warnings"]
    assert "2 separate mouths" in warning and "its own patch" in warning
    patches = settings(boundaries__x_max="[{where: y < 0.7, type: outflow}, outflow]")
    assert solve(BLOCK_IN_A_CHANNEL, *split, *patches).summary["warnings"] == []


TANK = """
domain: {size: [2, 0.25], cells: [32, 4], periodic: [y]}
fluid: {viscosity: 0.02, density: 1000}
method: {max_velocity: 2, lattice_velocity: 0.02}
run: {time: 12}
"""


@pytest.mark.parametrize(
    ("source", "sink", "method"),
    [("x_min", "x_max", "trt"), ("x_max", "x_min", "regularized")],
)
def test_fluid_from_still_surroundings_gets_bernoullis_speed(solve, source, sink, method):
    """Without friction, L du/dt = (U^2 - u^2) / 2, and U^2 is twice the head."""
    ends = (
        f"{{{source}: {{type: pressure, pressure: 2000, total: true}}, "
        f"{sink}: {{type: pressure, total: true}}}}"
    )
    storage = "populations" if method == "trt" else "moments"
    values = settings(boundaries=ends, method__collision=method, method__storage=storage)
    table = solve(TANK + SPARSE, *values).table()
    exact = 2 * np.tanh(table["time"] / 2) * (1 if source == "x_min" else -1)
    assert table["mean_ux"] == pytest.approx(exact, abs=0.02)
    assert table["mean_ux"][-1] == pytest.approx(exact[-1], rel=2e-3)
