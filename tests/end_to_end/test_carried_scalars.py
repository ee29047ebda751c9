"""What a flow does to a scalar at walls: exact answers, and a warning where there is none."""

import re

import numpy as np
import pytest
from small_cases import in_fluid, settings, slow

ROTOR = """
domain: {size: [2.2, 2.2], cells: [44, 44], origin: [-1.113, -1.087]}
fluid: {viscosity: 0.1}
scalars: {T: {diffusivity: 0.02}}
bodies:
  rotor:
    {shape: cylinder, center: [0, 0], radius: 0.5, boundary: {type: wall, velocity: [2*y, -2*x]}}
  shell: {shape: cylinder, center: [0, 0], radius: 1, invert: true}
run: {time: 40}
output: {images: false}
"""

HEATED_ROTOR = settings(
    bodies__rotor__boundary__scalars="{T: {flux: 0.02}}",
    bodies__shell__boundary="{scalars: {T: {value: 300}}}",
    scalars__T__initial=300,
)

CHANNEL = """
domain: {size: [2, 1], cells: [32, 16]}
fluid: {viscosity: 0.1}
scalars: {T: {diffusivity: 0.02}}
boundaries:
  x_min: {type: velocity, flow_rate: 0.5, profile: developed, scalars: {T: {value: 300}}}
  x_max: outflow
bodies: {rod: {shape: sphere, center: [0.83, 0.48], radius: 0.2}}
run: {time: 60}
output: {images: false}
"""

CAVITY = """
domain: {size: [1, 1], cells: [16, 16]}
fluid: {viscosity: 0.05}
scalars: {T: {diffusivity: 0.05}}
boundaries:
  y_max: {type: wall, velocity: [1, 0], scalars: {T: {value: 301}}}
  y_min: {scalars: {T: {value: 300}}}
run: {time: 40}
output: {images: false}
"""

SLOT = """
domain: {size: [0.01, 0.00125], cells: [32, 4], periodic: [y]}
fluid: {viscosity: 1.5e-5}
method: {max_velocity: 0.02}
scalars: {T: {diffusivity: 2e-5, buoyancy: {gravity: [0, -9.81], expansion: 1/300, reference: 300}}}
boundaries: {x_min: {scalars: {T: {value: 305}}}, x_max: {scalars: {T: {value: 295}}}}
run: {time: 15}
"""


@pytest.mark.parametrize("factor", [1, -0.5])
def test_a_flux_from_a_spinning_rotor_gives_the_logarithmic_profile(solve, factor):
    timed = settings(bodies__rotor__boundary__time_factor=f"{factor} * min(t, 1)")
    run = solve(ROTOR, *HEATED_ROTOR, *timed)
    centres = (np.arange(44) + 0.5) * 0.05
    radius = np.hypot(*np.meshgrid(centres - 1.113, centres - 1.087))
    exact = 300 - 0.5 * np.log(radius[run.fields()["solid"][0] == 0])
    assert in_fluid(run, "T") == pytest.approx(exact, abs=0.03)
    assert run.table("fluxes/rotor.csv")["T"][-1] == pytest.approx(0.02 * np.pi, rel=2e-3)
    assert run.table("fluxes/shell.csv")["T"][-1] == pytest.approx(-0.02 * np.pi, rel=5e-3)
    assert run.summary["warnings"] == []


def test_an_insulated_rotor_mixes_a_scalar_and_keeps_its_total(solve):
    run = solve(ROTOR, *settings(scalars__T__initial="'x > 0 ? 1 : 0'"))
    means = run.table()["mean_T"]
    assert means[-1] == pytest.approx(means[0], rel=1e-4)
    assert means == pytest.approx(means[0], rel=5e-3)
    assert np.ptp(in_fluid(run, "T")) < 0.08


@pytest.mark.parametrize("method", ["{storage: populations}", "{storage: moments}"])
def test_the_host_agrees_on_a_rotor_that_speeds_up(solve, method):
    case = settings(
        method=method,
        method__collision="recursive",
        method__precision="double",
        scalars__T__initial="300 + x",
        scalars__dye="{diffusivity: 0.05, initial: y}",
        bodies__rotor__boundary__time_factor="0.5 + t",
    )
    solve(ROTOR, *HEATED_ROTOR, *case, "--verify")


def test_a_rotors_scalar_has_the_same_bits_on_any_ranks_and_after_a_restart(solve):
    whole = solve(ROTOR, *HEATED_ROTOR, *settings(scalars__T__initial=0, run="{steps: 300}"))
    legs = [*HEATED_ROTOR, *settings(scalars__T__initial=0)]
    solve(ROTOR, *legs, *settings(run="{steps: 150}"), output="legs", ranks=2)
    run = solve(ROTOR, *legs, *settings(run="{steps: 300}"), "--restart", output="legs")
    assert np.array_equal(run.fields()["T"], whole.fields()["T"])


@pytest.mark.parametrize("initial", [0, 1000])
def test_a_channel_settles_at_its_inlets_value(solve, initial):
    run = solve(CHANNEL, *settings(scalars__T__initial=initial))
    assert in_fluid(run, "T") == pytest.approx(300, abs=1e-3)
    assert run.summary["warnings"] == []


