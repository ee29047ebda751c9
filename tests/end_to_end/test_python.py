"""The module lbm_solve, each script in a process of its own."""

import os
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from runner import ROOT, Started, datasets, launcher, pretended_gpu
from small_cases import CAVITY, CHANNEL, settings

PRELUDE = """
import numpy as np, pytest, yaml
import lbm_solve as lbm
"""


@pytest.fixture
def script(tmp_path):
    """Starts Python on a text, beside cavity.yaml and channel.yaml."""
    (tmp_path / "cavity.yaml").write_text(CAVITY)
    (tmp_path / "channel.yaml").write_text(CHANNEL)
    started = []

    def start(text, ranks=1, before="", env=None):
        (tmp_path / "script.py").write_text(before + PRELUDE + textwrap.dedent(text))
        words = [*launcher(ranks), sys.executable, "script.py"]
        started.append(Started(words, tmp_path, tmp_path / "python", env))
        return started[-1]

    yield start
    for each in started:
        each.kill()


def test_solve_and_stepping_give_the_commands_bits(solve, script, tmp_path):
    command = solve(CHANNEL, *settings(run__steps=300, fluid__density=3))
    run = script("""
        changes = {"run.steps": np.int64(300), "fluid.density": 3.0}
        case = yaml.safe_load(open("channel.yaml"))
        result = lbm.solve(case, set=changes, output="python", quiet=True)
        assert result.summary["status"] == "finished" and "Forces" in result._repr_html_()
        forces = result.table("forces/rod")
        with lbm.Simulation("channel.yaml", set=changes) as run:
            run.advance(steps=7)
            run.advance(time=293 * run.time_step)
            assert (run.step, run.time) == (300, pytest.approx(forces["time"][-1]))
            for name in ("velocity", "pressure", "vorticity", "heat", "solid"):
                assert np.array_equal(run.field(name), result.field(name))
            assert run.force("rod") == pytest.approx([forces["fx"][-1], forces["fy"][-1], 0])
            assert run.torque("rod")[2] == pytest.approx(forces["mz"][-1])
        assert result.field("mean_heat").shape == (1, 19, 37)
        np.save("velocity.npy", result.field("velocity"))
    """).finish()
    assert np.array_equal(np.load(tmp_path / "velocity.npy"), command.fields()["velocity"])
    for table in ("monitor.csv", "forces/rod.csv"):
        assert (run.folder / table).read_bytes() == (command.folder / table).read_bytes()
    assert not (tmp_path / "output").exists()


def test_errors_have_the_commands_words_and_leave_the_module_usable(solve, script, tmp_path):
    said = solve(tmp_path / "cavity.yaml", "--set", "fluid.reynolds=-1", expect=2).stderr
    run = script("""
        import multiprocessing, os
        with pytest.raises(lbm.InputError) as caught:
            lbm.solve(os.path.abspath("cavity.yaml"), set={"fluid.reynolds": -1})
        print("error:", caught.value)
        run = lbm.Simulation("cavity.yaml")
        for mistake, words in [
            (lambda: run.field("velcity"), "use velocity"),
            (lambda: run.field("velocity", level=1), "no level 1"),
            (lambda: run.force("rod"), "no body"),
            (lambda: run.advance(steps=1, time=1), "either"),
            (lambda: run.set_field("velocity", np.zeros((24, 20, 3))), "give .1, 20, 24, 3."),
            (lambda: run.set_field("pressure", np.nan), "not finite"),
            (lambda: lbm.solve({"run": {1, 2}}), "cannot hold"),
        ]:
            with pytest.raises(lbm.InputError, match=words):
                mistake()
        for _ in range(10):
            run.advance(time=1.4 * run.time_step)
        assert run.step == 14
        with pytest.warns(lbm.FlowWarning, match="transpose"):
            block = {"bodies.a": {"shape": "voxels", "array": "a"}}
            lbm.Simulation("cavity.yaml", set=block, arrays={"a": np.eye(24, 20, dtype=bool)})
        with multiprocessing.get_context("fork").Pool(1) as pool:
            with pytest.raises(lbm.Error, match="spawn"):
                pool.apply(lbm.solve, ["cavity.yaml"])
        run.set_field("velocity", np.random.default_rng(1).normal(0, 1e3, (20, 24, 2)))
        for _ in range(2):
            with pytest.raises(lbm.Diverged, match="diverged"):
                run.advance(400)
        run.close()
        with pytest.raises(lbm.Error, match="closed"):
            run.advance(1)
        assert lbm.solve("cavity.yaml", quiet=True).summary["steps"] == 300
    """).finish()
    assert run.stdout == said


