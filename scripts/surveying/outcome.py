"""Runs a drawn case as a user would, and judges it."""

import json
import math
import os
import re
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from validation.solver import Output

from surveying.draw import draw, family_of
from surveying.trial import Errors

VERDICTS = ["right", "right, warned", "wrong, warned", "wrong in silence", "diverged", "failed"]
MISSES = VERDICTS[3:]
DIVERGED_STATUS = 3
# Warnings about the machine or the run's upkeep excuse no error.
HOUSEKEEPING = re.compile(r"checkpoint\.|output\.\w+|run\.steady|share one GPU|\block")
# The cases are too small to gain from threads.
ONE_CORE = {"POCL_DEVICES": "basic", "POCL_MAX_PTHREAD_COUNT": "1"}


@dataclass
class Outcome:
    seed: int
    index: int
    family: str
    collision: str
    cells_across: float
    cell_reynolds: float
    choices: dict[str, Any]
    case: dict[str, Any]
    errors: Errors = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    status: int = 0
    message: str = ""
    steps: int = 0
    seconds: float = 0
    allowances: Errors = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.index:03}-{self.family}"

    @property
    def bound(self) -> float:
        return max(0.01, 4 / self.cells_across**2)

    def _largest_share(self, allowances: Errors) -> float:
        """It is infinite for a run that gave no number."""
        shares = [
            math.inf if math.isnan(error) else abs(error) / (self.bound + allowances.get(name, 0))
            for name, error in self.errors.items()
        ]
        return max(shares, default=math.inf)

    @property
    def share_of_bound(self) -> float:
        return self._largest_share(self.allowances)

    @property
    def needs_allowance(self) -> bool:
        return self.share_of_bound <= 1 < self._largest_share({})

    @property
    def verdict(self) -> str:
        if self.status == DIVERGED_STATUS:
            return "diverged"
        if not self.errors:
            return "failed"
        if self.share_of_bound <= 1:
            return "right, warned" if self.warnings else "right"
        excused = any(not HOUSEKEEPING.search(place_of(warning)) for warning in self.warnings)
        return "wrong, warned" if excused else "wrong in silence"


def place_of(warning: str) -> str:
    """A warning's opening, which names its key. The remedy after it may name any other."""
    return re.split(r"[.,] ", warning)[0]


def run_case(seed: int, index: int, command: list[str], folder: Path) -> Outcome:
    trial = draw(seed, index)
    setting = trial.setting
    outcome = Outcome(
        seed,
        index,
        family_of(index),
        setting.collision,
        setting.cells_across,
        setting.cell_reynolds,
        {"units": setting.units} | trial.choices,
        trial.case(),
        allowances=trial.allowances,
    )
    output = Output(folder / outcome.name)
    file = output.folder.with_suffix(".yaml")
    file.write_text(json.dumps(outcome.case, indent=1), encoding="utf-8")
    start = time.monotonic()
    done = subprocess.run(
        [*command, str(file), "--output", str(output.folder), "--overwrite", "--quiet"],
        env=ONE_CORE | dict(os.environ),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    outcome.seconds = round(time.monotonic() - start, 2)
    outcome.status = done.returncode
    if done.returncode != 0:
        outcome.message = f"status {done.returncode}: {done.stderr.strip()[-600:]}"
    # A run whose output cannot be read is a result too, so that the other cases go on.
    try:
        if done.returncode in (0, DIVERGED_STATUS):
            outcome.warnings, outcome.steps = output.summary["warnings"], output.summary["steps"]
        if done.returncode == 0:
            outcome.errors = trial.measure(output)
    except (OSError, LookupError, ValueError, ArithmeticError) as error:
        outcome.message += f"{type(error).__name__}: {error}"
    return outcome


def save(file: Path, outcomes: list[Outcome]) -> None:
    """One case a line. The file is whole at every moment."""
    lines = [
        json.dumps({"verdict": outcome.verdict, "bound": outcome.bound} | vars(outcome))
        for outcome in sorted(outcomes, key=lambda outcome: outcome.index)
    ]
    partial = file.with_name(file.name + ".partial")
    partial.write_text("[\n" + ",\n".join(lines) + "\n]\n", encoding="utf-8")
    partial.replace(file)


def load(file: Path) -> list[Outcome]:
    return [
        Outcome(**{key: record[key] for key in Outcome.__dataclass_fields__})
        for record in json.loads(file.read_text(encoding="utf-8"))
    ]
