"""Run clang-tidy on C++ files, with those of each CMake target joined into one translation unit.

Most of clang-tidy's time goes to the headers, which are then read once per target. The text is
joined, not included, because some checks look at the main file only.

Usage: tidy.py BUILD_FOLDER FILE.cpp...
"""

import bisect
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


@dataclass
class Unit:
    name: str
    flags: list[str]
    sources: list[Path] = field(default_factory=list)


def units_of(build: Path, sources: list[Path]) -> list[Unit]:
    units: dict[str, Unit] = {}
    unit_of: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = words.index("-o")
        name = next(part for part in Path(words[output + 1]).parts if part.endswith(".dir"))
        unit = Unit(name.removesuffix(".dir"), words[1:output])
        unit_of[Path(entry["file"]).resolve()] = units.setdefault(unit.name, unit)
    for source in sources:
        if source not in unit_of:  # The fuzzers, which this build leaves out.
            unit_of[source] = units[source.stem] = Unit(source.stem, units["lbm_io"].flags)
        unit_of[source].sources.append(source)
    chosen = [unit for unit in units.values() if unit.sources]
    return sorted(chosen, key=lambda unit: -len(unit.sources))


def is_tidy(unit: Unit, build: Path) -> bool:
    joined = build / f"{unit.name}.joined.cpp"
    lines: list[bytes] = []
    starts = []
    for source in unit.sources:
        starts.append(len(lines))
        lines += source.read_bytes().splitlines()
    joined.write_bytes(b"\n".join(lines) + b"\n")

    def true_place(match: re.Match[str]) -> str:
        line = int(match[1])
        index = bisect.bisect_left(starts, line) - 1
        return f"{unit.sources[index].relative_to(ROOT)}:{line - starts[index]}"

    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(joined)]
    result = subprocess.run(
        [*command, "--", *unit.flags], capture_output=True, text=True, errors="replace", check=False
    )
    passed = result.returncode == 0
    if not passed:
        print(re.sub(re.escape(str(joined)) + r":(\d+)", true_place, result.stdout + result.stderr))
    print(f"{unit.name}: {'clean' if passed else 'FAILED'}", flush=True)
    return passed


def main() -> int:
    build, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: is_tidy(unit, build), units_of(build, sources)))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
