"""What a case reports, and the file that keeps it."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike


@dataclass
class Row:
    """One checked figure. `reference` and `value` are None where a whole curve is compared."""

    quantity: str
    reference: float | None
    value: float | None
    error: float
    limit: float
    percent: bool = False

    @property
    def passed(self) -> bool:
        return self.error <= self.limit


def relative(quantity: str, value: float, reference: float, percent: float) -> Row:
    error = 100 * abs(float(value) / float(reference) - 1)
    return Row(quantity, float(reference), float(value), error, percent, percent=True)


def largest(quantity: str, errors: ArrayLike, limit: float) -> Row:
    return Row(quantity, None, None, float(np.max(np.abs(errors))), limit)


@dataclass
class Curve:
    name: str
    x: list[float]
    y: list[float]
    style: str


def curve(name: str, x: ArrayLike, y: ArrayLike, style: str = "-") -> Curve:
    """`style` is a matplotlib format. Long curves are thinned, to keep the results file small."""

    def thinned(values: ArrayLike) -> list[float]:
        array = np.asarray(values, dtype=float)
        return [float(f"{value:.5g}") for value in array[:: 1 + len(array) // 250]]

    return Curve(name, thinned(x), thinned(y), style)


@dataclass
class Plot:
    """Plots with one title are drawn as one, whichever cases they come from."""

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    logarithmic: bool = False


@dataclass
class Result:
    resolution: str
    rows: list[Row]
    plots: list[Plot] = field(default_factory=list)
    device: str = ""
    failure: str = ""

    @property
    def passed(self) -> bool:
        return not self.failure and all(row.passed for row in self.rows)


def convergence(name: str, cells: list[int], errors: Iterable[float], resolution: str) -> Result:
    """Fits the order. The row's error is how far that falls short of 2."""
    values = np.array(list(errors))
    order = -float(np.polyfit(np.log(cells), np.log(values), 1)[0])
    row = Row("order of convergence", 2, order, float(np.maximum(0, 2 - order)), 0.2)
    plot = Plot("Convergence", "cells", "relative error", [curve(name, cells, values, "o-")], True)
    return Result(resolution.format(", ".join(map(str, cells))), [row], [plot])


def load(file: Path) -> dict[str, Result]:
    results = {}
    for name, entry in json.loads(file.read_text(encoding="utf-8")).items():
        rows = [Row(**row) for row in entry["rows"]]
        plots = [
            Plot(**plot | {"curves": [Curve(**line) for line in plot["curves"]]})
            for plot in entry["plots"]
        ]
        results[name] = Result(**entry | {"rows": rows, "plots": plots})
    return results


def save(file: Path, results: dict[str, Result]) -> None:
    """One line for each case, so that a rerun changes only its own."""
    lines = [f"{json.dumps(name)}: {json.dumps(asdict(results[name]))}" for name in sorted(results)]
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(".partial")
    partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    partial.replace(file)
