"""Twenty cases of the survey, its exact answers, and that it can fail."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest
from runner import ROOT, command, environment

sys.path.insert(0, str(ROOT / "scripts"))
from surveying import report  # noqa: E402
from surveying.draw import COLLISIONS, FAMILIES, draw, family_of  # noqa: E402
from surveying.families.poiseuille import INLETS  # noqa: E402
from surveying.families.pulsatile import Modes  # noqa: E402
from surveying.outcome import Outcome  # noqa: E402

# Chosen for its variety and low cost, before any of its cases had run.
SEED = 136


def survey(*arguments):
    words = [ROOT / "scripts/survey", "--solver", shlex.join(command("lbm-solve")), *arguments]
    return subprocess.run(list(map(str, words)), env=environment(), capture_output=True, text=True)


@pytest.mark.parametrize("index", range(20), ids=lambda index: f"{index}-{family_of(index)}")
def test_an_ordinary_case_is_right(index, tmp_path):
    done = survey("--seed", SEED, "--only", index, "--results", tmp_path / "results.json")
    (record,) = json.loads((tmp_path / "results.json").read_text())
    # One is a pulse with bgk, whose short time step takes it out of that collision's range.
    assert record["verdict"] == ("right, warned" if index == 16 else "right"), done.stdout


def test_those_cases_hold_every_family_collision_and_inlet():
    trials = [draw(SEED, index) for index in range(20)]
    assert {family_of(index) for index in range(20)} == set(FAMILIES)
    assert {trial.setting.collision for trial in trials} == set(COLLISIONS)
    assert {trial.choices.get("inlet") for trial in trials} >= set(INLETS)


def test_cases_repeat_and_stay_in_their_ranges():
    for index in range(60):
        trial = draw(SEED, index)
        assert trial.case() == draw(SEED, index).case() != draw(SEED + 1, index).case()
        assert trial.setting.cells_across >= 12
        assert 0.01 <= trial.setting.cell_reynolds <= 20


@pytest.mark.parametrize("is_pipe", [False, True])
def test_the_pulsatile_answer_becomes_womersleys(is_pipe):
    womersley = 5
    frequency, k = 4 * womersley**2, womersley * np.sqrt(1j)
    if is_pipe:
        terms = np.cumprod([1, *((k / 2 / n) ** 2 for n in range(1, 40))])
        lag = np.sum(terms / np.arange(1, 41)) / np.sum(terms)  # 2 I1(k) / (k I0(k))
    else:
        lag = np.tanh(k) / k
    times = np.linspace(3, 3.1, 20)
    exact = np.imag((1 - lag) / (1j * frequency) * np.exp(1j * frequency * times))
    modes = Modes.of(is_pipe, diffusion_time=1)
    assert modes.response(times, 0, frequency) @ modes.in_mean == pytest.approx(exact, abs=1e-7)


def outcome(error, *warnings, status=0):
    errors = {"velocity": 0.001, "drag": error} if status == 0 else {}
    return Outcome(1, 0, "obstacle", "trt", 40, 1, {}, {}, errors, list(warnings), status)


def test_verdicts():
    cause = "a.yaml:3: fluid.viscosity: the flow is under-resolved. See output.fields."
    upkeep = "a.yaml: checkpoint.keep: the disk is nearly full."
    assert outcome(0.009).verdict == "right"
    assert outcome(0.009, cause).verdict == "right, warned"
    assert outcome(-0.011, cause).verdict == "wrong, warned"
    assert outcome(-0.011, upkeep).verdict == "wrong in silence"
    assert outcome(float("nan")).verdict == "wrong in silence"
    assert outcome(0, cause, status=3).verdict == "diverged"
    assert outcome(0, status=2).verdict == "failed"
    allowed = outcome(0.02)
    allowed.allowances = {"velocity": 0.1}
    assert allowed.verdict == "wrong in silence"
    allowed.allowances = {"drag": 0.011}
    assert allowed.verdict == "right" and allowed.needs_allowance
    assert report.passed([outcome(0)] * 19 + [outcome(0, cause), outcome(1, cause)])
    assert not report.passed([outcome(0)] * 18 + [outcome(0, cause)])


def test_a_wrong_flow_fails_the_survey_and_reaches_the_table(tmp_path):
    # Between walls that are faces, the flow rate is in inverse proportion to the viscosity.
    index = 46
    viscosity = draw(1, index).setting.viscosity
    results = tmp_path / "results.json"
    wrong = f"fluid.viscosity={1.25 * viscosity}"
    done = survey("--only", index, "--set", wrong, "--results", results)
    assert done.returncode == 1 and "case file: " in done.stdout, done.stdout + done.stderr
    (record,) = json.loads(results.read_text())
    assert record["verdict"] == "wrong in silence"
    assert record["errors"]["flow rate"] == pytest.approx(-0.2, abs=0.01)
    (row,) = survey("--table", results).stdout.splitlines()[2:]
    collision, band, count, median = (cell.strip() for cell in row.split("|")[1:5])
    assert (collision, band, count) == ("`recursive`", "1 to 5", "1")
    assert float(median) == pytest.approx(20, abs=1)
