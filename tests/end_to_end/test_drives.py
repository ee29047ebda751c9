"""Drives that vary, the time step that they get, and what a restart inherits."""

import re

import h5py
import numpy as np
import pytest
import yaml
from small_cases import CAVITY, assert_same_results, settings

PULSE = """
domain: {size: [0.2, 0.02], spacing: 0.001}
fluid: {viscosity: 3.3e-6, density: 1060}
boundaries:
  x_min:
    type: velocity
    velocity: [0.06*4*y*(0.02-y)/0.02^2, 0]
    time_factor: "0.5*(1-cos(2*pi*t))"
  x_max: pressure
run: {time: 2}
output: {monitor: {every_time: 0.02}, images: false}
"""
USUAL_STEP = 0.05 * 0.001 / 0.06

SHAKEN = """
domain: {size: [8, 32], cells: [8, 32], periodic: [x, y]}
fluid: {viscosity: 0.1, acceleration: [1e-4*sin(2*pi*y/32), 2e-5], time_factor: cos(t/100)}
method: {relaxation_time: 0.8, precision: double}
run: {steps: 333}
"""


def imbalance(run):
    entering, leaving = (run.table(f"fluxes/x_{end}.csv")["flow_rate"] for end in ("min", "max"))
    return np.abs(entering + leaving).max() / entering.max()


def planned(solve, case, **change):
    run = solve(case, "--dry-run", *settings(**change))
    return float(re.search(r"dt = (\S+)", run.stdout)[1]), run.stderr


def test_a_pulse_does_not_ring_by_default(solve):
    run = solve(PULSE)
    assert imbalance(run) < 0.01
    assert run.summary["warnings"] == [] and "does not ring" in run.stdout
    assert planned(solve, run.folder / "case.yaml") == (
        pytest.approx(run.summary["time_step"], 1e-5),
        "",
    )


def test_a_step_that_the_user_fixes_stays_and_the_warning_gives_one_that_works(solve):
    chosen, _ = planned(solve, PULSE)
    for change, share in [({"method__lattice_velocity": 0.03}, 0.6), ({"run__steps": 9000}, 1)]:
        step, warning = planned(solve, PULSE, **change)
        assert step == pytest.approx(share * USUAL_STEP, 1e-5)
        advised = re.search(r"rings.*set method.lattice_velocity: (\S+)", warning)[1]
        assert planned(solve, PULSE, method__lattice_velocity=advised) == (chosen, "")


@pytest.mark.parametrize("factor", ["min(t, 1)", "1 - exp(-t^2)", "t > 0.5"])
def test_a_start_up_keeps_the_usual_step(solve, factor):
    step, warnings = planned(solve, PULSE, boundaries__x_min__time_factor=factor)
    assert (step, warnings) == (pytest.approx(USUAL_STEP, 1e-5), "")


SQUEEZED = """
constants: {P0: 0}
domain: {size: [4, 1], cells: [32, 8]}
fluid: {viscosity: 0.1}
reference: {velocity: 1, length: 1}
boundaries:
  x_min: {type: pressure, pressure: 1, time_factor: P0 + 8 * sin(4*t)}
  x_max: {type: pressure, pressure: P0}
run: {time: 40}
"""


def test_an_absolute_pressure_gets_the_step_of_the_gauge_one(solve):
    assert planned(solve, SQUEEZED, constants__P0=1e5) == planned(solve, SQUEEZED)


def test_a_flow_is_not_steady_before_an_absolute_pressure_is(solve):
    late = "P0 + 3.2 * min(1, max(0, t - 20))"
    change = settings(constants__P0=1e7, boundaries__x_min__time_factor=late, run__steady=1e-4)
    rate = solve(SQUEEZED, *change).table("fluxes/x_min.csv")["flow_rate"][-1]
    assert rate == pytest.approx(2 / 3, rel=0.02)


def test_a_later_jump_is_warned_of(solve):
    _, warning = planned(solve, PULSE, boundaries__x_min__time_factor="t < 1.5")
    assert "jumps at t = 1.5" in warning


def test_a_factors_peak_counts_as_speed(solve):
    step, _ = planned(solve, CAVITY, run__time=9, boundaries__y_max__time_factor="min(t, 5)")
    assert step == pytest.approx(0.05 * 0.05 / 5)


def test_a_flow_is_not_steady_before_its_drive_is(solve):
    run = solve(
        CAVITY, *settings(boundaries__y_max__time_factor="t > 3", run="{time: 30, steady: 1e-5}")
    )
    assert run.summary["status"] == "steady" and run.summary["time"] > 3
    assert run.table()["max_speed"][-1] > 0.5


@pytest.mark.parametrize("collision", ["trt", "cumulant"])
def test_a_body_force_varies_in_space_and_time(solve, collision):
    method = settings(method__collision=collision, fluid__acceleration="[1e-4*sin(2*pi*y/32), 0]")
    velocity = solve(SHAKEN, *method).fields()["velocity"][0, :, 0]
    decay, frequency, t = 0.1 * (2 * np.pi / 32) ** 2, 0.01, 333
    swing = decay * (np.cos(frequency * t) - np.exp(-decay * t)) + frequency * np.sin(frequency * t)
    exact = (
        1e-4 * swing / (decay**2 + frequency**2) * np.sin(2 * np.pi * (np.arange(32) + 0.5) / 32)
    )
    assert np.abs(velocity[:, 0] - exact).max() < 0.01 * np.abs(exact).max()


@pytest.mark.slow
def test_a_timed_force_is_verified_and_keeps_its_bits(solve):
    moments = settings(method__collision="regularized", method__storage="moments")
    assert "passed" in solve(SHAKEN, *moments, "--verify").stdout
    whole = solve(SHAKEN, *moments, output="whole")
    # Uniform along y, the flow there gains exactly the force's impulse.
    assert whole.table()["mean_uy"][-1] == pytest.approx(2e-3 * np.sin(3.33), rel=1e-4)
    solve(SHAKEN, *moments, *settings(run__steps=200, output__fields="false"), ranks=2)
    assert_same_results(solve(SHAKEN, *moments, "--restart"), whole)


@pytest.mark.parametrize("kind", ["--restart", "--restart-from"])
def test_a_restart_inherits_what_the_case_leaves_open(solve, kind):
    first = settings(method__relaxation_time=0.6, method__magic=0.25, reference__pressure=7)
    begun = solve(CAVITY, *first)
    step, (file,) = begun.summary["time_step"], begun.files("checkpoints/*.h5")
    restart = [kind] if kind == "--restart" else [kind, file]
    if kind == "--restart-from":
        assert "Pressure level   7" in solve(CAVITY, *restart, "--dry-run").stdout
    run = solve(CAVITY, *restart, *settings(run__steps=400))
    assert run.summary["time_step"] == step
    with h5py.File(run.files("checkpoints/*.h5")[-1]) as saved:
        assert saved.attrs["pressure_level"] == 7
        assert saved.attrs["magic"] == (0.25 if kind == "--restart" else 3 / 16)
    recorded = yaml.safe_load((run.folder / "case.yaml").read_text())["method"]
    assert recorded["lattice_velocity"] == pytest.approx(step / 0.05)


@pytest.mark.parametrize("key", ["method.magic", "reference.pressure", "method.lattice_velocity"])
def test_a_restart_refuses_another_value_for_those(solve, key):
    solve(CAVITY)
    assert key in solve(CAVITY, "--restart", "--set", f"{key}=0.02", expect=2).stderr
