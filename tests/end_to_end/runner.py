"""Starts the built programs as a user would, and reads what they write."""

import csv
import json
import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LBM_BUILD_DIR", ROOT / "build")).resolve()
TIMEOUT = 600

ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # One machine needs no search for networks, which would take most of a short run's time.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm,pt2pt",
    # An mpirun that ends may remove the common folder under one that starts.
    "OMPI_MCA_orte_top_session_dir": f"{tempfile.gettempdir()}/lbm-test-mpi-{os.getpid()}",
    # After a status other than 0, mpirun would wait a second or two before it returns.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "HWLOC_COMPONENTS": "-opencl,-gl,-pci,-linuxio",
    # All tests share the compiled kernels, and none reads the user's own tuning.
    "POCL_CACHE_DIR": str(BUILD / "test-kernels"),
    "PYTHONPATH": str(BUILD / "python"),
    "LBM_TUNING_FILE": str(BUILD / "no-such-tuning.json"),
}


def launcher(ranks):
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)] if ranks > 1 else []


def command(program, *args, ranks=1):
    return [*launcher(ranks), str(BUILD / "bin" / program), *map(str, args)]


def environment(extra=None):
    return {**os.environ, **ENVIRONMENT, **(extra or {})}


def pretended_gpu(vendor="nvidia", bus="1", fault=""):
    """The variables that make PoCL answer as a GPU does: see pretended_driver.cpp."""
    return {
        "LD_PRELOAD": str(BUILD / "tests/libcuda.so.1"),
        "PRETENDED_VENDOR": vendor,
        "PRETENDED_BUS": bus,
        "PRETENDED_FAULT": fault,
    }


def datasets(file):
    """Every dataset of an HDF5 file, by its path."""
    found = {}
    with h5py.File(file, "r") as content:
        content.visititems(
            lambda name, item: found.update({name: item[()]})
            if isinstance(item, h5py.Dataset)
            else None
        )
        for level in content.get("levels", ()):
            prefix = f"levels/{level}/"
            own = {n.removeprefix(prefix): found.pop(n) for n in [*found] if n.startswith(prefix)}
            for name, values in with_solid_cells(own, content[prefix + "fluid"].attrs).items():
                found[name if level == "0" else prefix + name] = values
    return found


def with_solid_cells(stored, index):
    """The datasets of one level in a checkpoint of format 2, as format 1 has them."""
    bits = stored.pop("fluid")
    for name, values in stored.items():
        if values.ndim != 2:
            continue
        stored[name] = np.zeros((len(values), *index["cells"][::-1]), values.dtype)
        for x0, y0, z0, x1, y1, z1, first, count, byte, _ in index["pieces"]:
            box = stored[name][:, z0:z1, y0:y1, x0:x1]
            fluid = np.unpackbits(bits[byte:], count=box[0].size).reshape(box[0].shape)
            box[:, fluid == 1] = values[:, first : first + count]
    return stored


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    def table(self, name="monitor.csv"):
        """A CSV file's columns, by name."""
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            header, *rows = csv.reader(file)
        values = np.array(rows, dtype=float).reshape(len(rows), len(header))
        return dict(zip(header, values.T, strict=True))

    def files(self, pattern):
        return sorted(self.folder.glob(pattern))

    def fields(self, index=-1):
        return datasets(self.files("fields/fields_*.h5")[index])

    def checkpoint(self, index=-1):
        return datasets(self.files("checkpoints/checkpoint_*.h5")[index])


class Started:
    """A program in the background, in a session of its own."""

    def __init__(self, words, cwd, folder=None, env=None):
        self.folder = folder
        self.process = subprocess.Popen(
            words,
            cwd=cwd,
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert self.process.poll() is None, self.process.communicate()
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def ranks(self):
        """The process ids of mpirun's children."""
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return sorted(int(pid) for file in lists for pid in file.read_text().split())

    def kill(self):
        if self.process.poll() is not None:
            return
        for pid in [*self.ranks(), self.process.pid]:
            try:
                os.kill(pid, signal.SIGKILL)
            except ProcessLookupError:
                pass

    def finish(self, expect=0):
        """Waits for the end. `expect` is the exit status, or None for any."""
        try:
            stdout, stderr = self.process.communicate(timeout=TIMEOUT)
        finally:
            self.kill()
        assert expect in (
            None,
            self.process.returncode,
        ), f"status {self.process.returncode}, not {expect}\n{stdout}\n{stderr}"
        return Run(self.process.returncode, stdout, stderr, self.folder)


class Solver:
    """Runs lbm-solve in a folder. A case is a dict, YAML text or a Path."""

    def __init__(self, cwd):
        self.cwd = cwd
        self.started = []

    def start(self, case, *args, ranks=1, output="out", env=None, prefix=()):
        file = case
        if not isinstance(case, Path):
            file = self.cwd / "input.yaml"
            text = case if isinstance(case, str) else yaml.safe_dump(case, sort_keys=False)
            file.write_text(text, encoding="utf-8")
        words = command("lbm-solve", file, "--output", output, *args, ranks=ranks)
        self.started.append(Started([*prefix, *words], self.cwd, self.cwd / output, env))
        return self.started[-1]

    def __call__(self, case, *args, expect=0, **options):
        return self.start(case, *args, **options).finish(expect)

    def program(self, name, *args, ranks=1, expect=0, env=None):
        """Any built program, with exactly these arguments."""
        return Started(command(name, *args, ranks=ranks), self.cwd, self.cwd, env).finish(expect)
