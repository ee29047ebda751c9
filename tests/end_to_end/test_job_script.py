"""production.sbatch without SLURM, with small scripts in place of its commands."""

import os
import signal

import pytest
from runner import BUILD, ROOT, Started
from small_cases import CAVITY, ENDLESS, settings

# As MPICH's mpirun: it passes USR1 on, and takes the ranks with it when another signal ends it.
LAUNCHER = """
"$@" &
trap 'kill -USR1 $!' USR1
trap 'kill -KILL $!; exit 1' USR2 TERM
wait $!
status=$?
if ((status > 128)); then wait $!; status=$?; fi
exit $status
"""


@pytest.fixture
def submit(solve, tmp_path):
    def start(*args, state="RUNNING", launcher="strict-launcher"):
        tools = tmp_path / "tools"
        tools.mkdir(exist_ok=True)
        scripts = {"squeue": f"echo {state}", "scontrol": "", "strict-launcher": LAUNCHER}
        for name, text in scripts.items():
            (tools / name).write_text(f"#!/bin/bash\n{text}\n")
            (tools / name).chmod(0o755)
        (tmp_path / "lid.yaml").write_text(CAVITY)
        env = {
            "PATH": f"{tools}:{BUILD / 'bin'}:{os.environ['PATH']}",
            "SLURM_JOB_ID": "1",
            "LBM_DEVICE": "cpu",
            "LBM_LAUNCH": launcher,
            "HWLOC_COMPONENTS": "",
        }
        words = ["bash", ROOT / "jobs/production.sbatch", "lid.yaml", *args]
        solve.started.append(Started(words, tmp_path, tmp_path / "output/lid", env))
        return solve.started[-1]

    return start


@pytest.mark.parametrize(
    ("name", "state", "launcher"),
    [
        ("SIGUSR2", "RUNNING", "strict-launcher"),
        ("SIGTERM", "COMPLETING", "strict-launcher"),
        ("SIGUSR1", "RUNNING", "env -u SLURM_JOB_ID mpirun --oversubscribe -n 2"),
    ],
)
def test_a_signal_to_the_script_leaves_a_checkpoint(submit, name, state, launcher):
    started = submit(*ENDLESS, *settings(run__max_minutes=1), state=state, launcher=launcher)
    started.wait_until((started.folder / "case.yaml").exists)
    os.kill(started.process.pid, signal.Signals[name])
    run = started.finish(expect=75)
    assert run.summary["message"] == "SIGUSR1"
    assert run.files("checkpoints/*.h5")
    assert ("Requeued" in run.stdout) == (state == "RUNNING")


def test_a_job_begins_from_another_runs_state_only_once(submit, solve):
    (state,) = solve(CAVITY).files("checkpoints/*.h5")
    for first, end in [(300, 400), (400, 500)]:
        run = submit("--restart-from", state, *settings(run__steps=end)).finish()
        assert run.summary["first_step"] == first
    assert list(run.table()["step"]) == [300, 400, 500]
