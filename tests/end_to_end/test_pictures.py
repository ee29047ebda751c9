"""Views in 3D, slices of a region or of the means, and films."""

import shutil
import subprocess

import numpy as np
import pytest
import yaml
from matplotlib import colormaps
from PIL import Image, ImageSequence
from runner import datasets
from small_cases import CAVITY, CHANNEL, settings

SIDE = 200  # Too small for a legend.
EYE = {"from": [1, -5, 1], "to": [1, 1, 1], "up": "z"}

# T is the distance from the middle, and S the height.
BALL = {
    "domain": {"size": [2, 2, 2], "cells": [20, 20, 20], "periodic": ["x", "y", "z"]},
    "scalars": {
        "T": {"diffusivity": 1, "initial": "sqrt((x - 1)^2 + (y - 1)^2 + (z - 1)^2)"},
        "S": {"diffusivity": 1, "initial": "z"},
    },
    "run": {"steps": 0},
    "checkpoint": False,
}

TUNNEL = """
domain: {size: [3, 1.5, 1.5], cells: [32, 16, 16], periodic: [y]}
fluid: {viscosity: 0.02}
reference: {velocity: 1}
boundaries: {x_min: {type: velocity, velocity: [1, 0, 0]}, x_max: pressure, z_max: slip}
initial: {velocity: [1, 0, 0]}
bodies: {ball: {shape: sphere, center: [0.9, 0.7, 0.7], radius: 0.3}}
run: {steps: 60}
checkpoint: false
output:
  fields: false
  images:
    - {view: auto, size: [400, 300]}
    - {view: auto, surface: cp, isosurface: vorticity, size: [400, 300]}
"""


def pixels(file):
    return np.asarray(Image.open(file).convert("RGB")).astype(int)


def view(**keys):
    return {"output": {"images": {"view": EYE, "size": [SIDE, SIDE], **keys}}}


def drawn(run):
    """Which pixels are covered, and the colours."""
    (file,) = run.files("images/*")
    colours = pixels(file)
    return (colours < 240).any(axis=2), colours


def radius_of_disc(covered):
    """Of a sphere 6 away. The picture spans 30 degrees, and the rim adds a third of a pixel."""
    slope = (np.sqrt(covered.sum() / np.pi) - 0.3) / (SIDE / 2) * np.tan(np.radians(15))
    return 6 * np.sin(np.arctan(slope))


def test_an_isosurface_has_its_true_size_and_colours_on_any_ranks(solve):
    case = BALL | view(isosurface={"quantity": "T", "value": 0.7}, quantity="S", range=[0.3, 1.7])
    covered, colours = drawn(solve(case))
    assert radius_of_disc(covered) == pytest.approx(0.7, rel=0.01)
    assert np.argwhere(covered).mean(axis=0) == pytest.approx([99.5, 99.5], abs=0.2)
    # Viridis runs from purple through teal to yellow.
    top, middle, bottom = colours[[62, 100, 138], 100]
    assert top[0] > 2 * top[2] and middle[1] > 2 * middle[0] and bottom[2] > 2 * bottom[1]
    assert np.array_equal(drawn(solve(case, ranks=2, output="two"))[1], colours)


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["sphere", "voxels"])
def test_a_body_has_its_true_size_and_hides_what_lies_behind(solve, tmp_path, shape):
    body = {"shape": "sphere", "center": [1, 1, 1], "radius": 0.8}
    if shape == "voxels":
        centres = np.indices([20] * 3) / 10 - 0.95
        np.save(tmp_path / "ball.npy", np.linalg.norm(centres, axis=0) < 0.8)
        body = {"shape": "voxels", "file": "ball.npy", "solid": {"values": [1]}}
    case = BALL | {"bodies": {"ball": body}}
    covered, colours = drawn(solve(case | view(isosurface=False), ranks=3))
    assert radius_of_disc(covered) == pytest.approx(0.8, rel=0.03)
    # The plane y = 1 shows only round the body.
    case["scalars"] = case["scalars"] | {"S": {"diffusivity": 1, "initial": "y"}}
    cut = drawn(solve(case | view(isosurface={"quantity": "S", "value": 1}), output="cut"))
    assert cut[0].sum() > 1.2 * covered.sum()
    assert np.array_equal(cut[1][80:120, 80:120], colours[80:120, 80:120])


