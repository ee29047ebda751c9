import csv
import html
import json
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError
from ._request import PathLike


class Result:
    """A run's output folder. It may be one that the command wrote."""

    folder: Path
    summary: dict[str, Any]

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).absolute()
        if not (self.folder / "summary.json").is_file():
            raise InputError(f"{self.folder} has no summary.json; name a run's output folder")
        self.summary = json.loads((self.folder / "summary.json").read_bytes())

    def table(self, name: str) -> dict[str, NDArray[np.float64]]:
        """The columns of a table, such as "monitor", "forces/car" or "probes/wake"."""
        kind, _, owner = name.partition("/")
        file = self.folder / (
            f"{kind}/{_core.safe_file_name(owner)}.csv" if owner else f"{kind}.csv"
        )
        if not file.is_file():
            names = ", ".join(self.summary.get("results", [])) or "none"
            raise InputError(f"{self.folder} has no table {name!r}; it has: {names}")
        with file.open(encoding="utf-8", newline="") as lines:
            columns = next(csv.reader(lines))
            rows = np.loadtxt(lines, delimiter=",", ndmin=2).reshape(-1, len(columns))
        return dict(zip(columns, rows.T, strict=True))

    def field(self, name: str, step: int | None = None) -> NDArray[Any]:
        """A dataset of the newest field file, or of that step's, or one of averages.h5."""
        import h5py  # Here, since a Simulation needs none.

        found = (self.folder / "fields").glob("fields_*.h5")
        by_step = {int(file.stem.removeprefix("fields_")): file for file in sorted(found)}
        if step is not None and step not in by_step:
            raise InputError(f"{self.folder} has no fields at step {step}, only at {list(by_step)}")
        newest = [*by_step.values()][-1:] + list(self.folder.glob("averages.h5"))
        names = set()
        for file in newest if step is None else [by_step[step]]:
            with h5py.File(file) as datasets:
                if _core.safe_file_name(name) in datasets:
                    return np.asarray(datasets[_core.safe_file_name(name)])
                names |= {unquote(each) for each in datasets}
        raise InputError(
            f"{self.folder} has no field {name!r}; it has: {', '.join(sorted(names)) or 'none'}. "
            "Ask for it under output.fields"
        )

    def __repr__(self) -> str:
        return (
            f"<Result in {self.folder}: {self.summary['status']} at step {self.summary['steps']}>"
        )

    def _repr_html_(self) -> str | None:
        report = self.folder / "report.html"
        if not report.is_file():
            return None
        # A frame keeps the report's style from the notebook's.
        page = html.escape(report.read_text(encoding="utf-8"))
        style = "width: 100%; height: 48em; border: 0"
        return f'<iframe sandbox srcdoc="{page}" style="{style}"></iframe>'
