"""Exit statuses, what is said, and the rules of the output folder."""

import os
import pty
import re
import subprocess

import pytest
from runner import Started, command, environment
from small_cases import CAVITY, CHANNEL, ENDLESS, assert_same_results, contents, settings


@pytest.fixture(scope="module")
def plain(solve_once):
    return solve_once(CAVITY)


def test_the_overview_and_summary_give_what_was_derived(plain):
    # dx = 1/20 and dt = 0.05 dx, so the viscosity 1/20 is 0.05 on the lattice.
    for expected in (
        "24 x 20 = 480 cells, dx = 0.05",
        "dt = 0.0025",
        " 0.65 ",
        " 0.0866 ",
        "MLUPS",
    ):
        assert expected in plain.stdout
    assert re.search(r"Reynolds number +20 ", plain.stdout)
    assert plain.stderr == ""
    summary = plain.summary
    assert (summary["status"], summary["steps"], summary["ranks"]) == ("finished", 300, 1)
    assert (summary["cells"], summary["fluid_cells"]) == (480, 480)
    assert summary["time"] == pytest.approx(0.75)
    assert summary["bytes_per_update"] == 2 * 9 * 4 + 1
    assert summary["mlups"] == pytest.approx(480 * 300 / summary["seconds"]["steps"] / 1e6)
    assert (plain.folder / "report.html").exists()


def test_the_copy_of_the_case_runs_again(solve, plain):
    run = solve(plain.folder / "case.yaml", "--quiet")
    assert run.stdout == ""
    assert_same_results(run, plain)


def test_help_version_and_devices(solve):
    assert "--restart-from" in solve.program("lbm-solve", "--help").stdout
    assert re.fullmatch(
        r"lbm-solve [\d.]+\n", solve.program("lbm-solve", "--version", ranks=2).stdout
    )
    assert solve.program("lbm-solve", "--list-devices").stdout.startswith("0: ")
    assert "case file" in solve.program("lbm-solve", expect=2).stderr


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--restart", "--overwrite"], "excludes"),
        (["--ranks", "4"], "--dry-run"),
        (["--device", "abacus"], "abacus"),
        (["--restart-from", "nowhere.h5"], "nowhere.h5"),
        (["--restart-from", "input.yaml"], "no checkpoint"),
        (settings(fluid__viscosty=1), "viscosity"),
    ],
)
def test_bad_input_is_status_2(solve, arguments, named):
    assert named in solve(CAVITY, *arguments, expect=2).stderr


def test_a_case_that_cannot_fit_is_refused_with_the_ranks_that_would(solve):
    huge = settings(domain__cells=[120000, 100000])
    refusal = solve(CAVITY, *huge, expect=2).stderr
    ranks = re.search(r"(\d+) ranks with such a device each", refusal)[1]
    planned = solve(CAVITY, *huge, "--dry-run", "--ranks", ranks)
    assert "does not fit" not in planned.stderr
    # 1.2e10 cells of nine 4-byte values.
    assert re.search(r"Checkpoint +402\.\d GiB", planned.stdout)


