"""A scalar's results depend neither on its zero nor on its unit."""

import numpy as np
import pytest

HEATED_ROD = """
constants: {T0: 0}
domain: {size: [8, 4], cells: [64, 32]}
fluid: {reynolds: 20}
reference: {velocity: 1, length: 1}
initial: {velocity: [1, 0]}
scalars: {T: {diffusivity: 0.07, initial: T0}}
boundaries:
  x_min: {type: velocity, velocity: [1, 0], scalars: {T: {value: T0}}}
  x_max: pressure
  y_min: slip
  y_max: slip
bodies:
  rod: {shape: sphere, center: [2.03, 2.05], radius: 0.5, boundary: {scalars: {T: {value: T0 + 1}}}}
run: {time: 3}
output: {monitor: {every_steps: 10}}
"""

# Between the points of the coarse sample, which lie 16 cells apart.
SPOT = "exp(-((x - 256.5)^2 + (y - 16.5)^2) / 2)"
X, Y = np.meshgrid(np.arange(528) + 0.5, np.arange(33) + 0.5)
SPOT_TOTAL = np.exp(-((X - 256.5) ** 2 + (Y - 16.5) ** 2) / 2).sum()


def strip(scalar, precision="single", **sections):
    return {
        "domain": {"size": [528, 33], "spacing": 1},
        "method": {"relaxation_time": 0.8, "precision": precision},
        "scalars": {"c": {"diffusivity": 0.1} | scalar},
        "run": {"steps": 10},
    } | sections


def totals(run):
    return run.table()["mean_c"] * X.size


def test_a_walls_heat_flux_is_the_same_in_kelvin(solve):
    celsius = solve(HEATED_ROD)
    kelvin = solve(HEATED_ROD, "--set", "constants.T0=293.15", output="kelvin")
    for name in ("fluxes/rod.csv", "fluxes/y_min.csv"):
        assert kelvin.table(name)["T"] == pytest.approx(celsius.table(name)["T"], abs=1e-5)


@pytest.mark.parametrize(
    "amplitude, precision", [(1, "single"), (1e-30, "double"), (1e12, "half"), (1e-12, "half")]
)
def test_a_small_spot_keeps_its_total(solve, amplitude, precision):
    run = solve(strip({"initial": f"{amplitude} * {SPOT}"}, precision))
    assert totals(run) / amplitude == pytest.approx(SPOT_TOTAL, rel=2e-3)


def test_a_small_source_adds_its_total(solve):
    run = solve(strip({"source": f"1e9 * {SPOT}"}, "half"))
    assert np.diff(totals(run)) == pytest.approx(10 * 1e9 * SPOT_TOTAL, rel=2e-3)


@pytest.mark.parametrize("kind", ["value", "flux"])
def test_a_small_spot_on_a_wall_scales_with_its_amplitude(solve, kind):
    def total(amplitude):
        wall = {"scalars": {"c": {kind: f"abs(x - 256) < 2 ? {amplitude} : 0"}}}
        case = strip({}, "half", boundaries={"y_min": wall})
        return totals(solve(case, output=f"{amplitude}"))[-1] / amplitude

    assert [total(1e-12), total(1e12)] == pytest.approx([total(1)] * 2, rel=5e-3)


@pytest.mark.slow
def test_a_spots_run_has_the_same_bits_on_any_ranks_and_after_a_restart(solve):
    case = strip({"initial": f"1e5 * {SPOT}"}, "half")
    whole = solve(case)
    solve(case, "--set", "run.steps=4", output="legs", ranks=3)
    legs = solve(case, "--restart", output="legs", ranks=2)
    assert np.array_equal(legs.fields()["c"], whole.fields()["c"])
