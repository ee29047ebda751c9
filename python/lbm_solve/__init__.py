"""A lattice Boltzmann flow solver. solve() runs a case, and a Simulation steps one."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from . import _core
from ._errors import Diverged, Error, FlowWarning, InputError
from ._request import Case, PathLike, make_request
from ._result import Result
from ._simulation import Simulation

__all__ = [
    "Diverged",
    "Error",
    "FlowWarning",
    "InputError",
    "Result",
    "Simulation",
    "rank",
    "solve",
]
__version__ = _core.version


def solve(
    case: Case,
    *,
    set: Mapping[str, Any] | None = None,
    output: PathLike | None = None,
    arrays: Mapping[str, ArrayLike] | None = None,
    restart: bool = False,
    restart_from: PathLike | None = None,
    overwrite: bool = False,
    device: str | int | None = None,
    share_gpu: bool = False,
    quiet: bool = False,
) -> Result:
    """Runs a case file, or a dict of the same keys. The options are those of the command.

    Ctrl-C writes a checkpoint before it raises KeyboardInterrupt.
    """
    if overwrite and (restart or restart_from):
        raise InputError("overwrite would delete what a restart goes on from; give one of them")
    request = make_request(case, set, arrays, device)
    if output is not None:
        request.output = Path(output)
    if restart_from is not None:
        request.restart_from = Path(restart_from)
    request.restart, request.overwrite = restart, overwrite
    request.share_gpu, request.quiet = share_gpu, quiet
    sys.stdout.flush()  # The solver writes past Python's buffer.
    folder, is_stopped = _core.solve(request)
    result = Result(folder)
    if is_stopped and result.summary["message"] == "SIGINT":
        raise KeyboardInterrupt  # That of another rank.
    return result


def rank() -> int:
    """This process's number under mpirun, or 0."""
    return _core.rank_and_ranks()[0]
