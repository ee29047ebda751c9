"""What users stored with the release goes on. Its numerics may be corrected, so no test here pins
the bits of the steps that follow."""

import json
import shutil

import h5py
import numpy as np
import pytest
from runner import ROOT, Run, datasets
from small_cases import contents, settings

RELEASED = ROOT / "tests/end_to_end/fixtures/released"
NAMES = ["back-pressure", "cavity", "heated-rod", "pores", "pulse"]
MORE_STEPS = 7


def stored(name):
    return Run(0, "", "", RELEASED / name)


def copied(name, tmp_path):
    """The folder, and the user's case file beside its input files."""
    shutil.copytree(RELEASED / "cases", tmp_path / "cases")
    folder = shutil.copytree(RELEASED / name, tmp_path / "out")
    own = folder / "case.yaml"
    own.write_text(own.read_text().replace("/tmp/released-folders", str(tmp_path)))
    return folder, {"user": tmp_path / f"cases/{name}.yaml", "own": own}


def assert_same_set_up(run, before):
    assert run.summary["first_step"] == before.summary["steps"]
    for key in ("time_step", "precision", "storage", "fluid_cells"):
        assert run.summary[key] == before.summary[key], key


def assert_flow_goes_on(run, before):
    """A few steps change little, other than beside a boundary whose rule has been corrected."""
    now, then = run.fields(), before.fields()
    assert now.keys() == then.keys()
    for name, values in then.items():
        assert (now[name].shape, now[name].dtype) == (values.shape, values.dtype)
        change = np.abs(now[name].astype(float) - values)
        share = 0.05 if name == "pressure" else 0.01
        assert np.median(change) <= share * np.abs(values).max(), name
        assert change.max() <= 0.5 * np.abs(values).max(), name


def on_ranks(*values, slow):
    return pytest.param(*values, marks=[pytest.mark.slow] if slow else [])


@pytest.mark.parametrize(
    ("name", "case", "ranks"),
    [
        *((name, case, 1) for name in NAMES for case in ("user", "own")),
        *(on_ranks(name, "user", 2, slow=name != "pulse") for name in NAMES),
        *(on_ranks(name, "own", 3, slow=True) for name in NAMES),
    ],
)
def test_restart_goes_on(solve, tmp_path, name, case, ranks):
    before = stored(name)
    folder, cases = copied(name, tmp_path)
    end = before.summary["steps"] + MORE_STEPS
    run = solve(cases[case], "--restart", *settings(run__steps=end), ranks=ranks)
    assert_same_set_up(run, before)
    assert_flow_goes_on(run, before)
    assert "output.averages" not in run.stderr and "has a gap" not in run.stderr

    assert not run.files("previous-*")
    for file, earlier in contents(before.folder).items():
        if file.endswith(".csv"):
            assert (folder / file).read_bytes().startswith(earlier), file
            assert run.table(file)["step"][-1] == end, file
        elif file.endswith((".h5", ".png")) and file != "averages.h5":
            assert (folder / file).read_bytes() == earlier, file
    assert (folder / "fields/fields.xmf").read_text().count("<Time ") == 2


def test_restart_keeps_the_averages_and_finds_their_window(solve, tmp_path):
    folder, cases = copied("heated-rod", tmp_path)
    run = solve(cases["user"], "--restart", *settings(run__steps=2020))
    # Every tenth step from t = 75.2, with a time step of 0.05: 1510 to 2010, and now 2020.
    with h5py.File(folder / "averages.h5") as file:
        window = [file.attrs[key] for key in ("samples", "start_step", "end_step")]
    assert window == [52, 1510, 2020]
    earlier = datasets(RELEASED / "heated-rod/averages.h5")
    for name in ("velocity", "pressure", "heat"):
        expected = (51 * earlier[f"mean_{name}"].astype(float) + run.fields()[name]) / 52
        found = datasets(folder / "averages.h5")[f"mean_{name}"]
        assert found == pytest.approx(expected, abs=1e-5 * np.abs(expected).max()), name


@pytest.mark.parametrize("case", ["user", "own"])
@pytest.mark.parametrize("name", [*NAMES, "cavity-without-checkpoint"])
def test_a_complete_run_stays_complete(solve, tmp_path, name, case):
    folder, cases = copied(name, tmp_path)
    arguments = []
    if name == "cavity-without-checkpoint":
        cases["user"], arguments = tmp_path / "cases/cavity.yaml", settings(checkpoint="false")
    before = contents(folder)
    assert "complete" in solve(cases[case], "--restart", *arguments).stdout
    assert contents(folder) == before


@pytest.mark.parametrize("name", NAMES)
def test_restart_from_takes_the_whole_state(solve, name):
    before = stored(name)
    (file,) = before.files("checkpoints/*.h5")
    end = settings(run__steps=before.summary["steps"])
    run = solve(RELEASED / f"cases/{name}.yaml", "--restart-from", file, *end)
    assert_same_set_up(run, before)
    for key, values in before.fields().items():
        assert run.fields()[key] == pytest.approx(values, abs=1e-5 * np.abs(values).max()), key


@pytest.mark.parametrize(
    ("name", "ranks"), [on_ranks(name, 2, slow=name != "pulse") for name in NAMES]
)
def test_restart_from_goes_on_and_sets_the_folder_aside(solve, tmp_path, name, ranks):
    before = stored(name)
    folder, cases = copied(name, tmp_path)
    (file,) = folder.glob("checkpoints/*.h5")
    end = settings(run__steps=before.summary["steps"] + MORE_STEPS)
    run = solve(cases["user"], "--restart-from", file, *end, ranks=ranks)
    assert_same_set_up(run, before)
    assert_flow_goes_on(run, before)
    assert contents(folder / "previous-1").keys() == contents(before.folder).keys()
    assert json.loads((folder / "previous-1/summary.json").read_text()) == before.summary


def test_the_released_paths_of_the_shipped_cases_still_work(solve):
    names = "cavity cavity3d cylinder heated-cavity laplace3d pipe poiseuille rayleigh-benard"
    for name in [*names.split(), "sphere", "sphere-pack", "taylor-green"]:
        (sorted_file,) = (ROOT / "configs").glob(f"*/{name}.yaml")
        assert (ROOT / f"configs/{name}.yaml").read_bytes() == sorted_file.read_bytes()
    assert solve(ROOT / "configs/wind-tunnel.yaml", "--dry-run").files("dry-run/geometry.png")
