"""Openings on inverted bodies, pressures on bodies, Windkessels and shear laws."""

import numpy as np
import pytest
from runner import datasets
from small_cases import assert_same_results, settings, slow
from stl_files import polygon, prism, save_stl, wall_over

AXIS = np.array([0.8, 0.6])
ACROSS = np.array([-0.6, 0.8])
WINDKESSEL = {
    "type": "windkessel",
    "proximal_resistance": 100,
    "compliance": 2e-3,
    "distal_resistance": 900,
}
INFLOW = {"type": "velocity", "flow_rate": 1, "profile": "developed"}


def channel(solve, inlet, outlet, **sections):
    """Three long and one wide, at 37 degrees, in 2D."""
    corners = [a * AXIS + b * ACROSS for a, b in ((0, -0.5), (3, -0.5), (3, 0.5), (0, 0.5))]
    save_stl(solve.cwd / "duct.stl", prism(corners, -1, 1))
    return {
        "domain": {"origin": [-0.5, -0.5], "size": [3.5, 3], "spacing": 1 / 16},
        "fluid": {"viscosity": 0.1},
        "bodies": {"duct": {"shape": "mesh", "file": "duct.stl", "invert": True}},
        "openings": {
            "in": {"body": "duct", "near": [0, 0], **inlet},
            "out": {"body": "duct", "near": [2.4, 1.8], **outlet},
        },
        "run": {"time": 8},
        "output": {"images": False},
    } | sections


def tube(solve, *parts, file="tube.stl"):
    if parts:
        save_stl(solve.cwd / file, *parts)
    return {
        "domain": {"origin": [-1, -1, -0.5], "size": [2, 2, 3], "spacing": 0.1},
        "fluid": {"viscosity": 0.1},
        "method": {"max_velocity": 1},
        "bodies": {"tube": {"shape": "mesh", "file": file, "invert": True}},
        "run": {"steps": 0},
    }


RING = polygon(24, 0.5)
OPEN_TUBE = wall_over([*RING, RING[0]], 0, 2)
RING_AREA = 12 * 0.25 * np.sin(2 * np.pi / 24)


def last(run, name, column):
    return run.table(f"fluxes/{name}.csv")[column][-1]


def test_a_tilted_channel_between_two_pressures_has_poiseuilles_flow(solve):
    case = channel(solve, {"type": "pressure", "pressure": 3.6}, {"type": "pressure"})
    run = solve(case, *settings(method__max_velocity=1.5))
    assert last(run, "in", "flow_rate") == pytest.approx(1, rel=0.01)
    assert last(run, "out", "flow_rate") == pytest.approx(-1, rel=0.01)
    assert last(run, "in", "pressure") == 3.6


def test_a_flow_rate_is_exact_and_its_inlet_has_poiseuilles_pressure(solve):
    inlet = INFLOW | {"scalars": {"c": {"value": 7}}}
    case = channel(solve, inlet, {"type": "pressure"}, scalars={"c": {"diffusivity": 0.2}})
    run = solve(case, *settings(run__time=16))
    assert last(run, "in", "flow_rate") == pytest.approx(1, rel=1e-5)
    assert last(run, "in", "pressure") == pytest.approx(3.6, rel=0.015)
    assert last(run, "in", "mean_c") == 7
    assert last(run, "out", "mean_c") == pytest.approx(7, rel=2e-3)
    assert list(run.table("fluxes/duct.csv")) == ["step", "time", "flow_rate", "c"]


@pytest.mark.parametrize("parts", [[OPEN_TUBE], [prism(RING, 0, 2)]], ids=["holes", "caps"])
def test_a_dry_run_lists_the_ends(solve, parts):
    lines = solve(tube(solve, *parts), "--dry-run").stdout.splitlines()
    ends = sorted(line.split(": ")[1] for line in lines if line.startswith("End "))
    assert ends == [
        f"centre [0, 0, 0], normal [0, 0, 1], area {RING_AREA:.5g}",
        f"centre [0, 0, 2], normal [0, 0, -1], area {RING_AREA:.5g}",
    ]


