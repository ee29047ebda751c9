"""Tables, averages and the fields' index, when a run is resumed or its files are handled."""

import os
import shutil
import signal
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import h5py
import numpy as np
import pytest
from runner import datasets
from small_cases import CAVITY, ENDLESS, settings

LONGER = ("--restart", *settings(run__steps=500))


@pytest.fixture(scope="module")
def first_leg(solve_once):
    return solve_once(CAVITY, output="first")


@pytest.fixture(scope="module")
def both_legs(solve_once):
    return solve_once(CAVITY, *settings(run__steps=500), output="both")


@pytest.fixture
def monitor(first_leg, tmp_path):
    return shutil.copytree(first_leg.folder, tmp_path / "out") / "monitor.csv"


SAVED_AS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "no last newline": lambda text: text[:-1],
    "spreadsheet": lambda text: b"\xef\xbb\xbf" + text[:-1].replace(b"\n", b"\r\n"),
    "half a later row": lambda text: text + b"40",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_saved_by_an_editor_goes_on_as_the_clean_one(solve, monitor, both_legs, way):
    monitor.write_bytes(SAVED_AS[way](monitor.read_bytes()))
    assert solve(CAVITY, *LONGER).stderr == ""
    assert monitor.read_bytes() == (both_legs.folder / "monitor.csv").read_bytes()


@pytest.mark.parametrize(
    ("shorten", "steps"),
    [
        (lambda lines: lines[:3], [0, 100, 400, 500]),
        (lambda lines: lines[:2] + lines[3:], [0, 200, 300, 400, 500]),
        (lambda lines: [*lines[:-1], lines[-1][:-4]], [0, 100, 200, 400, 500]),
        (lambda lines: [], [400, 500]),
    ],
    ids=["at the end", "in the middle", "within the last number", "to nothing"],
)
def test_a_shortened_table_is_named(solve, monitor, shorten, steps):
    monitor.write_text("".join(shorten(monitor.read_text().splitlines(keepends=True))))
    run = solve(CAVITY, *LONGER)
    (warning,) = run.summary["warnings"]
    assert f"monitor.csv has a gap: {6 - len(steps)} of the 4 rows" in warning
    assert list(run.table()["step"]) == steps


def test_a_table_in_another_encoding_is_refused_and_kept(solve, monitor):
    saved = monitor.read_text().encode("utf-16")
    monitor.write_bytes(saved)
    assert "monitor.csv" in solve(CAVITY, *LONGER, expect=1).stderr
    assert monitor.read_bytes() == saved


def test_tables_deleted_during_a_run_begin_anew(solve):
    started = solve.start(CAVITY, *ENDLESS)
    monitor = started.folder / "monitor.csv"
    started.wait_until(lambda: monitor.exists() and monitor.read_text().count("\n") > 1)
    os.kill(started.process.pid, signal.SIGSTOP)
    monitor.unlink()
    shutil.rmtree(started.folder / "fluxes")
    os.kill(started.process.pid, signal.SIGCONT)
    started.wait_until(lambda: monitor.exists() and monitor.read_text().count("\n") > 1)
    os.kill(started.process.pid, signal.SIGTERM)
    run = started.finish(expect=75)
    assert run.files("checkpoints/*.h5")
    for name in ("monitor.csv", "fluxes/y_max.csv"):
        assert run.stderr.count(f"{name} has a gap") == 1
        steps = run.table(name)["step"]
        assert steps[0] > 0 and set(np.diff(steps)) <= {100}


def averages(start=None, every=10):
    if start is None:
        return settings(output__averages="false")
    return settings(output__averages=f"{{start_time: {start}, sample: {{every_steps: {every}}}}}")


