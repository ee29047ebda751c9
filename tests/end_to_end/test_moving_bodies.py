"""Bodies that turn, are displaced, or are free."""

import numpy as np
import pytest
from moving_cases import box, case, disc, last
from runner import ROOT
from small_cases import assert_same_results, settings, slow


def test_a_turning_cylinder_has_couettes_torque_and_conducts_as_a_ring(solve):
    hot = {"scalars": {"T": {"value": 310}}}
    bodies = {
        "rotor": disc(23.2, 22.7, 10, motion={"angular_velocity": -1e-3}, boundary=hot),
        "cup": disc(23.2, 22.7, 20, invert=True, boundary={"scalars": {"T": {"value": 300}}}),
    }
    scalars = {"T": {"diffusivity": 0.08, "initial": 300}}
    run = solve(case([46, 46], bodies, 2000, 0.1, scalars=scalars))
    torque = 4 * np.pi * 0.1 * 1e-3 * 100 * 4 / 3
    assert last(run, "forces/rotor", "mz") == pytest.approx(torque, rel=0.01)
    assert last(run, "forces/rotor", "power") == pytest.approx(-1e-3 * torque, rel=0.01)
    heat = 2 * np.pi * 0.08 * 10 / np.log(2)
    assert last(run, "fluxes/rotor", "T") == pytest.approx(heat, rel=0.01)
    assert run.summary["warnings"] == []


@pytest.mark.slow
def test_a_shaken_cylinder_feels_stokes_force_and_is_drawn_where_it_is(solve):
    """Its added mass and damping, for a thin layer (Stokes 1851), and none of the fluid within."""
    radius, rate, viscosity = 10, 2 * np.pi / 2000, 0.01
    motion = {"displacement": [f"0.4 * (1 - cos({rate} * t))", 0]}
    bodies = {"rod": disc(60.3, 60, radius, motion=motion)}
    run = solve(case([120, 120], bodies, 5000, viscosity, "xy"))
    table = run.table("forces/rod.csv")
    phase = rate * table["time"]
    assert table["x"] == pytest.approx(60.3 + 0.4 * (1 - np.cos(phase)))
    assert table["ux"][1:] == pytest.approx(0.4 * rate * np.sin(phase[1:]), abs=1e-8)
    late = table["time"] > 1000
    mass = -2 * np.mean((table["fx"] * np.cos(phase))[late]) / (0.4 * rate**2 * np.pi * radius**2)
    layer = np.sqrt(2 * viscosity / rate) / radius
    assert mass == pytest.approx(1 + 2 * layer, rel=0.08)  # Its images add a few percent.
    y, x = np.nonzero(run.fields()["solid"][0])
    assert (x.mean() + 0.5, y.mean() + 0.5) == pytest.approx((61.1, 60), abs=0.1)
    assert len(x) == pytest.approx(np.pi * radius**2, rel=0.02)


@pytest.mark.parametrize("density", [1.1, slow(1.01), slow(0.2), slow(8)])
def test_a_free_disc_has_faxens_speed_between_walls(solve, density):
    ratio, weight, viscosity = 0.2, 2e-5, 1 / 6
    direction = 1 if density > 1 else -1
    fluid = {"gravity": [-weight / abs(density - 1), 0]}
    bodies = {"disc": disc(70 + 10 * direction, 25, 5, motion={"free": True, "density": density})}
    run = solve(
        case([140, 50], bodies, 32000, viscosity, fluid=fluid, method={"max_velocity": 0.01})
    )
    table = run.table("forces/disc.csv")
    # Happel & Brenner, Low Reynolds Number Hydrodynamics, 1965: between two walls.
    hindrance = -np.log(ratio) - 0.9157 + 1.7244 * ratio**2 - 1.7302 * ratio**4
    speed = weight * 25 * hindrance / (4 * viscosity)
    assert -direction * table["ux"][800:1600].mean() == pytest.approx(speed, rel=0.03)
    assert np.ptp(table["ux"][800:1600]) < 0.05 * speed
    assert abs(table["y"] - 25).max() < 0.1


@pytest.mark.slow
def test_free_bodies_come_to_rest_on_the_floor_and_on_each_other(solve):
    free = {"free": True, "density": 2.5}
    bodies = {
        "brick": box([14, 6], [34, 14], motion=free),
        "lid": box([16, 20], [32, 26], motion=free),
        "ledge": box([44, 0], [64, 10]),
        "ball": disc(54, 30, 5, motion=free),
    }
    fluid = {"gravity": [0, -1e-4]}
    run = solve(case([64, 48], bodies, 9000, 0.02, fluid=fluid, method={"max_velocity": 0.05}))
    for name, height in (("brick", 4), ("lid", 11), ("ball", 15)):
        heights = run.table(f"forces/{name}.csv")["y"]
        assert heights.min() > height - 0.75 and heights[-1] < height + 1, name


