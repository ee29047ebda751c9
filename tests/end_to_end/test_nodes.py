"""Launchers, and ranks that do not all see the same machine."""

import os
import subprocess

import pytest
from nodes import Nodes
from runner import BUILD, Started, command
from small_cases import CAVITY, assert_same_results, settings

WITH_TABLE = CAVITY.replace("[1, 0]}", "[1, 0], time_factor: {table: lid.csv}}")


@pytest.fixture
def nodes(tmp_path_factory):
    pair = Nodes(tmp_path_factory.mktemp("nodes"))
    try:
        try:
            pair.start()
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            pytest.skip(f"two nodes need root, namespaces and iproute2: {error}")
        yield pair
    finally:
        pair.stop()


def case_in(folder, text=CAVITY, table="0,0\n1,1\n"):
    folder.mkdir(exist_ok=True)
    (folder / "lid.csv").write_text(table)
    (folder / "lid.yaml").write_text(text)
    return folder / "lid.yaml"


def test_two_nodes_give_one_ranks_bits(nodes, solve, tmp_path):
    case = case_in(tmp_path / "case")
    outputs = settings(output__fields__every_steps=100, output__images__every_steps=100)
    first_leg = (*settings(run__steps=200), "--halo", "mpi")
    nodes.solve(case, *outputs, *first_leg, cwd=tmp_path, ranks_per_node=2)
    run = nodes.solve(
        case, *outputs, "--restart", "--halo", "shared", cwd=tmp_path, ranks_per_node=2
    )
    assert "shared within a node, mpi between nodes" in run.stdout
    assert (run.summary["ranks"], run.summary["first_step"]) == (4, 200)
    assert_same_results(run, solve(case, *outputs, output="alone"))


def test_a_node_with_little_shared_memory_leaves_the_halos_to_mpi(nodes, tmp_path):
    nodes.on(1, "mount", "-t", "tmpfs", "-o", "size=512k", "none", "/dev/shm")
    run = nodes.solve(case_in(tmp_path / "case"), cwd=tmp_path, ranks_per_node=2)
    assert run.summary["halo"] == "mpi"
    assert "shared cannot work: the room in /dev/shm on node-b is 0 MiB" in run.stdout


def test_a_folder_that_one_node_cannot_see_is_found_at_the_start(nodes, tmp_path):
    case = case_in(tmp_path / "case")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    # The other node has a folder of that name, as an earlier run would leave it.
    nodes.on(1, "mount", "-t", "tmpfs", "none", scratch)
    nodes.on(1, "mkdir", scratch / "out")
    nodes.on(1, "touch", scratch / "out/.lbm-solve")
    run = nodes.solve(case, cwd=scratch, expect=1)
    assert run.stderr.count("rank 1 on node-b does not see the output folder") == 1
    assert [file.name for file in run.files("*")] == [".lbm-solve"]


def test_a_file_that_differs_on_one_node_is_named(nodes, tmp_path):
    case = case_in(tmp_path / "here", WITH_TABLE)
    stale = case_in(tmp_path / "there", WITH_TABLE, table="0,0\n1,2\n")
    nodes.on(1, "mount", "--bind", stale.parent, case.parent)
    run = nodes.solve(case, cwd=tmp_path, expect=2)
    assert run.stderr.count("lid.csv has different content for rank 1 on node-b") == 1


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ({"text": WITH_TABLE.replace("reynolds: 20", "reynolds: 25")}, "reynolds: 25"),
        ({"text": WITH_TABLE.replace("steps: 300", "steps: 400")}, "steps: 400"),
        ({"text": WITH_TABLE, "table": "0,0\n1,2\n"}, "time_factor.table"),
        ({"text": WITH_TABLE + "# A remark.\n"}, None),
    ],
)
def test_ranks_must_read_the_same_input(tmp_path, other, named):
    cases = case_in(tmp_path / "one", WITH_TABLE), case_in(tmp_path / "two", **other)
    first, second = (["-n", "1", BUILD / "bin/lbm-solve", case, "--dry-run"] for case in cases)
    started = Started(["mpirun", "--oversubscribe", *first, ":", *second], tmp_path)
    run = started.finish(expect=2 if named else 0)
    if named:
        assert run.stderr.count("error: ") == 1
        assert named in run.stderr and "rank 1" in run.stderr


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_ranks_that_mpi_did_not_join_are_refused(solve, variable):
    run = solve(CAVITY, env={variable: "4"}, expect=1)
    assert f"started 4 ranks ({variable})" in run.stderr
    assert not run.folder.exists()
    solve(CAVITY, "--dry-run", env={variable: "1"})


def test_one_rank_may_be_launched_inside_a_larger_step(tmp_path):
    words = ["mpirun", "-n", "1", *command("lbm-solve", case_in(tmp_path), "--dry-run")]
    assert Started(words, tmp_path, env={"SLURM_STEP_NUM_TASKS": "4"}).finish().stderr == ""


def test_a_binding_that_cannot_be_lifted_is_named(solve):
    cores = os.sched_getaffinity(0)
    if len(cores) < 2:
        pytest.skip("there is only one core")
    # As Open MPI 5 starts a rank: bound, with no word of why.
    bound = {
        "prefix": ("taskset", "--cpu-list", str(min(cores))),
        "env": {"OMPI_COMM_WORLD_LOCAL_SIZE": "1"},
    }
    assert "--bind-to none" in solve(CAVITY, "--device", "cpu", **bound).stderr
    assert solve(CAVITY, "--device", "cpu", prefix=bound["prefix"]).stderr == ""


def test_ranks_must_have_the_same_options(tmp_path):
    case = case_in(tmp_path / "one", WITH_TABLE)
    first, second = (
        ["-n", "1", BUILD / "bin/lbm-solve", case, "--halo", halo] for halo in ("mpi", "shared")
    )
    run = Started(["mpirun", "--oversubscribe", *first, ":", *second], tmp_path).finish(expect=2)
    assert run.stderr.count("has: --halo shared") == 1