@pytest.mark.slow
@pytest.mark.parametrize(
    "refine", [[], [{"level": 1, "shape": "box", "min": [2, 2], "max": [4, 4]}]]
)
def test_a_field_that_is_set_decays_as_it_must(script, refine):
    script(
        f"""
        run = lbm.Simulation({{
            "domain": {{"size": ["2 * pi"] * 2, "cells": [48, 48], "periodic": ["x", "y"]}},
            "fluid": {{"viscosity": 0.05, "density": 7}},
            "scalars": {{"T": {{"diffusivity": 0.1, "initial": "300 + sin(x)"}}}},
            "method": {{"max_velocity": 1}},
        }}, set={{"domain.refine": {refine}}})
        x, y, _ = run.coordinates()
        run.advance(time=1)
        run.set_field("T", 300 + 2 * np.cos(y))
        run.advance(time=2)
        assert np.abs(run.field("T") - 300 - 2 * np.cos(y) * np.exp(-0.2)).max() < 0.01
        heat = run.field("T")
        vortex = np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], axis=-1)
        run.set_field("velocity", vortex)
        run.set_field("pressure", 7 * (np.cos(2 * x) + np.cos(2 * y)) / 4)
        assert np.array_equal(run.field("T"), heat)
        run.advance(time=2)
        assert np.abs(run.field("velocity")[..., :2] - vortex * np.exp(-0.2)).max() < 0.01
        """,
        ranks=2,
    ).finish()


@pytest.mark.slow
def test_an_array_is_the_same_body_as_its_file(script):
    script("""
        mask = np.random.default_rng(2).random((6, 7, 8)) < 0.2
        np.save("rock.npy", mask)
        case = {
            "domain": {"size": [8, 7, 6], "spacing": 1, "periodic": ["x", "y", "z"]},
            "fluid": {"viscosity": 0.1, "acceleration": [1e-5, 0, 0]},
            "method": {"relaxation_time": 0.8},
        }
        fields = []
        for source, array in [
            ({"file": "rock.npy", "solid": {"values": [1]}}, mask),
            ({"array": "rock"}, np.asfortranarray(mask)),
            ({"array": "rock", "solid": {"min": 0.5}}, mask.astype(">f4")),
        ]:
            rock = {"bodies.rock": {"shape": "voxels"} | source}
            run = lbm.Simulation(case, set=rock, arrays={"rock": array})
            run.advance(2000)
            fields.append(run.field("velocity"))
            assert np.array_equal(run.field("solid"), mask)
            assert np.array_equal(fields[0], fields[-1])
            assert run.force("rock")[0] == pytest.approx(1e-5 * (~mask).sum(), rel=1e-3)
        case |= {"run": {"steps": 10}}
        lbm.solve(case, set=rock, arrays={"rock": array})
        with pytest.raises(lbm.InputError, match="bodies.rock.array"):
            lbm.solve(case, set=rock, arrays={"rock": array[::-1]}, restart=True)
    """).finish()


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"bodies.rod.motion": {"displacement": ["0.02 * t", 0]}},
        {"domain.refine": [{"level": 1, "around": "rod", "distance": 2}]},
    ],
)
def test_a_field_that_is_written_back_stays_as_it_was(script, changes):
    script(f"""
        run = lbm.Simulation({{
            "domain": {{"size": [40, 36], "spacing": 1}},
            "fluid": {{"viscosity": 0.05}},
            "reference": {{"pressure": 101325}},
            "method": {{"relaxation_time": 0.65}},
            "scalars": {{"T": {{"diffusivity": 0.05, "initial": 300}}}},
            "bodies": {{"rod": {{"shape": "sphere", "center": [18.3, 18], "radius": 5}}}},
        }}, set={changes})
        run.advance(20)
        for name in ("T", "pressure", "velocity"):
            before = run.field(name)
            run.set_field(name, before)
            assert run.field(name) == pytest.approx(before, abs=1e-7)
        run.set_field("T", run.field("T") + 1)
        run.advance(100)
        heat = run.field("T")[run.field("solid") == 0]
        assert heat == pytest.approx(301, abs=0.05)  # The start leaves sound of a few percent.
        with pytest.warns(lbm.FlowWarning, match="scalars.T.initial"):
            run.set_field("T", 0)
        with pytest.raises(lbm.InputError, match="near that level"):
            run.set_field("pressure", 0)
    """).finish()