def with_named_parts(suffix):
    closed = prism(RING, 0, 2)
    heights = closed[:, :, 2].mean(axis=1)
    parts = {"wall": (heights > 0) & (heights < 2), "low": heights == 0, "high end": heights == 2}
    lines = []
    for name, chosen in parts.items():
        lines.append(f"solid {name}" if suffix == "stl" else f"g {name}")
        for triangle in closed[chosen]:
            corners = [" ".join(map(str, corner)) for corner in triangle]
            if suffix == "stl":
                lines += ["facet normal 0 0 0", "outer loop", *(f"vertex {c}" for c in corners)]
                lines += ["endloop", "endfacet"]
            else:
                lines += [*(f"v {c}" for c in corners), "f -3 -2 -1"]
        lines += ["endsolid"] * (suffix == "stl")
    return "\r\n".join(lines)


@pytest.mark.parametrize("suffix", ["stl", "obj"])
def test_a_named_part_is_an_opening(solve, suffix):
    (solve.cwd / f"tube.{suffix}").write_text(with_named_parts(suffix))
    opening = {"body": "tube", "part": "high end", "type": "pressure"}
    case = tube(solve, file=f"tube.{suffix}") | {"openings": {"out": opening}}
    assert "out: centre [0, 0, 2], normal [0, 0, -1]" in solve(case, "--dry-run").stdout
    complaint = solve(case, *settings(openings__out__part="top"), expect=2).stderr
    assert "openings.out.part" in complaint
    assert "high end" in complaint


def test_holes_on_the_domains_faces_carry_the_flow(solve):
    openings = {
        "in": {"body": "tube", "near": [0, 0, 0], **INFLOW, "flow_rate": 0.3},
        "out": {"body": "tube", "near": [0, 0, 2], "type": "pressure"},
    }
    case = tube(solve, OPEN_TUBE) | {"openings": openings, "run": {"time": 4}}
    run = solve(case, *settings(domain__origin=[-1, -1, 0], domain__size=[2, 2, 2]))
    assert "open edges" not in run.stderr
    assert last(run, "out", "flow_rate") == pytest.approx(-0.3, rel=2e-3)
    drop = 8 * np.pi * 0.1 * 2 * 0.3 / RING_AREA**2
    assert last(run, "in", "pressure") == pytest.approx(drop, rel=0.03)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"bodies__duct__invert": "false"}, "invert: true"),
        ({"openings__out__near": [0.1, 0]}, "is that of in too"),
        ({"openings__out__near": "null"}, "does not say which end"),
        ({"openings__out__part": "exit"}, "no named parts"),
        ({"domain__size": [2, 1.5]}, "no fluid cell meets the end"),
        ({"openings__out__compliance": "null"}, "openings.out.compliance"),
        ({"openings__out__time_factor": "t", "openings__out__pressure": 1}, "is steady"),
        ({"fluid__viscosity": "{model: power_law, consistency: 1, index: 0.5}"}, "no bounds"),
    ],
)
def test_bad_input_is_refused(solve, change, words):
    assert words in solve(channel(solve, INFLOW, WINDKESSEL), *settings(**change), expect=2).stderr


def test_a_uniform_pressure_pushes_the_walls_by_the_true_ends(solve):
    # One end of the channel is open, so the walls bear the pressure on that end's area alone.
    high = {"type": "pressure", "pressure": 1e5}
    case = channel(solve, high, high, method={"max_velocity": 1}, initial={"pressure": 1e5})
    case["bodies"]["duct"]["torque_center"] = [0, 0]
    case["run"] = {"steps": 10}
    both = solve(case).table("forces/duct.csv")
    assert [both[name][-1] for name in ("fx", "fy", "mz")] == pytest.approx([0, 0, 0], abs=0.1)
    del case["openings"]["in"]
    one = solve(case, "--overwrite").table("forces/duct.csv")
    assert [one["fx"][-1], one["fy"][-1]] == pytest.approx(-1e5 * AXIS, rel=1e-5)


