"""The scripts in jobs/, as shipped, under a real SLURM."""

import json
import os

import pytest
from runner import BUILD, Run
from slurm import Slurm, wait_for

pytestmark = pytest.mark.slurm

# The lid never settles, so a step lost or repeated would show.
CASE = """
domain: {size: [1, 1], cells: [64, 64]}
fluid: {viscosity: 0.002}
boundaries: {y_max: {type: wall, velocity: [1, 0], time_factor: sin(t)}}
output: {monitor: {every_steps: 1000}}
run: {steps: %d}
"""
ENDLESS = 10**9


@pytest.fixture
def slurm(tmp_path_factory):
    cluster = Slurm(tmp_path_factory.mktemp("slurm"))
    cluster.env |= {"PATH": f"{BUILD / 'bin'}:{os.environ['PATH']}", "LBM_DEVICE": "cpu"}
    try:
        cluster.start()
        yield cluster
        cluster("scancel", "--partition=main")
        cluster.wait_until_empty()
    finally:
        cluster.stop()


class Production:
    def __init__(self, slurm, folder, *args, **options):
        self.slurm = slurm
        self.case = folder / "my case.yaml"
        self.case.write_text(CASE % ENDLESS)
        self.job = slurm.submit("production.sbatch", self.case, *args, cwd=folder, **options)
        self.log = folder / f"lbm-solve-{self.job}.log"
        self.run = Run(0, "", "", folder / "output" / "my case")

    def wait_for_status(self, status):
        def reached():
            assert self.slurm("squeue", "--noheader"), self.log.read_text()
            return self.run.files("summary.json") and self.run.summary["status"] == status

        wait_for(reached)


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_requeued_job_ends_in_the_unbroken_runs_bits(slurm, solve, tmp_path, launcher):
    if launcher == "srun":
        # SLURM may signal up to a minute early, and looks every 30 s.
        options = ["--time=3", "--signal=B:USR2@140"]
        production = Production(slurm, tmp_path, options=options)
    else:
        production = Production(slurm, tmp_path, env={"LBM_LAUNCH": "mpirun --bind-to none"})
        production.wait_for_status("running")
        slurm("scancel", "--batch", "--signal=USR2", production.job)
    production.wait_for_status("stopped")

    # How far the first part gets depends on the machine, so the end is set while the job waits.
    steps = production.run.summary["steps"] + 1500
    production.case.write_text(CASE % steps)
    assert slurm.outcome(production.job) == ("COMPLETED", 0, 1), production.log.read_text()
    assert "part 1" in production.log.read_text() and "part 2" in production.log.read_text()

    requeued, unbroken = production.run, solve(production.case)
    assert (requeued.summary["steps"], requeued.summary["ranks"]) == (steps, 2)
    for read in (Run.fields, Run.checkpoint, Run.table):
        assert read(requeued).keys() == read(unbroken).keys()
        for name, values in read(unbroken).items():
            assert read(requeued)[name].tobytes() == values.tobytes(), name


def test_a_cancelled_job_leaves_a_checkpoint_and_stays_cancelled(slurm, tmp_path):
    production = Production(slurm, tmp_path)
    production.wait_for_status("running")
    slurm("scancel", production.job)
    state, _, requeues = slurm.outcome(production.job)
    assert (state, requeues) == ("CANCELLED", 0)
    assert production.run.summary["status"] == "stopped"
    assert production.run.files("checkpoints/checkpoint_*.h5")


def test_a_failing_job_is_not_requeued(slurm, tmp_path):
    production = Production(slurm, tmp_path, "--set", "fluid.viscosty=1")
    assert slurm.outcome(production.job) == ("FAILED", 2, 0)
    assert production.log.read_text().count("did you mean viscosity?") == 1


def test_requeues_are_limited(slurm, tmp_path):
    limit = {"LBM_MOST_REQUEUES": "1"}
    production = Production(slurm, tmp_path, "--set", "run.max_minutes=0.01", env=limit)
    assert slurm.outcome(production.job) == ("FAILED", 75, 1)
    assert "Submit it again" in production.log.read_text()


@pytest.mark.parametrize("kind", ["weak", "strong"])
def test_a_scaling_job_measures_one_and_two_ranks(slurm, tmp_path, kind):
    quick = "--lattice D2Q9 --samples 2 --seconds 0.02 --predict none".split()
    job = slurm.submit(f"{kind}-scaling.sbatch", *quick, cwd=tmp_path, env={"LBM_SIZE": "32"})
    stem = tmp_path / f"{kind}-scaling-{job}"
    assert slurm.outcome(job) == ("COMPLETED", 0, 0), stem.with_suffix(".log").read_text()
    results = json.loads(stem.with_suffix(".json").read_text())["results"]
    assert [(row["ranks"], row["source"]) for row in results] == [(1, "measured"), (2, "measured")]
    assert all(row["mlups"] > 0 for row in results)
    assert "<svg" in stem.with_suffix(".svg").read_text()