def test_a_dry_run_needs_no_device_and_draws_the_bodies(solve, tmp_path):
    run = solve(CHANNEL, "--dry-run", env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert "assumed device" in run.stdout
    assert list(contents(run.folder)) == ["dry-run/geometry.png"]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"method__lattice_velocity": 0.25}, "Mach 0.43"),
        ({"fluid__reynolds": 1e4}, "close to 0.5"),
        ({"fluid__reynolds": 0.1}, "relaxation time 30.5 is large"),
        ({"run__steady": 1e-9}, "noise of single precision"),
        ({"run__steady": 1e-5, "method__precision": "half"}, "noise of half precision"),
        ({"fluid__acceleration": [0, -20]}, "density by 15%"),
        (
            {"boundaries__x_max": "pressure", "method": "{collision: bgk, lattice_velocity: 5e-4}"},
            "Use trt",
        ),
        ({"fluid__reynolds": 200, "method__collision": "recursive"}, "along a face that slides"),
        ({"fluid__reynolds": 380, "boundaries__x_max": "pressure"}, "along a face that slides"),
        ({"method": "{precision: half, lattice_velocity: 1e-3}"}, "rounding of 16 bits"),
        (
            {
                "method": "{collision: cumulant, lattice_velocity: 1e-3}",
                "bodies__rod": "{shape: sphere, center: [0.5, 0.5], radius: 0.2}",
            },
            "more than the viscosity does",
        ),
        (
            {"boundaries__x_min": "pressure", "boundaries__x_max": "{type: outflow, sponge: 0.3}"},
            "the sponge holds it back",
        ),
        ({"output__averages__start_time": 5}, "before the averages start"),
        (
            {"output__averages": "{start_time: 1e-3, sample: {every_steps: 100000}}"},
            "before the averages start",
        ),
        (
            {
                "boundaries__x_min": "{type: pressure, pressure: 0.1, time_factor: sin(t)}",
                "boundaries__x_max": "outflow",
            },
            "does not hold",
        ),
    ],
)
def test_doubtful_values_get_a_warning(solve, values, words):
    assert words in solve(CAVITY, "--dry-run", *settings(**values)).stderr


def test_a_steady_flow_stops_at_the_first_small_residual(solve):
    run = solve(CAVITY, *ENDLESS, *settings(run__steady=1e-4, output__monitor__every_steps=1000))
    residuals = run.table()["residual"][1:]
    assert run.summary["status"] == "steady"
    assert residuals[0] == pytest.approx(1)
    assert residuals[-1] < 1e-4 <= residuals[:-1].min()
    assert run.files("fields/*.h5")


def test_divergence_is_status_3_and_replaces_no_checkpoint(solve):
    kick = settings(boundaries__y_max__time_factor="'t < 0.6 ? 1 : 1e4'", output__monitor="false")
    run = solve(CAVITY, *ENDLESS, *kick, *settings(checkpoint__every_steps=110), ranks=2, expect=3)
    # The lid's links take the time factor half-way through a step, so step 240 is the last sound.
    (step,) = re.findall(r"diverged at step (\d+) .* in cell \(\d+, 19\), at x = ", run.stderr)
    assert step == "241"
    assert run.summary["status"] == "diverged"
    assert [file.stem[-3:] for file in run.files("checkpoints/*")] == ["110", "220"]


def test_divergence_is_placed_roughly_where_it_cannot_be_replayed(solve):
    state = solve(CAVITY, *settings(run__steps=190), output="first").files("checkpoints/*")[0]
    kick = settings(boundaries__y_max__time_factor="'t < 0.49 ? 1 : 1e30'")
    said = solve(CAVITY, *kick, "--restart-from", state, expect=3).stderr
    # In four steps it has spread from the lid by four rows at most.
    assert re.search(r"by step 200 .* around cell \(1[12], 1[6-9]\)", said)


def test_leaving_the_range_of_half_precision_is_reported(solve):
    kick = settings(boundaries__y_max__time_factor="'t < 0.6 ? 1 : 1e4'", method__precision="half")
    assert "range of half precision" in solve(CAVITY, *kick, expect=3).stderr


@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        ("export OCL_ICD_VENDORS=$PWD", "No OpenCL device"),
        ("mkdir elsewhere; cd elsewhere", "does not see the output folder"),
    ],
)
def test_a_failure_on_one_rank_ends_all_with_one_message(solve, tmp_path, mishap, words):
    (tmp_path / "case.yaml").write_text(CAVITY)
    *launcher, program = command("lbm-solve", ranks=2)
    script = f'if [ $OMPI_COMM_WORLD_RANK = 1 ]; then {mishap}; fi; exec "$0" "$1"'
    started = Started([*launcher, "sh", "-c", script, program, tmp_path / "case.yaml"], tmp_path)
    said = started.finish(expect=1).stderr
    assert said.count("error: ") == said.count(words) == 1