@pytest.mark.slow
def test_levels_leave_no_gap_in_an_isosurface(solve):
    finer = {"level": 1, "shape": "box", "min": [0.8, 0, 0.8], "max": [1.6, 2, 1.6]}
    case = yaml.safe_load(TUNNEL) | BALL | view(isosurface={"quantity": "T", "value": 0.7})
    case |= {"boundaries": {}, "bodies": {}, "domain": BALL["domain"] | {"refine": [finer]}}
    # Only the near half is drawn, so the background would show through a gap.
    case["output"]["images"]["region"] = {"max": [2, 1.1, 2]}
    covered, _ = drawn(solve(case))
    assert radius_of_disc(covered) == pytest.approx(0.7, rel=0.01)
    assert covered[np.hypot(*(np.indices(covered.shape) - 99.5)) < 42].all()


@pytest.mark.slow
def test_a_moving_body_is_drawn_where_it_is(solve):
    ball = {"shape": "sphere", "center": [0.6, 1, 1], "radius": 0.5}
    case = BALL | view(isosurface=False) | {"fluid": {"viscosity": 0.1}, "scalars": {}}
    case |= {"bodies": {"ball": ball | {"motion": {"displacement": ["t", 0, 0]}}}}
    covered, _ = drawn(solve(case | {"run": {"time": 0.4}}))
    assert np.argwhere(covered).mean(axis=0) == pytest.approx([99.5, 99.5], abs=0.5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"method__layout": "packed"},
        {"domain__refine": "[{level: 1, around: ball, distance: 0.2}]"},
    ],
    ids=["dense", "packed", "refined"],
)
def test_a_view_has_the_same_pixels_on_four_ranks(solve, changes):
    one, four = (solve(TUNNEL, *settings(**changes), ranks=n, output=str(n)) for n in (1, 4))
    names = [file.name for file in one.files("images/*")]
    assert names == ["q_criterion_3d_000000060.png", "vorticity_3d_000000060.png"]
    for ours, theirs in zip(one.files("images/*"), four.files("images/*"), strict=True):
        colours = pixels(ours)
        assert colours.shape == (300, 400, 3)
        assert (np.ptp(colours[:, :300], axis=2) > 30).mean() > 0.01
        assert np.array_equal(colours, pixels(theirs))


@pytest.mark.slow
def test_a_body_has_the_colours_of_the_pressure_on_it(solve):
    case = yaml.safe_load(TUNNEL) | view(surface="pressure", range=[0.3, 1.7])
    case |= {"initial": {"pressure": "z"}, "run": {"steps": 0}}
    case["bodies"]["ball"] |= {"center": [1, 0.75, 1], "radius": 0.45}
    colours = drawn(solve(case))[1]
    for row in (80, 100, 120):
        height = 1 + (99.5 - row) / 100 * np.tan(np.radians(15)) * 5.35
        paint = np.array(colormaps["viridis"]((height - 0.3) / 1.4)[:3])
        shown = colours[row, 110]
        assert shown / shown.sum() == pytest.approx(paint / paint.sum(), abs=0.03)


@pytest.mark.slow
def test_a_high_pressure_has_the_picture_of_a_low_one(solve):
    def pictures(level):
        case = yaml.safe_load(TUNNEL) | {"fluid": {"viscosity": 0.02, "density": 0.01}}
        case["reference"]["pressure"] = level
        case["boundaries"]["x_max"] = {"type": "pressure", "pressure": level}
        keys = {"view": "auto", "size": [SIDE, SIDE]}
        images = [keys | {"isosurface": "pressure"}, keys | {"surface": "pressure"}]
        case["output"]["images"] = [*images, {"quantity": "pressure"}]
        return [pixels(file)[:, :400] for file in solve(case, output=str(level)).files("images/*")]

    for low, high in zip(pictures(0), pictures(101325), strict=True):
        assert np.abs(low - high).mean() < 0.1 and (np.ptp(low, axis=2) > 30).mean() > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("corners", ["1 2 3 4", "4 3 2 1"])
