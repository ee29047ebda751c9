"""The description of one validation case."""

from collections.abc import Callable
from dataclasses import dataclass

from validation.results import Result
from validation.solver import Solver

TIERS = {
    "quick": "seconds each on two CPU cores; the tests run these",
    "medium": "up to a minute each on two CPU cores",
    "heavy": "needs a GPU",
}

EXACT = "exact"

LATTICES = ["D2Q9", "D3Q15", "D3Q19", "D3Q27"]

# Every collision with every storage that it allows.
MODELS = [("bgk", "populations"), ("trt", "populations")] + [
    (collision, storage)
    for collision in ("regularized", "recursive", "cumulant")
    for storage in ("populations", "moments")
]


@dataclass
class Case:
    name: str
    tier: str
    source: str
    run: Callable[[Solver], Result]
