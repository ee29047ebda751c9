"""The validation suite's quick tier, and that the suite can fail."""

import json
import shlex
import subprocess

import pytest
from runner import ROOT, command, environment


def validate(*arguments, solver=()):
    words = [ROOT / "scripts/validate", "--solver", shlex.join(command("lbm-solve", *solver))]
    return subprocess.run([*words, *arguments], env=environment(), capture_output=True, text=True)


QUICK = [line.split()[0] for line in validate("--list", "--tier", "quick").stdout.splitlines()]


def test_the_quick_tier_is_listed():
    assert "cavity-re100" in QUICK


@pytest.mark.parametrize("name", QUICK)
def test_case_meets_its_limits(name, tmp_path):
    done = validate(name, "--results", tmp_path / "results.json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"ok   {name}: " in done.stdout


def test_a_wrong_flow_and_a_failed_run_are_both_reported(tmp_path):
    # The force is 1% too strong for the 2D case, and has too few components for the 3D one.
    results = tmp_path / "results.json"
    wrong = ["--set", "fluid.acceleration=[8.08, 0]"]
    done = validate("poiseuille-d2q9", "poiseuille-d3q19", "--results", results, solver=wrong)
    assert done.returncode == 1
    assert "MISS poiseuille-d2q9" in done.stdout
    assert "FAIL poiseuille-d3q19" in done.stdout
    (row,) = json.loads(results.read_text())["poiseuille-d2q9"]["rows"]
    assert row["error"] == pytest.approx(0.01, rel=0.01)