@pytest.mark.parametrize("thickness", [slow(0.1), slow(1), slow(2.5)])
def test_a_thin_piston_holds_back_the_fluid_and_its_dye(solve, thickness):
    piston = box([10.3, -9], [10.3 + thickness, 25], motion={"displacement": ["0.01 * t", 0]})
    given = case([64, 16], {"piston": piston}, 2500, 0.02, "xy")
    given["fluid"]["acceleration"] = [-2e-6, 0]
    given["scalars"] = {
        "dye": {"diffusivity": 0.02, "initial": "(x - 10.3 + 64 * (x < 10.3)) / 64"}
    }
    run = solve(given)
    assert last(run, "monitor", "mean_ux") == pytest.approx(0.01, rel=0.01)
    assert np.ptp(run.table()["mean_dye"]) < 1e-6
    dye = run.fields()["dye"][0, 0]
    assert dye[30] - dye[41] > 0.5  # A perfect wall leaves 0.71, and none leaves 0.25.
    assert ("thinner than a cell" in run.stderr) == (thickness < 1)


def mixer(dimensions):
    """A turning paddle, and a free ball that crosses a periodic face, beside a baffle."""

    def point(*coordinates):
        return list(coordinates[:dimensions])

    turning = {"rpm": "0.04 * min(t / 50, 1)", "axis": [0, 0, 1] if dimensions == 2 else [1, 0, 4]}
    warm = {"scalars": {"T": {"value": 1}}}
    ball = {"shape": "sphere", "center": point(37, 8, 9), "radius": 4.5, "boundary": warm}
    bodies = {
        "paddle": box(point(11, 17.3, 5), point(27, 18.6, 13), motion=turning),
        "baffle": box(point(4, 29, 0), point(6, 36, 18)),
        "ball": ball | {"motion": {"free": True, "density": 1.5}},
    }
    given = case(point(40, 36, 18), bodies, 160, 0.02, "x", method={"max_velocity": 0.05})
    given["fluid"]["gravity"] = point(8e-4, -4e-4, 0)
    given["scalars"] = {"T": {"diffusivity": 0.03, "initial": "y / 36"}}
    given["output"] = {
        "images": {"quantity": "T", "every_steps": 80},
        "monitor": {"every_steps": 20},
    }
    given["output"]["fields"] = {"every_steps": 80}
    return given


TURBULENT = {"method__collision": "cumulant", "method__turbulence": "smagorinsky"}


@pytest.mark.parametrize(
    ("dimensions", "changes"),
    [
        slow(2, {}),
        slow(2, TURBULENT | {"method__storage": "moments", "method__precision": "half"}),
        slow(2, {"method__precision": "double", "method__layout": "packed"}),
        slow(2, {"domain__refine": "[{level: 1, shape: box, min: [0, 0], max: [40, 33]}]"}),
        slow(3, TURBULENT | {"method__storage": "moments", "method__layout": "packed"}),
        slow(3, {}),
    ],
)
def test_ranks_and_a_restart_keep_the_bits(solve, dimensions, changes):
    given, words = mixer(dimensions), settings(**changes)
    whole = solve(given, *words, output="whole")
    assert last(whole, "forces/ball", "x") > 38
    solve(given, *words, *settings(run__steps=80), ranks=2)
    assert_same_results(solve(given, *words, "--restart", ranks=4), whole)


@pytest.mark.slow
def test_both_storages_and_layouts_agree(solve):
    torques = [
        last(solve(mixer(2), "--overwrite", *settings(**TURBULENT, **each)), "forces/paddle", "mz")
        for each in (
            {"method__storage": "moments"},
            {"method__storage": "populations"},
            {"method__storage": "populations", "method__layout": "packed"},
        )
    ]
    assert torques[0] == pytest.approx(torques[1], rel=1e-4) and torques[1] == torques[2]


def test_a_viscosity_that_varies_is_said_to_move_the_surface(solve):
    given = case([48, 48], {"rotor": disc(24, 24, 10, motion={"angular_velocity": 2e-3})}, 1)
    law = {"model": "power_law", "consistency": 0.01, "index": 0.6, "min": 0.01, "max": 0.3}
    given |= {"fluid": {"viscosity": law}, "method": {}}
    assert "rotor: a moving body's surface is placed for one" in solve(given, "--dry-run").stderr


@pytest.mark.slow
def test_a_body_that_is_driven_into_a_wall_is_reported(solve):
    given = case([40, 40], {"ram": disc(28, 20, 8, motion={"displacement": ["t / 50", 0]})}, 500)
    assert "ram is moving into a wall" in solve(given).stderr


