"""Modelled walls give the wall law's stress, and the same bits however they are run."""

import functools

import numpy as np
import pytest
from runner import ROOT, pretended_gpu
from small_cases import MODELS, assert_same_results, in_2d, in_3d, settings, slow

# A rough rolling road, and a hot body that stands on it. Their samples cross the ranks' borders.
TUNNEL = """
domain: {size: [36, 20<, 10>], cells: [36, 20<, 10>], periodic: [<z>]}
fluid: {viscosity: 1e-3, density: 2}
reference: {velocity: 1, length: 6, area: {projected: stone, along: x}}
method: {storage: populations}
initial: {velocity: [1, "0.1 * noise()"<, 0>]}
scalars: {heat: {diffusivity: 2e-3, initial: 300}}
boundaries:
  x_min: {type: velocity, velocity: [1, 0<, 0>], scalars: {heat: {value: 300}}}
  x_max: {type: pressure, sponge: 6}
  y_min:
    type: wall
    velocity: [0.7, 0<, 0>]
    time_factor: "min(t, 1)"
    wall_model: true
    roughness: 0.05
  y_max: slip
bodies:
  stone:
    shape: sphere
    center: [15.3, 3.1<, 1.2>]
    radius: 4.2
    boundary: {wall_model: true, scalars: {heat: {value: 310}}}
run: {steps: 90}
output:
  monitor: {every_steps: 20}
  averages: {}
  surfaces: {stone: {average: true}}
"""

CASES = {"flat": in_2d(TUNNEL), "deep": in_3d(TUNNEL)}
VARIANTS = MODELS | {
    "levels": {"domain__refine": "[{level: 1, around: stone, distance: 1}]"},
    "level-moments": {
        "domain__refine": "[{level: 2, around: stone, distance: 1}]",
        "method__storage": "moments",
    },
}


@pytest.fixture(scope="module")
def alone(solve_once):
    @functools.cache
    def run(case, model, on_gpu):
        return solve_once(
            CASES[case],
            *settings(**VARIANTS[model]),
            output=f"{case}-{model}-{on_gpu}",
            env=pretended_gpu() if on_gpu else {},
        )

    return run


@pytest.mark.parametrize(
    ("case", "model", "ranks", "transport"),
    [
        ("flat", "single", 2, "shared"),
        *(slow("flat", "single", ranks, "mpi") for ranks in (3, 8)),
        slow("flat", "half-moments", 4, "shared"),
        slow("flat", "levels", 3, "mpi"),
        slow("deep", "moments", 5, "shared"),
        slow("deep", "level-moments", 4, "mpi"),
    ],
)
def test_the_ranks_do_not_show(solve, alone, case, model, ranks, transport):
    run = solve(CASES[case], *settings(**VARIANTS[model]), "--halo", transport, ranks=ranks)
    assert_same_results(run, alone(case, model, False))
    assert run.summary["y_plus"] == alone(case, model, False).summary["y_plus"]


@pytest.mark.parametrize(
    ("case", "model", "before", "after"),
    [
        ("flat", "single", 2, 1),
        slow("flat", "levels", 1, 3),
        slow("flat", "half-moments", 4, 1),
        slow("deep", "level-moments", 4, 1),
    ],
)
def test_a_restart_does_not_show(solve, alone, case, model, before, after):
    words = settings(**VARIANTS[model], checkpoint__every_steps=47)
    solve(CASES[case], *words, ranks=before).files("checkpoints/*.h5")[-1].unlink()
    run = solve(CASES[case], *words, "--restart", ranks=after)
    assert run.summary["first_step"] == 47
    assert_same_results(run, alone(case, model, False))


@pytest.mark.parametrize(
    ("case", "model", "on_gpu"),
    [slow("flat", "single", False), slow("flat", "levels", True), slow("deep", "moments", True)],
)
def test_the_layout_does_not_show(solve, alone, case, model, on_gpu):
    packed = settings(**VARIANTS[model], method__layout="packed", checkpoint__packed=True)
    run = solve(CASES[case], *packed, env=pretended_gpu() if on_gpu else {})
    assert run.summary["layout"] == "packed"
    assert_same_results(run, alone(case, model, on_gpu))


