"""What is written has the right values, in the case's units."""

import json
import subprocess
import sys
from importlib.util import find_spec
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
import yaml
from PIL import Image
from runner import datasets
from small_cases import CAVITY, CHANNEL, PACKING, settings

# A field that is linear, written at step 0, has exact samples and derivatives everywhere.
GRADIENT = np.array([[0.1, 0.2, -0.3], [0.4, -0.15, 0.05], [-0.25, 0.35, 0.05]])
VELOCITY = [" + ".join(f"({a}) * {x}" for a, x in zip(row, "xyz", strict=True)) for row in GRADIENT]
FACES = [f"{axis}_{side}" for axis in "xyz" for side in ("min", "max")]
LINEAR = {
    "domain": {"origin": [-1, 0.5, 2], "size": [2.5, 1.75, 1.25], "spacing": 0.25},
    "fluid": {"viscosity": 0.3, "density": 3},
    "method": {"precision": "double", "collision": "bgk"},
    "initial": {"velocity": VELOCITY, "pressure": "x - 2 * y + z"},
    "boundaries": {face: {"type": "velocity", "velocity": list(VELOCITY)} for face in FACES[:5]}
    | {"z_max": {"type": "outflow"}},
    "run": {"steps": 0},
    "output": {
        "fields": {"quantities": ["velocity", "speed", "pressure", "vorticity", "q_criterion"]},
        "images": {"quantity": "pressure", "plane": "y", "range": [-1, 1]},
        "probes": {"line": {"from": [-1, 1, 2.3], "to": [1.5, 1.9, 3.25], "points": 41}},
    },
}


def linear_pressure(points):
    return points @ [1, -2, 1]


def points_of(file):
    with h5py.File(file) as content:
        indices = np.stack(np.indices(content["solid"].shape)[::-1], axis=-1)
        return content.attrs["origin"] + indices * content.attrs["spacing"]


@pytest.fixture(scope="module")
def linear(solve_once):
    return solve_once(LINEAR, output="linear")


@pytest.fixture(scope="module")
def channel(solve_once):
    often = settings(
        output__fields__every_steps=10, run__steps=200, output__monitor__every_steps=10
    )
    return solve_once(CHANNEL, *often, output="channel")


def test_fields_hold_the_flow_at_the_cell_centres(linear):
    fields = linear.fields()
    points = points_of(linear.files("fields/*.h5")[0])
    assert points.shape == (5, 7, 10, 3)
    assert list(points[0, 0, 0]) == [-0.875, 0.625, 2.125]
    strain, spin = (GRADIENT + GRADIENT.T) / 2, (GRADIENT - GRADIENT.T) / 2
    expected = {
        "velocity": points @ GRADIENT.T,
        "speed": np.linalg.norm(points @ GRADIENT.T, axis=-1),
        "pressure": linear_pressure(points),
        "vorticity": np.array([0.3, -0.05, 0.2]),
        "q_criterion": ((spin**2).sum() - (strain**2).sum()) / 2,
        "solid": 0,
    }
    assert fields.keys() == expected.keys()
    for name, values in expected.items():
        assert np.abs(fields[name] - values).max() < 1e-11, name


def test_a_region_and_a_stride_pick_cells(solve, linear):
    part = settings(
        output__fields__region="{min: [-0.5, 0.5, 2.25], max: [1.5, 2, 3.25]}",
        output__fields__stride=[3, 2, 1],
    )
    run = solve(LINEAR, *part)
    for name, values in linear.fields().items():
        assert np.array_equal(run.fields()[name], values[1:, :6:2, 2::3]), name
    points = points_of(run.files("fields/*.h5")[0])
    assert np.allclose(run.fields()["pressure"], linear_pressure(points))


def test_probes_interpolate_up_to_the_faces(linear):
    table = linear.table("probes/line.csv")
    assert list(table) == ["step", "time", "x", "y", "z", "ux", "uy", "uz", "p"]
    points = np.stack([table[axis] for axis in "xyz"], axis=-1)
    velocity = np.stack([table["u" + axis] for axis in "xyz"], axis=-1)
    assert np.abs(velocity - points @ GRADIENT.T).max() < 1e-12
    assert np.abs(table["p"] - linear_pressure(points)).max() < 1e-11