def test_a_failure_in_the_time_loop_is_said_once_and_recorded(solve):
    broken = settings(boundaries__y_max__time_factor="1 + 0 * sqrt(0.5 - t)")
    run = solve(CAVITY, *broken, ranks=2, expect=2)
    assert run.stderr.count("time_factor") == 1
    assert run.summary["status"] == "failed"
    assert list(run.table()["step"])[:2] == [0, 100]


def test_progress_is_a_bar_on_a_terminal_and_lines_in_a_log(solve):
    brief = [*ENDLESS, *settings(run__max_minutes=0.05)]
    log = solve(CAVITY, *brief, ranks=2, expect=75).stdout
    assert "\x1b" not in log
    screen, terminal = pty.openpty()
    words = command("lbm-solve", "input.yaml")
    subprocess.run(words, cwd=solve.cwd, env=environment(), stdout=terminal, check=True)
    assert re.search(
        rb"\r\[#*\.*\] +\d+% step \d+, [\d.]+ MLUPS, .* left", os.read(screen, 1 << 16)
    )
    assert (solve.cwd / "output/input/summary.json").exists()


def test_a_fresh_run_moves_or_deletes_only_its_own_files(solve):
    folder = solve(CAVITY).folder
    first = contents(folder)
    mine = {"notes.txt": b"a", "images/speed.png": b"b", "fluxes/mine.csv": b"step\n900\n"}
    for name, data in mine.items():
        (folder / name).write_bytes(data)

    before = contents(folder)
    for looking in ("--dry-run", "--emit-kernel", "--verify"):
        solve(CAVITY, looking)
    solve(CAVITY, *settings(initial__pressure="1 / (x - 0.025)^0.5 / 0"), expect=2)
    assert contents(folder) == before

    solve(CAVITY, *settings(run__steps=10))
    assert contents(folder / "previous-1").keys() == first.keys()
    assert (folder / "previous-1/monitor.csv").read_bytes() == first["monitor.csv"]
    solve(CAVITY, *settings(run__steps=20))
    run = solve(CAVITY, *settings(run__steps=30), "--overwrite")
    assert [path.name for path in run.files("previous-*")] == ["previous-1", "previous-2"]
    assert [path.name for path in run.files("checkpoints/*")] == ["checkpoint_000000030.h5"]
    solve(CAVITY, *settings(run__steps=40), "--restart")
    assert mine.items() <= contents(folder).items()


def test_a_file_of_the_user_is_never_replaced(solve, tmp_path):
    (tmp_path / "case.yaml").write_text(CAVITY)
    run = solve(tmp_path / "case.yaml", "--overwrite", output=".", expect=2)
    assert "did not write" in run.stderr
    assert (tmp_path / "case.yaml").read_text() == CAVITY


def test_a_folder_that_cannot_be_made_is_named_once(solve):
    run = solve(CAVITY, output="input.yaml/out", ranks=2, expect=1)
    assert run.stderr.count("cannot write input.yaml/out") == 1


def test_two_runs_cannot_write_one_folder(solve):
    first = solve.start(CAVITY, *ENDLESS)
    first.wait_until((first.folder / "case.yaml").exists)
    assert "another run" in solve(CAVITY, "--overwrite", expect=1).stderr
    first.process.terminate()
    assert first.finish(expect=75).table()["step"][0] == 0


def test_a_dry_run_checks_a_restart(solve):
    assert not solve(CAVITY, "--dry-run", "--restart").folder.exists()
    solve(CAVITY, *settings(checkpoint__every_steps=300))
    longer = ("--dry-run", "--restart", *settings(run__steps=400))
    assert solve(CAVITY, *longer).stderr == ""
    assert (
        "fluid.reynolds" in solve(CAVITY, *longer, *settings(fluid__reynolds=30), expect=2).stderr
    )


def test_a_flow_that_is_steady_before_its_averages_says_so(solve):
    values = settings(run="{time: 100, steady: 1e-3}", output__averages__start_time=90)
    (warning,) = solve(CAVITY, *values).summary["warnings"]
    assert "before the averages took a sample" in warning