# The legs end at steps 100, 200 and 300, and a step is 1/400.
@pytest.mark.parametrize(
    ("legs", "warned", "first", "samples"),
    [
        ([(0.1,), (0.1,), (0.1,)], [None, None], 40, 27),
        ([(), (), (0.6,)], [None, None], 240, 7),
        ([(0.7,), (0.7,), (0.6,)], [None, None], 240, 7),
        ([(0.1,), (0.05,), (0.05,)], ["before t = 0.1 (step 40)", None], 40, 27),
        ([(0.6,), (0.6,), (0.1,)], [None, "before t = 0.5 (step 200)"], 210, 10),
        ([(0.1,), (), (0.1,)], ["7 samples", "before t = 0.5 (step 200)"], 210, 10),
        ([(0.1,), (0.1,), (0.6,)], [None, "begin anew"], 240, 7),
        ([(0.1,), (0.1,), (0.1, 50)], [None, "unevenly"], 40, 19),
    ],
    ids=["same", "added", "moved ahead", "earlier", "missed", "paused", "later", "thinned"],
)
def test_the_window_of_the_averages_is_recorded_and_a_change_named(
    solve, legs, warned, first, samples
):
    for leg, (request, expected) in enumerate(zip(legs, [None, *warned], strict=True), start=1):
        run = solve(CAVITY, "--restart", *averages(*request), *settings(run__steps=100 * leg))
        found = [text for text in run.summary["warnings"] if "run ends at" not in text]
        assert len(found) == bool(expected), found
        assert all("output.averages" in text and expected in text for text in found), found
    with h5py.File(run.folder / "averages.h5") as file:
        window = dict(file.attrs)
    assert [window[key] for key in ("samples", "start_step", "end_step")] == [samples, first, 300]
    assert [window["start_time"], window["end_time"]] == pytest.approx([first / 400, 0.75])


def indexed_files(folder):
    items = ElementTree.parse(folder / "fields/fields.xmf").iterfind(".//Attribute[1]/DataItem")
    return [folder / "fields" / item.text.partition(":")[0] for item in items]


def test_the_index_costs_each_field_file_the_same_and_is_always_whole(solve):
    started = solve.start(CAVITY, *ENDLESS, *settings(output__fields__every_steps=1))

    def written_by(files):
        started.wait_until(lambda: len(list(started.folder.glob("fields/*.h5"))) > files)
        os.kill(started.process.pid, signal.SIGSTOP)
        counters = Path(f"/proc/{started.process.pid}/io").read_text().split()
        count = len(indexed_files(started.folder))
        os.kill(started.process.pid, signal.SIGCONT)
        return count, int(counters[counters.index("wchar:") + 1])

    early = written_by(10)
    late = written_by(early[0] + 150)
    started.kill()
    run = started.finish(expect=None)
    files = run.files("fields/*.h5")
    assert indexed_files(run.folder) in (files, files[:-1])
    # Writing the whole index each time would add 90 kB a file on average.
    assert (late[1] - early[1]) / (late[0] - early[0]) < 3 * files[0].stat().st_size + 10_000


def test_what_a_kill_leaves_unfinished_is_swept(solve, monitor):
    folder = monitor.parent
    ours = [
        *(f"fields/fields_000000300.h5.partial{end}" for end in ("", ".data.1", ".metadata.12")),
        "checkpoints/checkpoint_000000300.h5.partial.data.0",
        "fields/fields.xmf.partial.old",
        ".lbm-solve.partial.123",
    ]
    theirs = ["fields/notes.partial", "fields/fields_000000300.h5.partial.copy"]
    for name in ours + theirs:
        (folder / name).touch()
    solve(CAVITY, *LONGER)
    assert sorted(folder.rglob("*.partial*")) == sorted(folder / name for name in theirs)


def test_averages_of_a_region_are_those_cells_of_the_whole(solve):
    whole = datasets(solve(CAVITY, *averages(0), output="whole").folder / "averages.h5")
    # The cells 5 to 14 along x and 12 to 19 along y, of which one rank has none.
    part = settings(
        output__averages__region="{min: [0.25, 0.6], max: [0.75, 1]}",
        output__averages__stride=[3, 2],
    )
    solve(CAVITY, *averages(0), *part, *settings(run__steps=130), ranks=2)
    run = solve(CAVITY, *averages(0), *part, "--restart")
    found = datasets(run.folder / "averages.h5")
    assert found.keys() == whole.keys()
    for name, values in whole.items():
        assert found[name].tobytes() == values[:, 12:20:2, 5:15:3].tobytes(), name
    with h5py.File(run.folder / "averages.h5") as file:
        assert file.attrs["origin"][:2] == pytest.approx([0.275, 0.625])
        assert file.attrs["spacing"][:2] == pytest.approx([0.15, 0.1])

    longer = ("--restart", *settings(run__steps=400))
    assert "not that of the samples" in solve(CAVITY, *averages(0), *longer, expect=2).stderr
    anew = solve(CAVITY, *averages(0.8), *longer)
    assert datasets(anew.folder / "averages.h5")["solid"].shape == (1, 20, 24)
