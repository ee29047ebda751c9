"""The transports for halos, and ranks that outnumber their GPUs."""

import os
import signal
import time
from pathlib import Path

import pytest
from runner import TIMEOUT, pretended_gpu
from small_cases import CAVITY, CHANNEL, ENDLESS, PACKING, assert_same_results, settings, slow

MOMENTS = settings(method__storage="moments")
CUT = settings(domain__decomposition=[2, 1])
NO_WINDOWS = {"OMPI_MCA_osc": "pt2pt"}


def halo_line(run):
    (line,) = (line for line in run.stdout.splitlines() if line.startswith("Halos"))
    return line


def is_alive(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.fixture(scope="module")
def packing(solve_once):
    return solve_once(PACKING, *MOMENTS, output="packing")


@pytest.fixture(scope="module")
def cavity(solve_once):
    return solve_once(CAVITY, output="cavity", env=pretended_gpu())


@pytest.mark.parametrize("halo", ["mpi", "shared"])
@pytest.mark.parametrize(
    "cut",
    [
        [1, 1, 2],
        slow([3, 1, 1]),
        slow([1, 2, 2]),
        slow([1, 5, 1]),
        slow([2, 3, 1]),
        slow([1, 1, 7]),
        slow([2, 2, 2]),
    ],
    ids=str,
)
def test_a_host_transport_gives_one_ranks_bits(solve, packing, halo, cut):
    ranks = cut[0] * cut[1] * cut[2]
    arguments = ("--halo", halo, *MOMENTS, *settings(domain__decomposition=cut))
    run = solve(PACKING, *arguments, ranks=ranks)
    assert run.summary["halo"] == halo
    assert_same_results(run, packing)


@pytest.mark.parametrize(
    ("case", "model", "cut"),
    [
        (PACKING, MOMENTS, [2, 1, 2]),
        slow(CHANNEL, settings(method__storage="moments", method__precision="half"), [2, 2]),
        slow(PACKING, settings(method__precision="double"), [2, 2, 1]),
    ],
    ids=["moments", "half-moments", "double"],
)
def test_device_memory_gives_one_ranks_bits(solve, case, model, cut):
    arguments = ("--halo", "device", *model, *settings(domain__decomposition=cut))
    run = solve(case, *arguments, ranks=4, env=pretended_gpu())
    assert (run.summary["halo"], run.summary["working_ranks"]) == ("device", 4)
    assert_same_results(run, solve(case, *model, output="alone", env=pretended_gpu()))


def test_auto_takes_the_fastest_and_says_what_each_took(solve, cavity):
    run = solve(CAVITY, *CUT, ranks=2, env=pretended_gpu())
    findings = halo_line(run).partition("(")[2].split("; ")
    times = {words[0]: float(words[2]) for words in map(str.split, findings)}
    assert list(times) == ["mpi", "shared", "device"]
    assert times[run.summary["halo"]] == min(times.values())
    assert_same_results(run, cavity)


def test_a_transport_that_moves_wrong_values_is_not_used(solve, cavity):
    faulty = pretended_gpu(fault="copies")
    run = solve(CAVITY, *CUT, ranks=2, env=faulty)
    assert run.summary["halo"] in ("mpi", "shared")
    assert "device failed its self-test" in halo_line(run)
    assert run.stderr.count("the device transport for halos is not used") == 1
    assert_same_results(run, cavity)

    named = solve(CAVITY, *CUT, "--halo", "device", ranks=2, env=faulty, expect=1)
    assert named.stderr.count("--halo device: rank 0 received wrong values") == 1
    assert_same_results(run, cavity)


def test_a_self_test_that_breaks_the_device_names_the_way_round_it(solve, cavity):
    faulty = pretended_gpu(fault="breaks")
    broken = solve(CAVITY, *CUT, ranks=2, env=faulty, expect=1)
    assert broken.stderr.count("left a device unusable. Use --halo shared") == 1
    assert_same_results(solve(CAVITY, *CUT, "--halo", "shared", ranks=2, env=faulty), cavity)


def test_a_copy_that_fails_on_one_rank_in_the_self_test_ends_all(solve):
    run = solve(CAVITY, *CUT, ranks=2, env=pretended_gpu(fault="loses"), expect=1)
    assert run.stderr.count("error: on rank 1") == 1


def test_a_cut_keeps_the_vorticity_on_a_device_without_double_precision(solve):
    env = pretended_gpu(fault="singles")
    fields = settings(output__fields="{quantities: [vorticity]}", method__lattice_velocity=0.07)
    alone = solve(CAVITY, *fields, output="alone", env=env)
    assert_same_results(solve(CAVITY, *fields, *CUT, ranks=2, env=env), alone)


def test_memory_is_planned_for_the_rank_that_holds_the_averages(solve):
    def planned(region):
        averages = settings(domain__cells=[2400, 2000], output__averages=f"{{region: {region}}}")
        run = solve(CAVITY, *CUT, *averages, "--dry-run", "--ranks", "2")
        (line,) = (line for line in run.stdout.splitlines() if line.startswith("Memory"))
        return line

    first = planned("{min: [0, 0], max: [0.6, 1]}")
    assert planned("{min: [0.6, 0], max: [1.2, 1]}") == first
    assert planned("{min: [0, 0], max: [0.1, 0.1]}") != first


def test_transports_that_cannot_start_leave_mpi(solve, cavity):
    env = pretended_gpu(fault="refuses") | NO_WINDOWS
    run = solve(CAVITY, *CUT, ranks=2, env=env)
    assert run.summary["halo"] == "mpi"
    assert "shared cannot work: the MPI library gives no shared window" in halo_line(run)
    assert "device cannot work: OpenCL cannot import" in halo_line(run)
    assert_same_results(run, cavity)

    named = solve(CAVITY, *CUT, "--halo", "shared", ranks=2, env=env, expect=1)
    assert named.stderr.count("OMPI_MCA_osc") == 1


def test_a_window_whose_file_cannot_be_made_leaves_no_rank_waiting(solve, cavity):
    env = {"OMPI_MCA_osc_sm_backing_directory": str(solve.cwd / "missing")}
    run = solve(CAVITY, *CUT, ranks=2, env=env)
    assert "osc_sm_backing_directory, cannot be written" in halo_line(run)
    assert_same_results(run, cavity)

    # Its halos are larger than any file that MPI or the compiler writes.
    flat = settings(domain="{size: [1, 150000], cells: [4, 600000], decomposition: [2, 1]}")
    limit = ("prlimit", f"--fsize={2**24}")
    named = solve(CAVITY, *flat, "--halo", "shared", ranks=2, prefix=limit, expect=1)
    assert named.stderr.count("ulimit -f") == 1


def test_a_cpu_has_no_device_transport(solve):
    run = solve(CAVITY, "--halo", "device", "--device", "cpu", ranks=2, expect=2)
    assert run.stderr.count("Use --halo shared") == 1


@pytest.mark.parametrize("halo", ["shared", "device"])
def test_a_killed_rank_ends_the_others_and_leaves_no_memory(solve, halo):
    started = solve.start(CAVITY, *CUT, *ENDLESS, "--halo", halo, ranks=2, env=pretended_gpu())
    started.wait_until((started.folder / "summary.json").exists)
    ranks = started.ranks()
    maps = Path(f"/proc/{ranks[0]}/maps").read_text().splitlines()
    ours = [line for line in maps if "/dev/shm/osc_sm" in line or "/memfd:pretended" in line]
    # Memory that has no name goes with the last process that maps it.
    assert ours and all(line.endswith("(deleted)") for line in ours)
    os.kill(ranks[1], signal.SIGKILL)
    assert started.finish(expect=None).status != 0
    # mpirun does not wait for the ranks that it kills.
    deadline = time.monotonic() + TIMEOUT
    while any(is_alive(pid) for pid in ranks):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_ranks_beyond_the_gpus_sleep(solve, cavity):
    run = solve(CAVITY, ranks=3, env=pretended_gpu())
    assert [run.summary[key] for key in ("ranks", "working_ranks", "halo")] == [3, 1, "none"]
    assert "2 of the 3 ranks sleep" in run.stdout
    assert run.summary["warnings"] == []
    assert_same_results(run, cavity)

    shared = solve(CAVITY, "--share-gpu", ranks=2, env=pretended_gpu())
    assert shared.summary["working_ranks"] == 2
    assert "share one GPU" in shared.stderr
    assert_same_results(shared, cavity)


@pytest.mark.parametrize("rank", [0, 1])
def test_a_signal_to_either_a_working_or_a_sleeping_rank_stops_the_run(solve, rank):
    started = solve.start(CAVITY, *ENDLESS, ranks=2, env=pretended_gpu())
    started.wait_until((started.folder / "summary.json").exists)
    os.kill(started.ranks()[rank], signal.SIGUSR2)
    run = started.finish(expect=75)
    assert "SIGUSR2" in run.summary["message"]
    assert run.files("checkpoints/*.h5")


def test_sleeping_ranks_end_as_the_working_ones_do(solve):
    started = solve.start(CAVITY, *ENDLESS, ranks=3, env=pretended_gpu())
    started.wait_until((started.folder / "summary.json").exists)
    started.process.send_signal(signal.SIGUSR1)
    assert started.finish(expect=75).summary["status"] == "stopped"

    other = ("--restart", *settings(fluid__reynolds=30))
    refused = solve(CAVITY, *other, ranks=3, env=pretended_gpu(), expect=2)
    assert refused.stderr.count("error:") == 1