def test_a_cavity_settles_between_its_walls_values(solve):
    values = solve(CAVITY).fields()["T"]
    assert values.min() > 300 and values.max() < 301.15


def test_a_scalar_beyond_its_bounds(solve):
    start = settings(scalars__T__initial=300)
    (finding,) = solve(CAVITY, *start).summary["warnings"]
    assert "outside the 300 to 301" in finding and ", 15)" in finding
    assert solve(CAVITY, *start, ranks=2).summary["warnings"] == [finding]
    cells = 16 * int(re.search(r"cells (\d+) times smaller", finding)[1])
    finer = settings(domain__cells=[cells, cells], run__time=10)
    assert solve(CAVITY, *start, *finer).summary["warnings"] == []


STREAM = settings(
    domain__cells=[64, 32], fluid__viscosity=0.01, scalars__T__initial=300, run__time=20
)


@pytest.mark.parametrize(("flux", "verb"), [(1e-3, "raise"), slow(-1e-3, "lower")])
def test_a_flux_of_one_sign_leaves_the_other_bound(solve, flux, verb):
    def findings(diffusivity, ranks=1):
        rod = settings(
            bodies__rod__boundary=f"{{scalars: {{T: {{flux: {flux}}}}}}}",
            scalars__T__diffusivity=diffusivity,
        )
        warnings = solve(CHANNEL, *STREAM, *rod, ranks=ranks).summary["warnings"]
        return [text for text in warnings if "T is" in text]

    (finding,) = findings(4e-4)
    assert f"only {verb} it from 300." in finding
    assert (float(re.search(r"T is ([\d.]+)", finding)[1]) - 300) * flux < 0
    assert findings(4e-4, ranks=2) == [finding]
    assert findings(0.01) == []


@pytest.mark.slow
@pytest.mark.parametrize(("sink", "warns"), [(0, True), (1, False)])
def test_a_source_of_one_sign_leaves_the_other_bound(solve, sink, warns):
    spot = f"(abs(x - 1) < 0.03) * (abs(y - 0.5) < 0.03) - {sink} * (x > 1.9)"
    case = settings(bodies="{}", scalars__T__source=spot, scalars__T__diffusivity=2e-4)
    assert ("only raise it from 300." in solve(CHANNEL, *STREAM, *case).stderr) == warns


def test_a_scalar_that_diverges_in_a_sound_flow_is_named(solve):
    case = settings(scalars__dye="{diffusivity: 1e-6, initial: y}", fluid__viscosity=0.01)
    run = solve(CHANNEL, *case, ranks=2, expect=3)
    assert "the scalar dye has grown" in run.stderr


@pytest.mark.slow
def test_a_scalar_that_drifts_is_traced_to_its_inlet(solve):
    case = settings(scalars__dye="{diffusivity: 0.05, initial: x}", scalars__T__initial=300)
    (finding,) = solve(CHANNEL, *case).summary["warnings"]
    assert "dye is" in finding and "a value at" in finding and "boundaries.x_min" in finding
    given = settings(boundaries__x_min__scalars__dye="{value: 0}")
    assert solve(CHANNEL, *case, *given).summary["warnings"] == []


def test_a_scalar_that_follows_the_density(solve):
    """A pressure squeezes the dye at the dead end of a tube."""
    case = """
domain: {size: [6, 1], cells: [48, 8]}
fluid: {viscosity: 0.1}
method: {relaxation_time: 0.8}
scalars: {dye: {diffusivity: 0.002, initial: "x > 4 ? 1 : 0"}}
boundaries: {x_min: {type: pressure, pressure: 2, time_factor: "min(t / 10, 1)"}}
run: {time: 50}
"""

    def findings(*args):
        return [text for text in solve(case, *args).summary["warnings"] if "dye is" in text]

    (finding,) = findings()
    advice = re.search(r"density: set (method\.\w+): ([\d.e-]+\d)", finding)
    assert findings("--set", "=".join(advice.groups())) == []


def test_a_rotor_stays_stable_with_hardly_any_diffusion(solve):
    case = settings(scalars__T="{diffusivity: 5e-4, initial: x}", run__time=60)
    assert np.abs(in_fluid(solve(ROTOR, *case), "T")).max() < 1


def test_a_state_from_another_run_widens_the_bounds(solve):
    hot = solve(CHANNEL, *settings(scalars__T__initial=400, run="{steps: 10}"), output="hot")
    (file,) = hot.files("checkpoints/*.h5")
    slow = settings(scalars__T__initial=301, boundaries__x_min__flow_rate=0.01, run="{steps: 2000}")
    run = solve(CHANNEL, *slow, "--restart-from", file)
    assert in_fluid(run, "T").max() > 310 and run.summary["warnings"] == []


@pytest.mark.parametrize("periodic", ["[y]", "[]"])
def test_a_start_far_from_the_buoyancys_reference(solve, periodic):
    case = ["--dry-run", *settings(domain__periodic=periodic)]
    warning = solve(SLOT, *case).stderr
    assert "scalars.T.initial" in warning and "reference is 300" in warning
    assert solve(SLOT, *case, *settings(scalars__T__initial=300)).stderr == ""
