"""Scalars in bodies, and walls with a transfer coefficient."""

import numpy as np
import pytest
from runner import datasets
from small_cases import assert_same_results, settings, slow


def layer(low, high, **solid):
    return {"shape": "box", "min": [low, -1], "max": [high, 1], "scalars": {"T": solid}}


def wall(bodies, **boundaries):
    return {
        "domain": {"size": [1, 0.1], "spacing": 0.05, "periodic": ["y"]},
        "scalars": {"T": {"diffusivity": 1, "initial": 300}},
        "method": {"precision": "double"},
        "boundaries": {face: {"scalars": {"T": given}} for face, given in boundaries.items()},
        "bodies": bodies,
        "run": {"time": 25},
        "output": {"images": False, "monitor": {"every_time": 25}},
    }


def test_layers_off_the_grid_add_their_resistances(solve):
    bodies = {
        "brick": layer(-1, 0.31, diffusivity=0.25, capacity=2),
        "steel": layer(0.2, 0.64, diffusivity=3, capacity=4),
    }
    case = wall(bodies, x_min={"value": 310}, x_max={"transfer": 2, "ambient": 290})
    case["output"]["probes"] = {"in": {"at": [[0.1, 0.05], [0.64, 0.05], [0.66, 0.05]]}}
    run = solve(case)
    flux = 20 / (0.31 / 0.5 + 0.33 / 12 + 0.36 + 1 / 2)
    for name, sign in (("x_min", 1), ("steel", 1), ("x_max", -1)):
        assert run.table(f"fluxes/{name}.csv")["T"][-1] == pytest.approx(sign * 0.1 * flux)
    on_steel = 290 + 0.86 * flux
    exact = [310 - 0.2 * flux, on_steel, on_steel - 0.02 * flux]
    assert run.table("probes/in.csv")["T"] == pytest.approx(exact, abs=1e-4)


def test_a_source_in_a_solid_leaves_through_the_fluid(solve):
    run = solve(
        wall({"chip": layer(0, 0.4, diffusivity=2, capacity=3, source=5)}, x_max={"value": 300})
    )
    assert run.table("fluxes/x_max.csv")["T"][-1] == pytest.approx(-0.4 * 0.1 * 3 * 5)
    assert run.table()["fluid_mean_T"][-1] == pytest.approx(300 + 6 * 0.3)
    fields = run.fields()
    assert (fields["solid"][0, 0] == (np.arange(20) < 8)).all()
    assert fields["T"][0, 0, 0] == pytest.approx(303.6 + 5 * 0.4**2 / 4, abs=2e-3)


def test_a_wall_of_solids_alone_runs(solve):
    bodies = {"a": layer(-1, 0.5, diffusivity=1, capacity=2), "b": layer(0.5, 2, diffusivity=0.5)}
    run = solve(wall(bodies, x_min={"value": 305}, x_max={"value": 300}))
    assert run.table("fluxes/x_min.csv")["T"][-1] == pytest.approx(0.1 * 5 / 1.25)


def test_a_round_wall_with_a_transfer_coefficient(solve):
    disc = {"shape": "sphere", "center": [0.01, 0.03]}
    cooled = {"scalars": {"T": {"transfer": 0.7, "ambient": 2}}}
    run = solve(
        {
            "domain": {"origin": [-2.25, -2.25], "size": [4.5, 4.5], "spacing": 1 / 12},
            "scalars": {"T": {"diffusivity": 1}},
            "bodies": {
                "core": disc | {"radius": 1, "boundary": cooled},
                "shell": disc
                | {"radius": 2, "invert": True, "boundary": {"scalars": {"T": {"value": 0}}}},
            },
            "run": {"time": 4},
            "output": {"surfaces": {"core": True}},
        }
    )
    flux = 2 / (1 / 0.7 + np.log(2))
    assert run.table("fluxes/core.csv")["T"][-1] == pytest.approx(2 * np.pi * flux, rel=0.01)
    assert datasets(run.files("surfaces/core_*.h5")[-1])["T_flux"] == pytest.approx(flux, rel=0.02)


def heated_post(refine, **method):
    solid = {"T": {"diffusivity": 0.4, "capacity": 5, "source": "2 + y", "initial": 1}}
    inlet = {
        "type": "velocity",
        "velocity": [1, 0],
        "scalars": {"T": {"value": 0}, "c": {"value": 1}},
    }
    return {
        "domain": {"size": [4, 2], "spacing": 1 / 12, "refine": refine},
        "fluid": {"viscosity": 0.05, "acceleration": [0.1, 0]},
        "method": method,
        "initial": {"velocity": [1, 0]},
        "scalars": {
            "c": {"diffusivity": 0.05, "source": 0.1},
            "T": {"diffusivity": 0.05, "buoyancy": {"gravity": [0, -1], "expansion": 0.1}},
        },
        "boundaries": {"x_min": inlet, "x_max": "pressure"},
        "bodies": {
            "post": {"shape": "sphere", "center": [2.02, 0.97], "radius": 0.3, "scalars": solid}
        },
        "run": {"steps": 300},
        "output": {
            "averages": {"start_time": 0},
            "images": {"quantity": "T"},
            "surfaces": {"post": True},
        },
    }


