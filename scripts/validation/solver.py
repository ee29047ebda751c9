"""Runs lbm-solve as a user would, and reads what it wrote."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Table = dict[str, Array]

CONFIGS = Path(__file__).resolve().parents[2] / "configs"


def read_table(file: Path) -> Table:
    with file.open(encoding="utf-8") as stream:
        names = stream.readline().strip().split(",")
        return dict(zip(names, np.loadtxt(stream, delimiter=",", ndmin=2).T, strict=True))


def published(name: str) -> Table:
    return read_table(Path(__file__).parent / "reference" / f"{name}.csv")


def centres(cells: int, size: float, origin: float = 0) -> Array:
    return np.linspace(origin, origin + size, 2 * cells + 1, dtype=np.float64)[1::2]


def relative_l2(values: Array, exact: Array) -> float:
    return float(np.linalg.norm(values - exact) / np.linalg.norm(exact))


@dataclass
class Output:
    folder: Path

    @property
    def summary(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "summary.json").read_text(encoding="utf-8")))

    def table(self, name: str) -> Table:
        return read_table(self.folder / f"{name}.csv")

    def last(self, name: str, column: str) -> float:
        return float(self.table(name)[column][-1])

    def field(self, name: str, index: int = -1) -> Array:
        """Indexed [z, y, x], then by component."""
        with h5py.File(sorted(self.folder.glob("fields/fields_*.h5"))[index]) as file:
            return np.array(file[name], dtype=np.float64)

    def centres(self) -> Array:
        """Of a refined grid, whose fields are indexed by cell."""
        with h5py.File(self.folder / "fields" / "mesh.h5") as file:
            return np.array(file["center"], dtype=np.float64)


@dataclass
class Solver:
    """The runs of one validation case."""

    command: list[str]
    folder: Path
    scale: float = 1
    device: str = ""
    runs: int = 0

    def cells(self, count: int, multiple: int = 2) -> int:
        """A case's resolution under --scale."""
        return multiple * max(1, round(count * self.scale / multiple))

    def run(self, **case: Any) -> Output:
        """Takes the sections of a case file. Outputs that a case does not name are off."""
        quiet = {"fields": False, "images": False, "monitor": {"every_steps": 1000}}
        if "bodies" in case and "fluid" in case:
            quiet["forces"] = {"every_steps": 1000}
        case |= {"output": quiet | case.get("output", {}), "checkpoint": False}
        file = self.folder / f"run-{self.runs + 1}.yaml"
        file.write_text(json.dumps(case, indent=1), encoding="utf-8")
        return self.run_file(file, {})

    def run_file(self, file: Path, changes: dict[str, Any]) -> Output:
        self.runs += 1
        output = Output(self.folder / f"run-{self.runs}")
        words = [str(file), "--output", str(output.folder), "--overwrite", "--quiet"]
        for key, value in changes.items():
            words += ["--set", f"{key}={json.dumps(value)}"]
        done = subprocess.run(
            [*self.command, *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            raise RuntimeError(f"status {done.returncode}: {done.stderr.strip()[-600:]}")
        self.device = str(output.summary["device"])
        return output