@pytest.mark.slow
def test_bodies_that_pass_through_each_other_are_reported(solve):
    ram = disc(25, 20, 8, motion={"displacement": ["t / 50", 0]})
    for other in ({"displacement": ["-t / 50", 0]}, {"free": True, "density": 2}):
        given = case([56, 40], {"ram": ram, "other": disc(44, 20, 8, motion=other)}, 600)
        assert "another body" in solve(given, "--overwrite").stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("density", "viscosity"), [(1, 0.004), (0.5, 0.002), (0.001, 0.002), (0.001, 1)]
)
def test_a_light_body_does_not_feed_the_sound_in_its_box(solve, density, viscosity):
    bodies = {"disc": disc(33.3, 41.2, 9, motion={"free": True, "density": density})}
    run = solve(case([80, 80], bodies, 15000, viscosity, "xy", initial={"velocity": [0.004, 0]}))
    speed = run.table("forces/disc.csv")["ux"]
    assert np.ptp(speed[-100:]) <= max(0.8 * np.ptp(speed[400:500]), 1e-6)
    # It starts at rest, and shares the fluid's momentum.
    fluid = 80**2 - np.pi * 81
    assert speed[-300:].mean() == pytest.approx(
        0.004 * fluid / (fluid + density * np.pi * 81), rel=0.1
    )
    assert ("the inertia of a density" in run.stderr) == (density < 0.1)


@pytest.mark.slow
@pytest.mark.parametrize("length", [{}, {"length": 6}])
def test_a_free_body_slides_along_the_faces(solve, length):
    rod = {"shape": "cylinder", "center": [30, 24, 3], "radius": 9}
    rod |= {"motion": {"free": True, "density": 2}}
    more = {"fluid": {"gravity": [1e-4, 0, 0]}}
    endless = solve(case([48, 48, 6], {"rod": rod}, 500, 0.1, "xz", **more), output="periodic")
    more |= {"boundaries": {"z_min": "slip", "z_max": "slip"}}
    between = solve(case([48, 48, 6], {"rod": rod | length}, 500, 0.1, "x", **more))
    assert last(between, "forces/rod", "ux") == pytest.approx(
        last(endless, "forces/rod", "ux"), rel=0.05
    )
    assert last(endless, "forces/rod", "z") == pytest.approx(3)


@pytest.mark.slow
@pytest.mark.parametrize("y", [0, 22, 41], ids=["face", "free body", "fixed body"])
def test_a_free_body_must_start_clear(solve, y):
    free = {"free": True, "density": 2}
    bodies = {"it": disc(20, y, 5, motion=free), "twin": disc(25, 22, 5, motion=free)}
    run = solve(case([40, 50], bodies | {"post": disc(25, 42, 5)}, 1), ranks=2, expect=2)
    assert "bodies.it: it starts within" in run.stderr and not run.files("*.csv")


@pytest.mark.slow
def test_another_run_takes_the_bodies_over_by_name(solve):
    given = mixer(2)
    first = solve(given, output="first")
    given["bodies"] = {"ball": given["bodies"]["ball"], "baffle": given["bodies"]["baffle"]}
    words = ["--restart-from", first.files("checkpoints/*")[-1], *settings(run__steps=170)]
    table = solve(given, *words).table("forces/ball.csv")
    assert table["x"][0] == last(first, "forces/ball", "x")


@pytest.mark.slow
def test_a_mesh_of_overlapping_parts_is_one_body(solve):
    motion = {"center": [20, 20, 8], "axis": "z", "rpm": 0.01}
    rotor = {"shape": "mesh", "file": str(ROOT / "configs/moving/rushton.obj"), "scale": 32}
    given = case([40, 40, 20], {"rotor": rotor | {"translate": [20, 20, 8], "motion": motion}}, 500)
    solid = solve(given).fields()["solid"]
    assert solid[8, 20, 9:31].all() and not solid[2].any() and not solid[12:].any()
    # A twelfth of a turn has brought a blade onto the y axis.
    assert solid[10, 29:35, 20].all() and not solid[10, 20, 29:35].any()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"motion": {}}, "does not say how"),
        ({"motion": {"free": True}}, "density"),
        ({"motion": {"free": True, "density": 2, "rpm": 1}}, "the body is free"),
        ({"motion": {"rpm": 1, "axis": "x"}}, "turns in its plane"),
        ({"motion": {"displacement": ["x", 0]}}, "displacement"),
        ({"motion": {"displacement": ["sqrt(t)", 0]}}, "start gently"),
        ({"motion": {"velocity": [1, 0]}}, "displacement"),
        ({"motion": "free"}, "free: true"),
        ({"motion": {"rpm": "10 / t"}}, "t = 0"),
        ({"motion": {"rpm": "rpm.csv"}}, "{table: rpm.csv}"),
        ({"invert": True}, "container"),
        ({"boundary": {"type": "wall", "velocity": [0.1, 0]}}, "moves with it"),
        ({"boundary": {"scalars": {"T": {"flux": 1}}}}, "one value"),
        ({"scalars": {"T": {"diffusivity": 1}}}, "cannot conduct"),
    ],
)
def test_what_cannot_move_is_refused(solve, changes, words):
    body = disc(20, 20, 8, motion={"rpm": 0.01}) | changes
    given = case([40, 40], {"it": body}, 1, scalars={"T": {"diffusivity": 0.1}})
    stderr = solve(given, "--dry-run", expect=2).stderr
    assert "bodies.it" in stderr and words in stderr
