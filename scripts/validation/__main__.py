"""Runs validation cases, and writes their results into docs/validation.md.

The exit status is 1 if a case misses a limit or fails to run.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from fnmatch import fnmatchcase
from pathlib import Path

from validation.case import TIERS, Case
from validation.cases import CASES
from validation.manual import row_cells, write_manual
from validation.results import Result, load, save
from validation.solver import Solver

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs" / "validation.md"
PAGE_RESULTS = ROOT / "docs" / "validation" / "results.json"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/validate", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="cases to run, with * as a wildcard (all)")
    tiers = ". ".join(f"{name}: {meaning}" for name, meaning in TIERS.items())
    add("--tier", action="append", choices=TIERS, help=f"only this tier; may be repeated. {tiers}")
    add("--list", action="store_true", help="list the selected cases and run none")
    add("--jobs", type=int, default=1, help="how many cases run at a time (1)")
    add("--scale", type=float, default=1, help="multiplies the cells along each side (1)")
    add("--solver", help="the command to run (build/bin/lbm-solve, else lbm-solve on PATH)")
    add("--keep", type=Path, metavar="DIR", help="keep each run's case file and output here")
    add("--results", type=Path, metavar="FILE", help="add results to FILE; leave the docs alone")
    add("--merge", type=Path, nargs="*", metavar="FILE", help="run nothing; add these results")
    arguments = parser.parse_args()

    if arguments.jobs < 1 or not arguments.scale > 0:
        parser.error("--jobs and --scale must be positive")
    for pattern in arguments.names:
        if not any(fnmatchcase(case.name, pattern) for case in CASES):
            parser.error(f"no case is named {pattern}; see --list")
    for file in arguments.merge or []:
        if not file.is_file():
            parser.error(f"{file} is missing; give a file that --results wrote")
    built = ROOT / "build" / "bin" / "lbm-solve"
    usual = str(built) if built.exists() else "lbm-solve"
    arguments.command = shlex.split(arguments.solver or "") or [usual]
    if not arguments.list and arguments.merge is None and not shutil.which(arguments.command[0]):
        parser.error(f"{arguments.command[0]} was not found; build it, or give --solver")
    return arguments


def run_case(case: Case, solver: Solver) -> Result:
    """Prints the case's rows. A failure is a result too, so that the other cases go on."""
    start = time.monotonic()
    try:
        solver.folder.mkdir(parents=True, exist_ok=True)
        result = case.run(solver)
    except Exception as error:
        result = Result("", [], failure=f"{type(error).__name__}: {error}")
    result.device = solver.device
    lines = [f"FAIL {case.name}: {result.failure}"] if result.failure else []
    for row in result.rows:
        quantity, reference, value, deviation, limit, _ = row_cells(case, row)
        values = f"{value} against {reference}, " if value else ""
        lines.append(
            f"{'ok  ' if row.passed else 'MISS'} {case.name}: {quantity}: "
            f"{values}error {deviation}, limit {limit}"
        )
    print("\n".join(lines) + f" ({time.monotonic() - start:.0f} s)\n", end="", flush=True)
    return result


def main() -> int:
    arguments = parse_arguments()
    selected = [
        case
        for case in CASES
        if case.tier in (arguments.tier or TIERS)
        and any(fnmatchcase(case.name, pattern) for pattern in arguments.names or ["*"])
    ]
    if arguments.list:
        print("\n".join(f"{case.name:44}{case.tier:8}{case.source}" for case in selected))
        return 0

    file = arguments.results or PAGE_RESULTS
    results = load(file) if file.exists() else {}
    if arguments.merge is not None:
        selected = []
        for other in arguments.merge:
            results |= load(other)
        save(file, results)
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        pool = ThreadPoolExecutor(arguments.jobs)
        names = {}
        for case in selected:
            solver = Solver(arguments.command, folder / case.name, arguments.scale)
            names[pool.submit(run_case, case, solver)] = case.name
        try:
            for future in as_completed(names):
                results[names[future]] = future.result()
                save(file, results)
        finally:
            pool.shutdown(cancel_futures=True)
    if arguments.results is None:
        write_manual(PAGE, results)
    missed = [case.name for case in selected if not results[case.name].passed]
    if selected:
        print(f"{len(selected) - len(missed)} of {len(selected)} cases meet every limit.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