WITH_MPI4PY = "from mpi4py import MPI\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        *(
            pytest.param(*each, marks=pytest.mark.slow)
            for each in [(WITH_MPI4PY, ""), ("", WITH_MPI4PY)]
        ),
    ],
    ids=["alone", "after mpi4py", "before mpi4py"],
)
def test_every_rank_gets_the_whole_answer(solve, script, tmp_path, before, after):
    script(
        f"""
        run = lbm.Simulation("cavity.yaml")
        {after}
        run.advance(300)
        with pytest.raises(lbm.InputError, match="different cases"):
            lbm.Simulation("cavity.yaml", set={{"fluid.reynolds": 10 + lbm.rank()}})
        with pytest.raises(lbm.Error, match="same values"):
            run.set_field("pressure", 0.01 * lbm.rank())
        result = lbm.solve("cavity.yaml")
        assert result.summary["ranks"] == 2
        np.save(f"{{lbm.rank()}}.npy", [run.field("velocity"), result.field("velocity")])
        """,
        ranks=2,
        before=before,
    ).finish()
    expected = solve(CAVITY).fields()["velocity"]
    assert all((np.load(tmp_path / f"{rank}.npy") == expected).all() for rank in (0, 1))


@pytest.mark.slow
def test_ranks_that_sleep_get_the_result_and_the_error(script):
    text = """
        assert lbm.solve("cavity.yaml").summary["working_ranks"] == 1
        with pytest.raises(lbm.InputError, match="no file"):
            lbm.solve("cavity.yaml", restart_from="none.h5")
    """
    script(text, ranks=2, env=pretended_gpu()).finish()


@pytest.mark.parametrize("before", ["", pytest.param(WITH_MPI4PY, marks=pytest.mark.slow)])
def test_a_script_that_fails_on_one_rank_leaves_none_waiting(script, before):
    text = """
        with lbm.Simulation("cavity.yaml") as run:
            assert lbm.rank() == 0, "a slip"
            run.advance(100)
    """
    assert "a slip" in script(text, ranks=2, before=before).finish(expect=1).stderr


@pytest.mark.slow
def test_a_call_that_one_rank_makes_alone_is_an_error(script):
    text = """
        run = lbm.Simulation("cavity.yaml")
        if lbm.rank() == 0:
            run.field("speed")
    """
    assert "rank 1 is at the script's end" in script(text, ranks=2).finish(expect=1).stderr


def test_ctrl_c_stops_a_run_that_other_threads_run_beside(script, tmp_path):
    started = script("""
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        run = lbm.Simulation("cavity.yaml")
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            run.advance(10**12)
        step = run.step
        run.advance(1)
        assert run.step == step + 1 > 1
        with pytest.raises(KeyboardInterrupt):
            lbm.solve("cavity.yaml", set={"run.steps": 1e12}, output="python")
    """)
    started.wait_until((tmp_path / "python/summary.json").exists)
    os.kill(started.process.pid, signal.SIGINT)
    run = started.finish()
    assert (run.summary["status"], run.summary["message"]) == ("stopped", "SIGINT")
    assert run.files("checkpoints/*.h5")


@pytest.mark.slow
def test_a_hundred_simulations_hold_their_memory_steady(script):
    script("""
        import os
        def held():
            pages = int(open("/proc/self/statm").read().split()[1])
            return 4096 * pages, len(os.listdir("/proc/self/fd"))
        for count in range(110):
            if count == 10:
                before = held()
            lbm.Simulation("cavity.yaml", set={"domain.cells": [600, 500]}, device="cpu").advance(1)
        # One of them takes 22 MB.
        assert held()[0] - before[0] < 20e6 and held()[1] == before[1], (before, held())
    """).finish()


@pytest.mark.slow
def test_the_polar_is_plotted(tmp_path):
    words = [sys.executable, ROOT / "python/examples/polar.py", "48"]
    lines = Started(words, tmp_path).finish().stdout.splitlines()
    lifts = [float(line.split()[3].rstrip(",")) for line in lines]
    assert len(lifts) == 5 and lifts == sorted(lifts) and lifts[0] < 0 < lifts[2]
    assert (tmp_path / "output/polar/polar.png").is_file()


@pytest.mark.slow
def test_pip_installs_the_checkout_into_an_empty_environment(solve, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", ROOT], check=True)
    expected = solve(CAVITY).fields()
    code = "import lbm_solve; lbm_solve.solve('input.yaml', output='python').field('velocity')"
    Started([python, "-c", code], tmp_path, env={"PYTHONPATH": ""}).finish()
    (file,) = (tmp_path / "python/fields").glob("*.h5")
    assert np.array_equal(datasets(file)["velocity"], expected["velocity"])
    assert list(tmp_path.glob("venv/lib/*/site-packages/lbm_solve/_core.pyi"))