def test_a_sheet_has_the_colours_of_the_side_that_is_seen(solve, tmp_path, corners):
    points = [(0.4, 0.4), (1.1, 0.4), (1.1, 1.1), (0.4, 1.1)]
    lines = [f"v 1 {y} {z}" for y, z in points]
    (tmp_path / "plate.obj").write_text("\n".join([*lines, f"f {corners}\n"]))
    eye = {"from": [-1, 0.75, 0.75], "to": [1, 0.75, 0.75]}
    case = yaml.safe_load(TUNNEL) | view(view=eye, surface="pressure", range=[-0.1, 0.1])
    case |= {"initial": {"pressure": "x < 1 ? 0.1 : -0.1"}, "run": {"steps": 0}}
    case["bodies"] = {"plate": {"shape": "mesh", "file": "plate.obj"}}
    red, _, blue = drawn(solve(case))[1][100, 110]
    assert red > 2 * blue


def shown_cells(file, rows, columns):
    """The colour in the middle of each cell of a slice, from the bottom row."""
    colours = pixels(file)
    is_ink = (colours == 30).all(axis=2)
    left = np.argmax(is_ink.sum(axis=0) > 100) + 1
    zoom = min(1100 // columns, 700 // rows)
    y, x = (np.arange(count) * zoom + zoom // 2 for count in (rows, columns))
    return colours[np.ix_(36 + y, left + x)][::-1]


def test_a_slice_shows_a_region_of_the_means(solve):
    region = {"min": [16, 2], "max": [30, 17]}
    case = yaml.safe_load(CHANNEL)
    case["output"]["images"] = [
        {"quantity": "speed", "mean": True, "region": region, "range": [0, 1.5], "every_steps": 50},
        {"quantity": "speed"},
        {"quantity": "speed", "region": region},
    ]
    run = solve(case, *settings(run__steps=300))
    names = [file.name for file in run.files("images/*")]
    # The averages start at step 150.
    assert names[0] == "mean_speed_000000150.png"
    assert names[-2:] == ["speed-2_000000300.png", "speed_000000300.png"]
    speed = np.linalg.norm(datasets(run.folder / "averages.h5")["mean_velocity"][0], axis=2)
    expected = 255 * colormaps["viridis"](speed[2:17, 16:30] / 1.5)[..., :3]
    shown = shown_cells(run.folder / "images/mean_speed_000000300.png", 15, 14)
    assert np.abs(shown - expected).max() < 12


def filmed(name):
    return settings(output__images=f"{{every_steps: 100, film: '{name}'}}")


def test_a_film_has_every_frame_across_a_restart(solve):
    solve(CAVITY, *filmed("flow.png"))
    run = solve(CAVITY, *filmed("flow.png"), "--restart", *settings(run__steps=500))
    frames = [
        np.array(frame) for frame in ImageSequence.Iterator(Image.open(run.folder / "flow.png"))
    ]
    assert len(frames) == 6
    for frame, file in zip(frames, run.files("images/*"), strict=True):
        still = pixels(file)
        assert np.array_equal(frame[: still.shape[0], : still.shape[1]], still)


@pytest.mark.slow
def test_ffmpeg_makes_a_video_of_any_name(solve, tmp_path):
    run = solve(CAVITY, *filmed("-a: $b%d.mp4"))
    words = ["ffmpeg", "-i", f"file:{run.folder / '-a: $b%d.mp4'}", tmp_path / "back.apng"]
    subprocess.run(words, capture_output=True, check=True)
    video = Image.open(tmp_path / "back.apng")
    assert video.n_frames == 4
    video.seek(3)
    still = pixels(run.files("images/*")[-1])
    assert np.abs(np.array(video.convert("RGB"))[:600, :800] - still[:600, :800]).mean() < 5
    assert not run.files("*partial*")


def test_a_missing_ffmpeg_is_found_before_the_run(solve, tmp_path):
    run = solve(CAVITY, *filmed("flow.mp4"), env={"PATH": str(tmp_path)}, expect=2)
    assert "output.images.film: an MP4 needs ffmpeg" in run.stderr
    assert not run.folder.exists()


def test_a_film_that_fails_costs_no_checkpoint(solve, tmp_path):
    failing = tmp_path / "ffmpeg"
    failing.write_text('#!/bin/sh\ncase "$*" in *apng*) exit 1;; esac\n')
    failing.chmod(0o755)
    path = f"{tmp_path}:{shutil.which('sh').removesuffix('/sh')}"
    run = solve(CAVITY, *filmed("flow.mp4"), env={"PATH": path})
    assert "flow.mp4 was not made" in run.stderr
    assert run.files("checkpoints/*300.h5")
