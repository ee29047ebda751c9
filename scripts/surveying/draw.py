"""Turns a seed and an index into a trial. No case depends on another, or on how many are drawn."""

from collections.abc import Callable
from dataclasses import dataclass

from surveying.families import couette, heat, obstacle, poiseuille, pulsatile
from surveying.setting import Dice, Setting, draw_setting
from surveying.trial import Trial

COLLISIONS = ["trt", "bgk", "regularized", "recursive", "cumulant"]
FEWEST_CELLS, MOST_CELLS = 12, 36
# A case that would cost more, in cell updates, is drawn again with fewer cells across.
AFFORDABLE = 1.5e8


@dataclass
class Family:
    build: Callable[[Setting], Trial]
    turns: int = 1  # in each round of twenty cases
    cell_reynolds: tuple[float, float] = (0.01, 20)


FAMILIES = {
    "channel": Family(poiseuille.open_channel, 4),
    "pipe": Family(poiseuille.open_pipe, 2),
    "forced-channel": Family(poiseuille.forced_channel),
    "forced-pipe": Family(poiseuille.forced_pipe),
    "kolmogorov": Family(poiseuille.kolmogorov),
    "circular-couette": Family(couette.circular_couette, 2),
    "plane-couette": Family(couette.plane_couette),
    "obstacle": Family(obstacle.obstacle, 2, (0.01, obstacle.LARGEST_REYNOLDS / FEWEST_CELLS)),
    "womersley": Family(pulsatile.womersley, 2),
    "pulsed-inlet": Family(pulsatile.pulsed_inlet),
    "heated-channel": Family(heat.heated_channel),
    "heated-cylinder": Family(heat.heated_cylinder),
    # A slower stream would need the Prandtl number of an oil.
    "graetz": Family(heat.graetz, 1, (0.2, 20)),
}
ROUND = [name for name, family in FAMILIES.items() for _ in range(family.turns)]


def family_of(index: int) -> str:
    return ROUND[index % len(ROUND)]


def draw(seed: int, index: int) -> Trial:
    family = FAMILIES[family_of(index)]
    # Five rounds give each family every collision.
    collision = COLLISIONS[(index + index // len(ROUND)) % len(COLLISIONS)]
    dice = Dice(f"{seed} {index}")
    cell_reynolds = dice.log_uniform(*family.cell_reynolds)
    extra_cells = dice.log_uniform(FEWEST_CELLS, MOST_CELLS) - FEWEST_CELLS
    while True:
        details = Dice(f"{seed} {index} details")
        setting = draw_setting(details, collision, FEWEST_CELLS + extra_cells, cell_reynolds)
        trial = family.build(setting)
        if trial.cost() <= AFFORDABLE or extra_cells < 1:
            return trial
        extra_cells *= 0.8
