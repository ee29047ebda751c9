"""From Python's values to what the solver reads."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import InputError

PathLike = str | os.PathLike[str]
Case = PathLike | Mapping[str, Any]


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise InputError(f"a case cannot hold {value!r}; use numbers, text, lists and dicts")


def _as_yaml(value: Any) -> str:
    return json.dumps(value, default=_plain, ensure_ascii=False)  # JSON is YAML.


def _add_array(request: _core.Request, name: str, given: ArrayLike) -> None:
    array = np.asarray(given)
    if array.ndim not in (2, 3) or array.size == 0 or array.dtype.kind not in "buif":
        raise InputError(
            f"arrays[{name!r}] has the shape {array.shape} and the type {array.dtype}; "
            "give booleans or real numbers, indexed [z, y, x] or [y, x]"
        )
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        array = array.astype(float)
    kept = np.uint8 if array.dtype.kind == "b" else array.dtype.newbyteorder("=")
    array = np.ascontiguousarray(array, kept)
    request.add_array(name, (*array.shape[::-1], 1)[:3], array.dtype.kind, array)


def make_request(
    case: Case,
    changes: Mapping[str, Any] | None,
    arrays: Mapping[str, ArrayLike] | None,
    device: str | int | None,
) -> _core.Request:
    if not isinstance(changes or {}, Mapping):
        raise InputError('set takes a dict, such as {"fluid.reynolds": 400}')
    request = _core.Request()
    if isinstance(case, Mapping):
        request.case_file = Path("case")
        request.give_text(_as_yaml(case))
    else:
        request.case_file = Path(case)
    request.overrides = [f"{key}={_as_yaml(value)}" for key, value in (changes or {}).items()]
    request.device = "" if device is None else str(device)
    for name, array in (arrays or {}).items():
        _add_array(request, name, array)
    return request