def test_a_uniform_pressure_leaves_a_tilted_tube_without_force(solve):
    high = {"body": "tube", "type": "pressure", "pressure": 1e5}
    case = tube(solve, OPEN_TUBE) | {"initial": {"pressure": 1e5}, "run": {"steps": 10}}
    case["bodies"]["tube"]["rotate"] = [10, 4, 0]
    case["openings"] = {"in": high | {"near": [0, 0, 0]}, "out": high | {"near": [0, 0, 2]}}
    forces = solve(case).table("forces/tube.csv")
    for name in ("fx", "fy", "fz", "mx", "my", "mz"):
        assert forces[name][-1] == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("near", [[0, 0, 0], [0.4, 0, 0]])
def test_a_hole_in_a_hole_is_refused(solve, near):
    case = tube(solve, OPEN_TUBE, OPEN_TUBE * [0.5, 0.5, 1])
    case["openings"] = {"in": {"body": "tube", "near": near, **INFLOW}}
    assert "another hole in it" in solve(case, expect=2).stderr


def test_a_developed_end_across_a_periodic_axis_gets_a_warning(solve):
    slot = {"shape": "box", "min": [0.1, 0.1, 0], "max": [1.9, 0.9, 0.5], "invert": True}
    case = {
        "domain": {"size": [2, 1, 0.5], "spacing": 0.1, "periodic": ["z"]},
        "fluid": {"viscosity": 0.1},
        "bodies": {"slot": slot},
        "openings": {
            "in": {"body": "slot", "near": [0.1, 0.5, 0.25], **INFLOW},
            "out": {"body": "slot", "near": [1.9, 0.5, 0.25], "type": "pressure"},
        },
        "run": {"steps": 0},
    }
    assert "spans the periodic axis z" in solve(case, "--dry-run").stderr


def test_a_round_sink_holds_its_pressure(solve):
    # Radial flow between radii 1 and 3 has no friction, so Bernoulli gives the difference.
    disc = {"shape": "sphere", "center": [0.01, 0.03]}
    source = {"type": "velocity", "flow_rate": 2 * np.pi, "time_factor": "min(t / 3, 1)"}
    run = solve(
        {
            "domain": {"origin": [-3.25, -3.25], "size": [6.5, 6.5], "spacing": 1 / 16},
            "fluid": {"viscosity": 0.02},
            "method": {"max_velocity": 1},
            "bodies": {
                "sink": disc | {"radius": 1, "boundary": {"type": "pressure"}},
                "rim": disc | {"radius": 3, "invert": True, "boundary": source},
            },
            "run": {"time": 30},
            "output": {"probes": {"p": {"at": [2.01, 0.03], "every_time": 0.1}}},
        }
    )
    assert run.table("probes/p.csv")["p"][-100:].mean() == pytest.approx(3 / 8, abs=0.06)


def test_vortices_and_backflow_pass_an_outlet(solve):
    inlet = INFLOW | {"time_factor": "min(t, 1) * (0.3 + 0.7 * sin(0.8 * t))"}
    case = channel(solve, inlet, {"type": "pressure"}, method={"collision": "cumulant"})
    case["bodies"]["post"] = {"shape": "sphere", "center": [1.4, 1.5], "radius": 0.25}
    run = solve(case, *settings(fluid__viscosity=5e-4, method__max_velocity=3, run__time=16))
    assert run.table("fluxes/out.csv")["flow_rate"].max() > 0.35
    assert run.table()["max_speed"].max() < 4


def stored_pressure(times, flows, outlet, start):
    """The compliance's equation, exactly for a flow that is linear between the rows."""
    lag = outlet["distal_resistance"] * outlet["compliance"]
    fine = np.linspace(times[0], times[-1], 20001)
    pushed = np.interp(fine, times, flows) / outlet["compliance"] * np.exp(fine / lag)
    gained = np.concatenate([[0], np.cumsum((pushed[1:] + pushed[:-1]) / 2 * np.diff(fine))])
    return np.interp(times, fine, (start + gained) * np.exp(-fine / lag))


