"""Checkpoints of format 2 hold the fluid alone."""

import re
import shutil

import h5py
import numpy as np
import pytest
from runner import ROOT, datasets
from small_cases import assert_same_results, settings
from test_packed import CASES, PACKED

TUBE = CASES["tube"]
OFTEN = settings(checkpoint__every_steps=30)


@pytest.fixture(scope="module")
def finished(solve_once):
    return solve_once(TUBE, *PACKED, *OFTEN, ranks=3)


def test_only_fluid_cells_are_stored(finished):
    with h5py.File(finished.files("checkpoints/*")[-1]) as file:
        assert file.attrs["format_version"] == 2
        assert file["levels/0/populations"].shape == (9, finished.summary["fluid_cells"])


def test_the_manuals_example_reads_the_density(finished):
    page = (ROOT / "docs/checkpoints.md").read_text().partition("## Format 2")[2]
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    file = finished.files("checkpoints/*")[-1]
    names = {}
    exec(re.sub(r'"output/[^"]*"', repr(str(file)), example), names)
    is_fluid = np.isfinite(names["density"])
    assert is_fluid.sum() == finished.summary["fluid_cells"]
    assert (is_fluid == datasets(file)["populations"].any(axis=0)).all()
    assert names["density"][is_fluid].mean() == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("dataset", ["populations", "fluid"])
def test_a_flipped_bit_is_found(solve, finished, tmp_path, dataset):
    newest = max(shutil.copytree(finished.folder, tmp_path / "out").glob("checkpoints/*.h5"))
    with h5py.File(newest) as file:
        offset = file["levels/0"][dataset].id.get_offset()
    data = bytearray(newest.read_bytes())
    data[offset + 5] ^= 1
    newest.write_bytes(data)

    run = solve(TUBE, *PACKED, *OFTEN, "--restart", ranks=2)
    assert "is damaged" in run.stderr
    assert run.summary["first_step"] == 30
    assert_same_results(run, finished)


def test_a_checkpoint_of_format_2_still_opens(solve, finished):
    fixture = ROOT / "tests/end_to_end/fixtures/checkpoint_format_2.h5"
    run = solve(TUBE, "--restart-from", fixture)
    assert run.summary["first_step"] == 30
    assert np.abs(run.fields()["velocity"] - finished.fields()["velocity"]).max() < 1e-7
