"""Voxel files, the dry run's picture, the report and the shipped cases."""

import base64
import re

import h5py
import numpy as np
import pytest
from PIL import Image
from runner import ROOT
from small_cases import settings

CONFIGS = sorted((ROOT / "configs").glob("*/*.yaml"))
LABELS = np.random.default_rng(1).integers(0, 5, (6, 10, 16))


def box_with(bodies, **sections):
    return {
        "domain": {"size": [16, 10, 6], "spacing": 1, "periodic": ["x", "y", "z"]},
        "fluid": {"viscosity": 0.1, "acceleration": [1e-5, 0, 0]},
        "method": {"relaxation_time": 0.8},
        "bodies": bodies,
        "run": {"steps": 0},
        "checkpoint": False,
    } | sections


@pytest.fixture
def images(tmp_path):
    with h5py.File(tmp_path / "rock.h5", "w", libver="latest") as file:
        file.create_dataset("scan/labels", data=LABELS.astype(">i2"), compression="gzip")
        file["mask"] = LABELS >= 3
        file["grey"] = (LABELS / 10).astype("f4")
        file["line"] = LABELS.ravel()
    LABELS.astype("<u2").tofile(tmp_path / "rock.raw")


@pytest.mark.parametrize(
    "image",
    [
        {"file": "rock.h5", "dataset": "scan/labels", "solid": {"values": [3, 4]}},
        {"file": "rock.h5", "dataset": "mask", "solid": {"values": [1]}},
        {"file": "rock.h5", "dataset": "grey", "solid": {"min": 0.3, "max": 0.4}},
        {"file": "rock.raw", "cells": [16, 10, 6], "dtype": "uint16", "solid": {"min": 3}},
    ],
)
def test_each_rank_reads_its_part_of_a_voxel_image(solve, images, image):
    run = solve(box_with({"rock": {"shape": "voxels"} | image}), ranks=2)
    assert np.array_equal(run.fields()["solid"] != 0, LABELS >= 3)


@pytest.mark.parametrize(
    "image, complaint",
    [
        ({"dataset": "labels"}, "no dataset 'labels'"),
        ({"dataset": "line"}, "has 1 dimensions"),
        ({"dataset": "mask", "file": "rock.raw"}, "cannot be opened as HDF5"),
        ({"dataset": "mask", "solid": {"values": [255]}}, "covers no link"),
    ],
)
def test_a_dry_run_refuses_a_wrong_voxel_image(solve, images, image, complaint):
    rock = {"shape": "voxels", "file": "rock.h5", "solid": {"min": 1}} | image
    run = solve(box_with({"rock": rock}), "--dry-run", expect=2)
    assert "bodies.rock" in run.stderr
    assert complaint in run.stderr


def test_a_dry_run_draws_a_grid_too_large_to_hold(solve):
    disc = {"shape": "sphere", "center": [0.5, 0.25], "radius": 0.1}
    case = box_with({"disc": disc}, domain={"size": [1, 0.5], "cells": [110_000, 55_000]})
    case["fluid"] = {"viscosity": 0.1}
    (picture,) = solve(case, "--dry-run").files("**/geometry.png")
    solid = np.all(np.array(Image.open(picture).convert("RGB")) == 105, axis=-1)
    assert solid.sum() == pytest.approx(np.pi * 110**2, rel=0.01)


def test_the_report_is_whole_and_keeps_names_as_text(solve):
    name = '<b onclick="x">a & b'
    ball = {"shape": "sphere", "center": [8, 5, 3], "radius": 2}
    line = {"from": [0, 1, 1], "to": [16, 1, 1], "points": 9}
    case = box_with({name: ball}, run={"steps": 300}, output={"probes": {name + "!": line}})
    run = solve(case)
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "<b " not in page
    assert page.count("<title>&lt;b onclick=") == 4
    (forces,) = run.files("forces/*.csv")
    assert f"<td>{run.table(forces)['fx'][-1]:.6g}</td>" in page
    (source,) = re.findall('(?:src|href)="([^"]*)"', page)
    (picture,) = run.files("images/*.png")
    assert base64.b64decode(source.removeprefix("data:image/png;base64,")) == picture.read_bytes()


@pytest.mark.parametrize("config", CONFIGS, ids=lambda file: file.stem)
def test_a_shipped_case_is_accepted(solve, config):
    warnings = solve(config, "--dry-run").stderr.splitlines()
    if config.stem == "stirred-tank":  # The manual explains these.
        warnings = [
            line for line in warnings if not re.search("boundary layers|shaft: it lies", line)
        ]
    assert not any("warning" in line for line in warnings)


@pytest.mark.slow
@pytest.mark.parametrize("config", CONFIGS, ids=lambda file: file.stem)
def test_a_shipped_case_runs(solve, config):
    if config.stem in ("sphere-wake", "ahmed", "stirred-tank", "settling-sphere", "taylor-green3d"):
        pytest.skip("needs a GPU")
    # These take hours on a CPU. Their first looks are coarse, and may warn of it.
    first_look = {
        "bifurcation": settings(constants__cell=0.0004, run__time="beat / 2"),
        "heat-sink": settings(constants__cell=0.001, method__collision="cumulant"),
    }.get(config.stem, [])
    summary = solve(config, *first_look).summary
    assert summary["status"] in ("finished", "steady")
    assert first_look or summary["warnings"] == []