CORNER = [{"level": 1, "shape": "box", "min": [2.1, 1], "max": [2.8, 1.4]}]
MOMENTS = {"collision": "cumulant", "storage": "moments"}


def test_only_its_own_scalar_lives_in_a_body(solve):
    fields = solve(heated_post([], layout="packed")).fields()
    inside = fields["solid"] == 1
    assert inside.sum() == pytest.approx(np.pi * 3.6**2, abs=4)
    assert (fields["T"][inside] > 1).all()
    assert not any(fields[name][inside].any() for name in ("c", "velocity", "pressure"))


@pytest.mark.slow
def test_the_fluid_takes_all_the_heat_on_a_refined_grid(solve):
    case = heated_post(CORNER)
    case["bodies"]["post"]["scalars"]["T"] |= {"capacity": 1, "source": 3}
    run = solve(case, *settings(run__time=20, output__fields__level=1, output__averages="null"))
    fields = run.fields()
    heat = 3 * (fields["solid"] == 1).sum() / 24**2
    assert run.table("fluxes/post.csv")["T"][-1] == pytest.approx(heat, rel=1e-3)
    assert fields["T"][fields["solid"] == 1].min() > 0.5 * fields["T"].max()


@pytest.mark.parametrize(
    ("refine", "method"), [([], {"layout": "packed"}), slow([], MOMENTS), slow(CORNER, {})]
)
def test_ranks_and_a_restart_give_the_same_bits(solve, refine, method):
    case = heated_post(refine, **method)
    whole = solve(case, output="whole")
    first = solve(case, *settings(checkpoint__every_steps=157), ranks=3 if refine else 2)
    first.files("checkpoints/*.h5")[-1].unlink()
    assert_same_results(solve(case, "--restart"), whole)


@pytest.mark.parametrize(("refine", "method"), [([], MOMENTS), slow([], {}), slow(CORNER, {})])
def test_verify_covers_conduction(solve, refine, method):
    case = heated_post(refine, precision="double", **method)
    assert "Verification passed" in solve(case, "--verify", "--quiet").stdout


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        ({"bodies__post__scalars__T__capacity": 2000}, 0, "double precision"),
        ({"bodies__post__scalars__T__capacity": 2000, "run__steady": 1e-5}, 0, "diffusivity: 800"),
        ({"bodies__post__scalars__T__diffusivity": 40}, 0, "rings"),
        ({"bodies__post__scalars__T": "{value: 1}"}, 2, "boundary.scalars"),
        ({"bodies__post__boundary": "{scalars: {T: {flux: 1}}}"}, 2, "keep one"),
        ({"bodies__post__boundary": "{type: wall, velocity: [1, 0]}"}, 2, "at rest"),
        ({"boundaries__x_min__scalars__T": "{transfer: 1, ambient: 0}"}, 2, "use a wall"),
        ({"boundaries__y_min": "{scalars: {T: {transfer: 1}}}"}, 2, "ambient"),
    ],
)
def test_doubtful_input_is_named(solve, change, status, words):
    run = solve(heated_post([]), "--dry-run", *settings(**change), expect=status)
    assert words in run.stdout + run.stderr


def test_the_default_precision_does_not_stall_a_heavy_layer(solve):
    case = wall(
        {"slab": layer(-1, 0.5, diffusivity=4, capacity=25)},
        x_min={"transfer": 20, "ambient": 400},
        x_max={"transfer": 1, "ambient": 300},
    )
    del case["method"]
    flux = 100 / (1 / 20 + 0.5 / 100 + 0.5 + 1)
    assert solve(case).table("fluxes/x_min.csv")["T"][-1] == pytest.approx(0.1 * flux, rel=1e-4)
    assert "rounding of single" in solve(case, "--dry-run", "--set=method.precision=single").stderr


def test_a_negative_transfer_formula_is_refused(solve):
    case = wall({}, x_min={"transfer": "y - 1", "ambient": 400})
    assert "x_min.scalars.T.transfer: the formula is negative" in solve(case, expect=2).stderr


def test_a_fin_between_the_cells_gets_a_warning(solve):
    case = wall({"foil": layer(0.49, 0.51, diffusivity=5)}, x_min={"value": 310})
    assert "conducts nothing" in solve(case, "--dry-run").stderr