def test_two_windkessels_each_follow_their_own_flow(solve):
    other = WINDKESSEL | {"proximal_resistance": 400, "compliance": 4e-4}
    run = solve(
        {
            "domain": {"size": [3, 1], "spacing": 1 / 12},
            "fluid": {"viscosity": 0.1},
            "initial": {"pressure": 300},
            "boundaries": {
                "x_min": WINDKESSEL,
                "x_max": other,
                "y_max": [{"where": "abs(x - 1.5) < 0.5", **INFLOW, "time_factor": "1 - cos(t)"}],
            },
            "run": {"time": 8},
            "output": {
                "monitor": {"every_time": 0.02},
                "probes": {"ends": {"at": [[0, 0.5], [3, 0.5]], "every_time": 0.02}},
                "averages": {"start_time": 0, "sample": {"every_time": 0.02}},
            },
        }
    )
    probed = run.table("probes/ends.csv")["p"].reshape(-1, 2).T
    for face, outlet, found in zip(("x_min", "x_max"), (WINDKESSEL, other), probed, strict=True):
        table = run.table(f"fluxes/{face}.csv")
        flows = -table["flow_rate"]
        exact = outlet["proximal_resistance"] * flows
        exact += stored_pressure(table["time"], flows, outlet, 300)
        assert table["pressure"] == pytest.approx(exact, rel=5e-3)
        assert found == pytest.approx(exact, rel=5e-3)
    assert run.fields()["pressure"][0, 6, 0] == pytest.approx(probed[0, -1], rel=2e-3)
    means = datasets(run.folder / "averages.h5")["mean_pressure"]
    assert means[0, 6, 0] == pytest.approx(probed[0].mean(), rel=2e-3)


def test_a_windkessel_behind_a_pressure_adds_its_resistances(solve):
    outlet = WINDKESSEL | {"proximal_resistance": 1, "distal_resistance": 2.4, "pressure": 1}
    case = channel(solve, {"type": "pressure", "pressure": 8}, outlet, method={"max_velocity": 1.5})
    assert last(solve(case), "out", "flow_rate") == pytest.approx(-1, rel=0.01)


BLOOD = {"model": "carreau_yasuda", "zero_shear": 0.3, "infinite_shear": 0.03, "time": 2, "n": 0.4}
REFINED = [{"level": 1, "shape": "box", "min": [1.6, 1.5], "max": [3, 2.5]}]


def everything(solve, **method):
    inlet = INFLOW | {"time_factor": "1 - cos(3 * t)", "scalars": {"c": {"value": 1}}}
    return channel(
        solve,
        inlet,
        WINDKESSEL,
        fluid={"viscosity": BLOOD},
        method={"lattice_velocity": 0.03} | method,
        scalars={"c": {"diffusivity": 0.05}},
        run={"steps": 300},
        output={"averages": {"start_time": 0}, "surfaces": {"duct": {"average": True}}},
    )


@pytest.mark.parametrize(
    ("method", "refine"),
    [
        ({"layout": "packed"}, []),
        slow({"collision": "cumulant", "storage": "moments", "precision": "half"}, []),
        slow({}, REFINED),
    ],
)
def test_ranks_and_a_restart_give_the_same_bits(solve, method, refine):
    case = everything(solve, **method)
    case["domain"]["refine"] = refine
    whole = solve(case, output="whole")
    # The cut along y passes through the outlet.
    cut = [] if refine else settings(domain__decomposition=[1, 4])
    first = solve(case, *cut, *settings(checkpoint__every_steps=157), ranks=4)
    first.files("checkpoints/*.h5")[-1].unlink()
    assert_same_results(solve(case, "--restart"), whole)


@pytest.mark.parametrize(
    ("method", "refine"),
    [
        ({"collision": "cumulant", "storage": "moments", "turbulence": "smagorinsky"}, []),
        slow({"collision": "trt"}, []),
        slow({}, REFINED),
    ],
)
def test_verify_covers_the_new_models(solve, method, refine):
    case = everything(solve, precision="double", **method)
    case["domain"]["refine"] = refine
    case["initial"] = {"velocity": [2, 1.5]}
    assert "Verification passed" in solve(case, "--verify", "--quiet").stdout


def test_restart_from_keeps_the_windkessels_pressure(solve):
    case = channel(solve, INFLOW, WINDKESSEL, run={"time": 2})
    first = solve(case, output="first")
    saved = first.files("checkpoints/*.h5")[-1]
    run = solve(case, "--restart-from", saved, *settings(run__time=2.01, domain__spacing=1 / 24))
    assert last(run, "out", "pressure") == pytest.approx(last(first, "out", "pressure"), rel=0.01)
