"""lbm-bench's commands. No speed is asserted, only that the figures agree with each other."""

import json
import statistics
from xml.etree import ElementTree

import pytest
from runner import pretended_gpu

SMALL = ("--lattice", "d2q9", "--size", 24, "--samples", 3, "--seconds", 0.005, "--device", 0)


def bench(solve, *args, **options):
    run = solve.program("lbm-bench", *args, "--json", "results.json", **options)
    return run, json.loads((solve.cwd / "results.json").read_text())


def plotted_text(file):
    return " ".join(ElementTree.parse(file).getroot().itertext())


def test_sweep_runs_what_it_can_and_names_the_rest(solve):
    lists = ("--cse", "on,off", "--storage", "populations,moments")
    run, data = bench(solve, "sweep", *SMALL, *lists, "--plot", "size.svg")
    assert data["schema_version"] == 1
    assert data["device"] in run.stdout
    assert [row["cse"] for row in data["results"]] == [True, False]
    for row in data["results"]:
        kernel = [row[key] for key in ("lattice", "collision", "precision", "storage", "size")]
        assert kernel == ["D2Q9", "trt", "single", "populations", 24]
        assert len(row["samples"]) == 3
        assert row["mlups"] == statistics.median(row["samples"])
        moved_gb_per_s = row["mlups"] * (2 * 9 * 4 + 1) / 1000
        assert row["copy_fraction"] == pytest.approx(moved_gb_per_s / data["copy_gb_per_s"])
    assert "Skipped D2Q9 moments" in run.stdout
    assert "no CSE" in plotted_text(solve.cwd / "size.svg")


def test_scaling_tells_measured_rows_from_predicted_ones(solve):
    options = ("--predict", "8,4096", "--plot", "weak.svg")
    _, data = bench(solve, "scaling", "weak", *SMALL, *options, ranks=2)
    rows = data["results"]
    assert [(row["ranks"], row["source"]) for row in rows] == [
        (1, "measured"),
        (2, "measured"),
        (8, "predicted"),
        (4096, "predicted"),
    ]
    for row in rows:
        assert row["cells"] == [24, 24 * row["ranks"], 1]
        assert row["efficiency"] == pytest.approx(row["mlups"] / row["ranks"] / rows[0]["mlups"])
        assert (row["phase_seconds"]["shell"] > 0) == (row["ranks"] > 1)
    assert data["network"] == {
        "gb_per_s": 25,
        "latency_us": 5,
        "gpus_per_node": 4,
        "link_gb_per_s": 50,
    }
    assert "predicted" in plotted_text(solve.cwd / "weak.svg")


@pytest.mark.parametrize("halo", ["mpi", "shared", "device"])
def test_halo_compares_the_exchange_with_none(solve, halo):
    env = pretended_gpu() if halo == "device" else None
    _, data = bench(solve, "halo", *SMALL, "--axes", "y", "--halo", halo, env=env)
    alone, exchanged = data["results"]
    assert (alone["halo"], exchanged["halo"]) == ("none", halo)
    assert (alone["halo_axes"], exchanged["halo_axes"]) == ("none", "y")
    assert exchanged["efficiency"] == pytest.approx(exchanged["mlups"] / alone["mlups"])
    assert exchanged["phase_seconds"]["packing"] > 0


def test_halo_times_no_axis_that_has_none(solve):
    words = ("halo", *SMALL, "--axes", "y", "--set", "domain.periodic=[x]")
    run = solve.program("lbm-bench", *words, expect=None)
    assert run.status != 0 and "no halo would go along it" in run.stdout + run.stderr


def test_the_solver_takes_and_names_what_tune_saved(solve):
    file = solve.cwd / "settings" / "tuning.json"
    env = {"LBM_TUNING_FILE": str(file)}
    _, data = bench(solve, "tune", *SMALL, "--minutes", 0.05, env=env)
    (entry,) = json.loads(file.read_text())["entries"]
    assert entry["device"] == data["device"]
    timed = [(row["cells_per_item"], row["work_group"]) for row in data["results"]]
    assert (entry["cells_per_item"], entry["work_group"]) in timed
    case = {
        "domain": {"size": [1, 1], "cells": [24, 24]},
        "fluid": {"viscosity": 0.1},
        "method": {"relaxation_time": 0.6},
        "run": {"steps": 1},
    }
    assert str(file) in solve(case, "--dry-run", "--device", "cpu", env=env).stdout


@pytest.mark.parametrize(
    ("args", "ranks", "complaint"),
    [
        (("sweep", "--lattice", "D3Q18"), 1, "D3Q19"),
        (("sweep", "--tile", "64"), 1, "such as 64x8"),
        (("sweep", "--seconds", "nan"), 1, "--seconds"),
        (("sweep", "--json", "."), 1, "not a plain file"),
        (("sweep", "--case", "missing.yaml"), 1, "missing.yaml"),
        (("sweep", "--device", "7"), 1, "no device 7"),
        (("scaling", "weak", "--ranks", "1,2"), 1, "mpirun -n 2"),
        (("halo",), 2, "one rank"),
    ],
)
def test_bad_arguments_get_one_complaint(solve, args, ranks, complaint):
    run = solve.program("lbm-bench", *args, ranks=ranks, expect=2)
    assert run.stderr.count(complaint) == 1


def test_a_missing_driver_and_an_unwritable_cache_are_told_apart(solve, tmp_path):
    no_drivers = {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "pocl-opencl-icd" in solve.program("lbm-bench", "sweep", expect=1, env=no_drivers).stderr
    (tmp_path / "file").touch()
    no_cache = {"POCL_CACHE_DIR": str(tmp_path / "file" / "cache")}
    run = solve.program("lbm-bench", "sweep", "--device", "cpu", expect=1, env=no_cache)
    assert "Set POCL_CACHE_DIR" in run.stderr