@pytest.mark.slow
def test_the_storages_agree(alone):
    ours, theirs = (alone("flat", model, False).fields() for model in ("moments", "single"))
    assert ours["velocity"] == pytest.approx(theirs["velocity"], abs=1e-4)


def test_verify_says_that_it_leaves_the_model_out(solve):
    run = solve(CASES["flat"], "--verify")
    assert "Verification passed" in run.stdout
    assert "has no wall model" in run.stderr


# A plate's two sides bound the stream. The probes lie where the model takes its samples.
PLATE = """
constants: {top: 3.3, nu: 2e-4, road: 0, sand: 0}
domain: {size: [4, 28], cells: [4, 28], periodic: [x, y]}
fluid: {viscosity: nu, density: 2, acceleration: [2e-4, 0]}
method:
  max_velocity: 1.5
  lattice_velocity: 0.1
  turbulence: {model: smagorinsky, constant: 0.5}
initial: {velocity: [1 + road, 0]}
bodies:
  plate:
    shape: box
    min: [-1, 1.2]
    max: [5, top]
    boundary: {type: wall, wall_model: true, velocity: [road, 0], roughness: sand}
run: {steps: 6000}
output:
  forces: {every_steps: 6000}
  probes: {samples: {at: [[2, top + 4.5], [2, 24.7]]}}
  surfaces: {plate: true}
"""


def spalding_stress(speed, height, viscosity):
    """Spalding, J. Appl. Mech. 28 (1961)."""
    plus = np.linspace(0, 50, 5001)
    x = 0.41 * plus
    y_plus = plus + np.exp(-0.41 * 5.2) * (np.exp(x) - 1 - x - x**2 / 2 - x**3 / 6)
    return (speed / np.interp(speed * height / viscosity, plus * y_plus, plus)) ** 2


@pytest.mark.parametrize(("top", "road"), [(3.3, 0), slow(3.7, 0), slow(3.3, -0.6)])
def test_the_force_on_a_plate_is_that_of_spaldings_law(solve, top, road):
    run = solve(PLATE, *settings(constants__top=top, constants__road=road))
    speeds = run.table("probes/samples.csv")["ux"] - road
    expected = 2 * 4 * sum(spalding_stress(speed, 4.5, 2e-4) for speed in speeds)
    forces = run.table("forces/plate.csv")
    assert forces["fx"][-1] == pytest.approx(expected, rel=0.03)
    assert forces["friction_x"][-1] == pytest.approx(expected, rel=0.03)
    half_cell = 0.5 * np.sqrt(expected / 16) / 2e-4
    assert run.summary["y_plus"]["plate"]["median"] == pytest.approx(half_cell, rel=0.06)


@pytest.mark.slow
def test_a_fully_rough_plate_follows_nikuradse(solve):
    run = solve(PLATE, *settings(constants__nu=2e-6, constants__sand=0.04))
    frictions = run.table("probes/samples.csv")["ux"] / (np.log(4.5 / 0.04) / 0.41 + 8.5)
    expected = 2 * 4 * sum(frictions**2)
    assert run.table("forces/plate.csv")["fx"][-1] == pytest.approx(expected, rel=0.03)


