import math
import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import FlowWarning, InputError
from ._request import Case, make_request

# The time step is chosen for what the drives do up to the run's end, so a case needs one.
_USUAL_STEPS = 100_000


class Simulation:
    """A case to step, read and change. It writes no files, and ignores the case's `output`.

    Under mpirun, every rank must make the same calls, and each gets the whole answer.
    """

    def __init__(
        self,
        case: Case,
        *,
        set: Mapping[str, Any] | None = None,
        arrays: Mapping[str, ArrayLike] | None = None,
        device: str | int | None = None,
    ) -> None:
        request = make_request(case, set, arrays, device)
        request.give_usual_steps(_USUAL_STEPS)
        self._run = _core.Run(request)
        self._overshoot = 0.0  # In steps, of the last advance by a time.
        self._warn()

    @property
    def step(self) -> int:
        return self._run.step()

    @property
    def time_step(self) -> float:
        return self._run.time_step()

    @property
    def time(self) -> float:
        return self.step * self.time_step

    def advance(self, steps: int | None = None, *, time: float | None = None) -> None:
        """Takes so many more steps, or goes on by a time. Roundings to a step do not add up."""
        wanted = None
        if time is not None and steps is None and 0 <= time < math.inf:
            wanted = time / self.time_step - self._overshoot
            steps = max(0, math.ceil(wanted - 1e-9 * max(wanted, 1)))
        elif time is not None or steps is None or not 0 <= steps < 1e15 or steps % 1:
            raise InputError("advance takes either whole steps or a time, of 0 or more")
        self._overshoot = 0.0 if wanted is None else steps - wanted
        try:
            if not self._run.advance(int(steps)):
                raise KeyboardInterrupt  # That of another rank.
        finally:
            self._warn()

    def coordinates(self, level: int = 0) -> tuple[NDArray[np.float64], ...]:
        """The cells' centres x, y and z, in shapes that broadcast to that of a field."""
        _, cells, first, spacing = self._grid(level)
        z, y, x = np.ix_(*(first[axis] + spacing * np.arange(cells[axis]) for axis in (2, 1, 0)))
        return x, y, z

    def field(self, name: str, level: int = 0) -> NDArray[Any]:
        """A copy, indexed [z, y, x] and then by component, as in a field file."""
        shape = self._grid(level)[1][::-1]
        field = self._run.field(name, level)
        values = np.frombuffer(
            memoryview(field), "u1" if name == "solid" else f"f{field.value_bytes}"
        )
        return values.reshape(shape + [3] * (field.components > 1))

    def set_field(self, name: str, values: ArrayLike, level: int = 0) -> None:
        """Replaces the velocity, the pressure or a scalar. The values broadcast to its shape."""
        dimensions, cells, _, _ = self._grid(level)
        given = np.asarray(values)
        if given.dtype.kind not in "buif":
            raise InputError(f"the values for {name} are of the type {given.dtype}; give numbers")
        wanted = np.zeros(cells[::-1] + [3] * (name == "velocity"))
        is_planar = name == "velocity" and dimensions == 2 and given.shape[-1:] == (2,)
        try:
            wanted[..., : 2 if is_planar else None] = given
        except ValueError:
            raise InputError(
                f"the values for {name} have the shape {given.shape}; give {wanted.shape}"
            ) from None
        if name == "velocity" and dimensions == 2 and wanted[..., 2].any():
            raise InputError("a flow in 2D has no velocity along z; give two components, or 0")
        self._run.set_field(name, level, wanted)
        self._warn()

    def force(self, body: str) -> NDArray[np.float64]:
        """Of the fluid on a body: x, y and z."""
        return np.array(self._run.load_on(body)[0])

    def torque(self, body: str) -> NDArray[np.float64]:
        """About x, y and z, through the body's torque_center."""
        return np.array(self._run.load_on(body)[1])

    def close(self) -> None:
        """Frees the device's memory at once."""
        self._run.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # Closing is collective, and the error may be this rank's alone.
        if kind is None or _core.rank_and_ranks()[1] == 1:
            self.close()

    def _grid(self, level: int) -> tuple[int, list[int], list[float], float]:
        if level not in range(self._run.levels()):
            raise InputError(f"the grid has no level {level}; give 0 to {self._run.levels() - 1}")
        return self._run.grid(level)

    def _warn(self) -> None:
        for text in self._run.take_warnings():
            if _core.rank_and_ranks()[0] == 0:
                warnings.warn(text, FlowWarning, stacklevel=3)