def test_probes_give_the_walls_their_velocity(solve):
    points = [[0.6, 1], [0.6, 0], [0, 0.99], [1.2, 1], [0.625, 0.9875]]
    run = solve(CAVITY, *settings(output__probes__walls__at=points))
    top = run.fields()["velocity"][0, -1, 12, 0]
    assert run.table("probes/walls.csv")["ux"] == pytest.approx([1, 0, 0, 0, (1 + top) / 2])


def test_schedules_in_steps_time_and_minutes(solve):
    schedules = settings(
        output__monitor__every_time=0.251,
        output__images__every_steps=200,
        output__probes__each="{at: [0.5, 0.5], every_minutes: 1e-12}",
        output__fields="false",
    )
    run = solve(CAVITY, *schedules, ranks=2)
    assert list(run.table()["step"]) == [0, 101, 201, 300]
    assert [int(file.stem[-9:]) for file in run.files("images/*")] == [0, 200, 300]
    steps = run.table("probes/each.csv")["step"]
    assert len(steps) > 3 and (np.diff(steps) > 0).all() and steps[-1] == 300
    assert not run.files("fields")


def test_a_picture_has_the_right_colours_the_right_way_up(linear):
    (file,) = linear.files("images/*")
    assert file.name == "pressure_y3_000000000.png"
    pixels = np.array(Image.open(file).convert("RGB"))
    height, width, _ = pixels.shape
    # The pressure passes both ends of the range, from low x and z to high x and z.
    assert list(pixels[height * 8 // 10, width // 10]) == [68, 1, 84]
    assert list(pixels[height // 7, width * 17 // 20]) == [253, 231, 37]


def test_the_monitor_sums_the_fields(channel):
    fields = {name: values.astype(float) for name, values in channel.fields().items()}
    row = {name: column[-1] for name, column in channel.table().items()}
    velocity, fluid = fields["velocity"], fields["solid"] == 0
    y, x = np.indices((19, 37)) + 0.5
    assert np.array_equal(fluid[0], np.hypot(x - 12.3, y - 9.1) > 3.2)
    assert not velocity[~fluid].any()
    sound_speed_squared = (1.5 / 0.05) ** 2 / 3
    expected = {
        "step": 200,
        "time": 200 / 30,
        "mass": (2 + fields["pressure"][fluid] / sound_speed_squared).sum(),
        "kinetic_energy": (velocity**2).sum(axis=-1).mean() / 2,
        "max_speed": np.linalg.norm(velocity, axis=-1).max(),
        "residual": 1,
        "mean_ux": velocity[..., 0].mean(),
        "mean_uy": velocity[..., 1].mean(),
        "mean_heat": fields["heat"].mean(),
    }
    assert list(row) == list(expected)
    assert row == pytest.approx(expected, rel=1e-5)


def test_averages_are_those_of_the_sampled_fields(channel):
    samples = [datasets(file) for file in channel.files("fields/*.h5")[15:]]
    averages = datasets(channel.folder / "averages.h5")
    with h5py.File(channel.folder / "averages.h5") as file:
        assert file.attrs["samples"] == len(samples) == 6
    for name in ("velocity", "pressure", "heat"):
        mean = np.mean([sample[name] for sample in samples], axis=0, dtype=float)
        assert np.abs(averages["mean_" + name] - mean).max() < 1e-5 * np.abs(mean).max()
    swing = np.array([sample["velocity"] for sample in samples], float) - averages["mean_velocity"]
    stress = (swing[..., [0, 0, 0, 1, 1, 2]] * swing[..., [0, 1, 2, 1, 2, 2]]).mean(axis=0)
    assert np.abs(averages["reynolds_stress"] - stress).max() < 1e-3 * stress.max()


def test_a_later_start_drops_the_samples_so_far(solve):
    solve(CHANNEL, *settings(run__steps=200))
    run = solve(CHANNEL, "--restart", *settings(run__steps=320, output__averages__start_time=10))
    assert "begin anew" in run.stderr
    with h5py.File(run.folder / "averages.h5") as file:
        assert file.attrs["samples"] == len([300, 310, 320])


def test_fluxes_and_forces_balance_a_steady_flow(solve):
    run = solve(CHANNEL, *settings(boundaries__x_min__time_factor="min(t / 5, 1)", run__steps=9000))
    names = ("x_min", "x_max", "y_min", "y_max", "rod")
    last = {n: {k: v[-1] for k, v in run.table(f"fluxes/{n}.csv").items()} for n in names}
    inflow = 2 / 3 * 19
    assert last["x_min"]["flow_rate"] == pytest.approx(inflow, rel=5e-3)
    assert last["x_max"]["flow_rate"] == pytest.approx(-inflow, rel=5e-3)
    assert last["x_min"]["heat"] == pytest.approx(300 * inflow, rel=5e-3)
    assert abs(sum(flux["heat"] for flux in last.values())) < 0.02 * last["rod"]["heat"]

    forces = run.table("forces/rod.csv")
    assert list(forces) == ["step", "time", "fx", "fy", "mz", "cx", "cy"]
    assert list(forces["step"]) == list(range(0, 9001, 10))
    assert forces["cx"] == pytest.approx(forces["fx"] / (0.5 * 2 * 1**2 * 6))
    # The fluid pushes the rod downstream, and brakes its anticlockwise spin.
    assert forces["fx"][-1] > 0 > forces["mz"][-1]


def test_names_stay_text(solve, tmp_path):
    name = '=../<b a="1">&,é'
    case = yaml.safe_load(CHANNEL.replace("heat", json.dumps(name)))
    case["bodies"] = {name: case["bodies"]["rod"]}
    case["output"]["probes"] = {name: {"at": [[20, 9]]}}
    run = solve(case, *settings(run__steps=10), output="a <b> & é/out")
    assert [path.name for path in tmp_path.iterdir() if path.is_dir()] == ["a <b> & é"]
    safe = "%3D..%2F%3Cb a%3D%221%22%3E%26%2Cé"
    for kind in ("forces", "fluxes", "probes"):
        assert run.table(f"{kind}/{safe}.csv")["step"][-1] == 10
    assert list(run.table(f"probes/{safe}.csv"))[-1] == "'" + name
    assert safe in run.fields()
    assert "<b a=" not in (run.folder / "report.html").read_text()
    index = ElementTree.parse(run.folder / "fields/fields.xmf")
    source = next(item[0].text for item in index.iter("Attribute") if item.get("Name") == name)
    assert source == f"fields_000000000.h5:/{safe}"


READ_WITH_PARAVIEW = """
import json, sys
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy
reader = simple.XDMFReader(FileNames=[sys.argv[1]])
times = reader.TimestepValues
times = [times] if isinstance(times, float) else list(times)
reader.UpdatePipeline(times[-1])
grid = reader.GetClientSideObject().GetOutputDataObject(0)
data = grid.GetPointData()
arrays = (data.GetArray(i) for i in range(data.GetNumberOfArrays()))
json.dump({
    "times": times,
    "points": [grid.GetPoint(i) for i in range(grid.GetNumberOfPoints())],
    "arrays": {array.GetName(): vtk_to_numpy(array).tolist() for array in arrays},
}, open(sys.argv[2], "w"))
"""


@pytest.mark.slow
@pytest.mark.skipif(find_spec("paraview") is None, reason="needs python3-paraview")
@pytest.mark.parametrize("case", [CHANNEL, PACKING], ids=["2D", "3D"])
def test_paraview_reads_the_same_points_times_and_values(solve, tmp_path, case):
    run = solve(case, *settings(output__fields__every_steps=100))
    for index, pattern in (("fields/fields.xmf", "fields/*.h5"), ("averages.xmf", "averages.h5")):
        files, answer = run.files(pattern), tmp_path / "read.json"
        words = [sys.executable, "-c", READ_WITH_PARAVIEW, run.folder / index, answer]
        subprocess.run(words, check=True)
        read = json.loads(answer.read_text())
        assert read["times"] == pytest.approx([h5py.File(file).attrs["time"] for file in files])
        assert np.allclose(read["points"], points_of(files[-1]).reshape(-1, 3))
        for name, values in datasets(files[-1]).items():
            # ParaView fills in the symmetric tensor.
            whole = (
                values[..., [0, 1, 2, 1, 3, 4, 2, 4, 5]] if name == "reynolds_stress" else values
            )
            assert np.array_equal(np.ravel(read["arrays"][name]), whole.ravel()), name
