"""Scalars in and around bodies that move."""

import numpy as np
import pytest
from small_cases import in_fluid, settings, slow

STIRRED = """
domain: {size: [48, 48], spacing: 1}
fluid: {viscosity: 0.02}
method: {relaxation_time: 0.56}
bodies:
  disc: {shape: sphere, center: [24.2, 23.9], radius: 13}
scalars: {dye: {diffusivity: 0.02, initial: x / 48}}
run: {steps: 20000}
output: {images: false}
"""

SPINS = settings(bodies__disc__motion='{angular_velocity: "0.005 * min(t / 500, 1)"}')
ORBITS = settings(bodies__disc__motion="{displacement: [3 * cos(t / 300) - 3, 3 * sin(t / 300)]}")


@pytest.mark.parametrize(
    ("motion", "diffusivity", "steps", "spread"),
    [
        (SPINS, 0.02, 8000, 0.3),
        slow(SPINS, 0.02, 80000, 0.02),
        slow(ORBITS, 0.02, 80000, 0.02),
        slow(SPINS, 4e-4, 80000, 0.3),
        slow(SPINS + settings(method__precision="half"), 0.02, 80000, 0.02),
    ],
)
def test_a_dye_round_a_thick_insulated_body_tends_to_its_mean(
    solve, motion, diffusivity, steps, spread
):
    run = solve(
        STIRRED, *motion, *settings(scalars__dye__diffusivity=diffusivity, run__steps=steps)
    )
    assert in_fluid(run, "dye") == pytest.approx(0.5, abs=spread)
    assert np.ptp(run.table()["mean_dye"]) < (2e-3 if "method.precision=half" in motion else 1e-5)


@pytest.mark.slow
def test_a_source_within_a_body_is_not_in_its_flux(solve):
    held = "{scalars: {dye: {value: 0}}}"
    ring = settings(
        bodies__disc__boundary=held,
        bodies__cup="{shape: sphere, center: [24.2, 23.9], radius: 23, invert: true}",
        bodies__cup__boundary=held,
        scalars__dye="{diffusivity: 0.05, source: 1e-3}",
        run__steps=4000,
    )
    run = solve(STIRRED, *SPINS, *ring)
    # The rotor takes what is made inside the radius at which the ring's profile peaks.
    peak_squared = (23**2 - 13**2) / (2 * np.log(23 / 13))
    taken = 1e-3 * np.pi * (peak_squared - 13**2)
    assert run.table("fluxes/disc.csv")["dye"][-1] == pytest.approx(-taken, rel=0.01)


@pytest.mark.slow
def test_the_audit_leaves_out_the_fluid_within_a_body(solve):
    """No source reaches it, so it ripples about its initial value, which is the bound."""
    towed = settings(
        domain__periodic="[x]",
        initial__velocity=[0.05, 0],
        bodies__disc__motion="{displacement: [t / 20, 0]}",
        scalars__dye="{diffusivity: 0.02, source: 1e-4}",
        run__steps=2400,
        output__probes__row=f"{{at: {[[x + 0.5, 24.5] for x in range(48)]}}}",
    )
    run = solve(STIRRED, *towed)
    assert run.table("probes/row.csv")["dye"][-48:].min() < -0.1 * in_fluid(run, "dye").max()
    assert in_fluid(run, "dye").min() > 0
    assert not [text for text in run.summary["warnings"] if "dye is" in text]


@pytest.mark.parametrize(("diffusivity", "warns"), [(0.004, True), (0.01, False)])
def test_a_layer_thinner_than_the_surface_is_warned_of(solve, diffusivity, warns):
    hot = settings(
        bodies__disc__boundary="{scalars: {dye: {value: 1}}}", scalars__dye__diffusivity=diffusivity
    )
    assert ("Its flux may be" in solve(STIRRED, *SPINS, *hot, "--dry-run").stderr) == warns