@pytest.mark.slow
def test_a_resolved_wall_has_no_slip(solve):
    viscous = settings(constants__nu=0.5, run__steps=300)
    plain = settings(bodies__plate__boundary="wall", method__collision="cumulant")
    expected = solve(PLATE, *viscous, *plain, output="plain").fields()["velocity"]
    assert solve(PLATE, *viscous).fields()["velocity"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
def test_no_sample_is_taken_through_a_thin_part(solve):
    """A blade half a cell thick parts a fast stream from still fluid, in a closed slot."""
    words = settings(
        domain__periodic="[x]",
        fluid__acceleration="[0, 0]",
        initial__velocity='["y > 2.5 ? 1 : 0", 0]',
        bodies__plate__min="[-1, 2.2]",
        constants__top=2.7,
        boundaries__y_min="{wall_model: true}",
        run__steps=500,
    )
    run = solve(PLATE, *words)
    assert np.abs(run.fields()["velocity"][0, :2, :, 0]).max() < 1e-6
    assert "boundaries.y_min has no room for its sample" in run.stderr
    assert "bodies.plate.boundary has no room for its sample" in run.stderr


# The air's ripples come back from the level's border, eight cells before the stagnation point.
HOT_CYLINDER = """
domain:
  size: [1.2, 0.6]
  spacing: 0.02
  refine: [{level: 1, around: drum, distance: 0.08}]
fluid: {viscosity: 1.5e-5}
scalars: {T: {diffusivity: 2.1e-5, initial: 293}}
initial: {velocity: [10, 0]}
boundaries:
  x_min: {type: velocity, velocity: [10, 0], scalars: {T: {value: 293}}}
  x_max: outflow
  y_min: slip
  y_max: slip
bodies:
  drum:
    shape: cylinder
    center: [0.403, 0.291]
    radius: 0.1
    boundary:
      type: wall
      velocity: [-30 * (y - 0.291), 30 * (x - 0.403)]
      wall_model: true
      scalars: {T: {value: 353}}
run: {steps: 4000}
"""


@pytest.mark.slow
def test_a_scalar_does_not_grow_where_the_flow_stagnates(solve):
    run = solve(HOT_CYLINDER, *settings(output__fields__level=1))
    fields = run.fields()
    heat = fields["T"][fields["solid"] == 0]
    assert 293 - 6 < heat.min() < heat.max() < 353  # A steady ripple is left.
    assert "the body is 20 cells long" in run.stderr


@pytest.mark.slow
def test_an_unstable_scalar_is_named_while_the_start_still_rings(solve):
    plain = settings(
        bodies__drum__boundary__wall_model=False,
        method__turbulence="smagorinsky",
        domain__size="[4.8, 0.6]",
        run__steps=2000,
    )
    assert "It is probably unstable there" in solve(HOT_CYLINDER, *plain).stderr


@pytest.mark.slow
def test_a_ducts_corners_add_no_drag_beyond_their_shear(solve):
    walls = {"wall_model": True}
    duct = {"shape": "box", "min": [-2, 0.7, 1], "max": [6, 12.7, 13], "invert": True}
    case = {
        "domain": {"size": [4, 14, 14], "spacing": 1, "periodic": ["x"]},
        "fluid": {"viscosity": 2e-4, "acceleration": [6e-4, 0, 0]},
        "method": {"max_velocity": 1.5, "lattice_velocity": 0.1},
        "initial": {"velocity": [1, 0, 0]},
        "bodies": {"duct": duct | {"boundary": walls}},
        "run": {"steps": 3000},
    }
    forces = solve(case).table("forces/duct.csv")
    assert forces["friction_x"][-1] == pytest.approx(forces["fx"][-1], rel=0.03)


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        slow({"constants__nu": 1e-6}, "above the 5000"),
        slow({"constants__nu": 1e-6, "constants__sand": 1e-7}, "above the 5000"),
        slow({"constants__nu": 2e-2}, "neither resolves the wall"),
        slow({"constants__sand": 2}, "lies among the grains"),
        slow({"method__collision": "recursive"}, "calibrated for the cumulant"),
    ],
)
def test_a_wall_outside_the_models_range_gets_a_warning(solve, change, warning):
    assert warning in solve(PLATE, *settings(**change, run__steps=400)).stderr


@pytest.mark.parametrize(
    ("change", "remedy"),
    [
        ({"bodies__stone__surface": "staircase"}, "give the body surface: interpolated"),
        ({"boundaries__y_min__wall_model": False}, "add wall_model: true"),
        ({"boundaries__y_min__roughness": -1}, "y_min.roughness"),
        ({"boundaries__x_max__wall_model": True}, "x_max.wall_model"),
        ({"output__surfaces__y_min": True}, "only bodies have surface values"),
    ],
)
def test_a_wall_that_cannot_be_modelled_is_refused(solve, change, remedy):
    assert remedy in solve(CASES["flat"], *settings(**change), expect=2).stderr


@pytest.mark.slow
def test_the_shipped_ahmed_body_has_its_frontal_area(solve):
    run = solve(
        ROOT / "configs/aerodynamics/ahmed.yaml", "--dry-run", *settings(constants__cell=0.01)
    )
    area = float(run.stdout.split("Reference area")[1].split(",")[0].strip(" :"))
    assert area == pytest.approx(0.389 * 0.288, rel=1e-3)
