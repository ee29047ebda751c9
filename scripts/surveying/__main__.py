"""Draws ordinary cases that have exact answers, runs them, and judges the solver's defaults.

A seed and an index give a case: its units, direction and offsets from the grid, a collision,
N (12 to 36 cells across its narrowest feature) and a cell Reynolds number (the largest speed x
spacing / viscosity; 0.01 to 20, but at most 5 for an obstacle, whose wake must be steady).
Each round of twenty cases holds every family.

A case is wrong if any of its relative errors is above its bound, max(1%, 4 / N^2), plus an
allowance in ducts whose walls are interpolated (docs/survey.md). The exit status is 1 if a case
diverges, fails to run, or is wrong with no warning about the flow, or if more than 5% of the right
ones are warned of.

examples:
  scripts/survey --jobs 16 --device cpu --results survey.json
  scripts/survey --only 137 --keep case-137 --set method.precision=double
  scripts/survey --table survey.json
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from surveying import report
from surveying.draw import FAMILIES, draw, family_of
from surveying.outcome import Outcome, load, run_case, save

ROOT = Path(__file__).resolve().parents[2]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/survey", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="another seed gives other cases (1)")
    add("--count", type=int, default=500, help="how many cases are drawn (500)")
    add("--first", type=int, default=0, metavar="INDEX", help="the first case's index (0)")
    add("--only", type=int, nargs="+", metavar="INDEX", help="these cases, in place of a range")
    families = f"of the drawn cases, only these families': {', '.join(FAMILIES)}"
    add("--family", nargs="+", choices=FAMILIES, metavar="NAME", help=families)
    add("--jobs", type=int, default=1, help="how many cases run at a time, each on one core (1)")
    add("--solver", help="the command to run (build/bin/lbm-solve, else lbm-solve on PATH)")
    add("--device", help="passed to the solver; cases this small suit `cpu`")
    add("--set", action="append", default=[], metavar="KEY=YAML", help="overrides every case's key")
    add("--keep", type=Path, metavar="DIR", help="keep each case file and its output here")
    add("--results", type=Path, metavar="FILE", help="write each outcome to this JSON file")
    add("--list", action="store_true", help="run nothing; list the cases and their rough cost")
    add("--summary", type=Path, metavar="FILE", help="run nothing; summarise these results")
    add("--table", type=Path, metavar="FILE", help="run nothing; print these results in Markdown")
    arguments = parser.parse_args()

    drawn = arguments.only or range(arguments.first, arguments.first + arguments.count)
    wanted = arguments.family or FAMILIES
    arguments.indices = [index for index in sorted(set(drawn)) if family_of(index) in wanted]
    if not arguments.indices:
        parser.error("no case is selected; raise --count, or see --list")
    if arguments.jobs < 1 or arguments.indices[0] < 0:
        parser.error("--jobs must be positive, and indices count from 0")
    if stored := arguments.summary or arguments.table:
        try:
            arguments.stored = load(stored)
        except (OSError, ValueError, LookupError, TypeError) as error:
            parser.error(f"{stored} cannot be read ({error}); give a file that --results wrote")
    elif not arguments.list:
        arguments.command = solver_command(arguments)
        if not shutil.which(arguments.command[0]):
            parser.error(f"{arguments.command[0]} was not found; build it, or give --solver")
        try:
            if arguments.keep:
                arguments.keep.mkdir(parents=True, exist_ok=True)
            if arguments.results:
                save(arguments.results, [])
        except OSError as error:
            parser.error(f"{error}; give --keep and --results places that can be written")
    return arguments


def solver_command(arguments: argparse.Namespace) -> list[str]:
    built = ROOT / "build" / "bin" / "lbm-solve"
    command = shlex.split(arguments.solver or "") or [str(built) if built.exists() else "lbm-solve"]
    if arguments.device:
        command += ["--device", arguments.device]
    for override in arguments.set:
        command += ["--set", override]
    return command


def list_cases(seed: int, indices: list[int]) -> None:
    for index in indices:
        trial = draw(seed, index)
        setting = trial.setting
        print(
            f"{index:<5}{family_of(index):18}{setting.collision:13}N {setting.cells_across:<6.3g}"
            f"cell Re {setting.cell_reynolds:<8.2g}{trial.cost():.1e} updates"
        )


def run_cases(arguments: argparse.Namespace, folder: Path) -> list[Outcome]:
    outcomes = []
    pool = ThreadPoolExecutor(arguments.jobs)
    try:
        started = [
            pool.submit(run_case, arguments.seed, index, arguments.command, folder)
            for index in arguments.indices
        ]
        for future in as_completed(started):
            outcomes.append(future.result())
            print(f"{report.line(outcomes[-1])} ({outcomes[-1].seconds:.0f} s)", flush=True)
            if arguments.results:
                save(arguments.results, outcomes)
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def main() -> int:
    arguments = parse_arguments()
    if arguments.table:
        print(report.table(arguments.stored))
        return 0
    if arguments.summary:
        outcomes = arguments.stored
    elif arguments.list:
        list_cases(arguments.seed, arguments.indices)
        return 0
    else:
        with tempfile.TemporaryDirectory() as scratch:
            outcomes = run_cases(arguments, arguments.keep or Path(scratch))
        print()
    print(report.summary(outcomes))
    return 0 if report.passed(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
