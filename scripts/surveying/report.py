"""The survey's outcomes as text."""

import itertools
import json
import statistics
from collections import Counter

from surveying.draw import COLLISIONS
from surveying.outcome import MISSES, VERDICTS, Outcome

MOST_FALSE_ALARMS = 0.05
BAND_EDGES = [0.01, 0.1, 1, 5, 20]


def line(outcome: Outcome) -> str:
    errors = ", ".join(f"{name} {error:+.2%}" for name, error in outcome.errors.items())
    return (
        f"{outcome.name} ({outcome.collision}, N {outcome.cells_across:.3g}, "
        f"cell Re {outcome.cell_reynolds:.2g}): {outcome.verdict}"
        + (f": {errors}; bound {outcome.bound:.2%}" if errors else "")
        + (", plus the wall rule's allowance" if outcome.needs_allowance else "")
    )


def details(outcome: Outcome) -> str:
    choices = (
        f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in outcome.choices.items()
    )
    notes = [", ".join(choices), *(f"warning: {text}" for text in outcome.warnings)]
    if outcome.message:
        notes.append(outcome.message)
    if outcome.verdict in MISSES:
        notes.append(f"case file: {json.dumps(outcome.case)}")
    return "\n    ".join([line(outcome), *notes])


def false_alarms(outcomes: list[Outcome]) -> float:
    """The share of the right cases that were warned of."""
    counts = Counter(outcome.verdict for outcome in outcomes)
    return counts["right, warned"] / max(1, counts["right"] + counts["right, warned"])


def passed(outcomes: list[Outcome]) -> bool:
    missed = any(outcome.verdict in MISSES for outcome in outcomes)
    return not missed and false_alarms(outcomes) <= MOST_FALSE_ALARMS


def summary(outcomes: list[Outcome]) -> str:
    """Shows every warning, since only a reader can tell whether one names the true cause."""
    ordered = sorted(outcomes, key=lambda outcome: (VERDICTS.index(outcome.verdict), outcome.index))
    counts = Counter(outcome.verdict for outcome in outcomes)
    return "\n".join(
        [
            *(details(outcome) for outcome in ordered if outcome.verdict != "right"),
            f"\nOf {len(outcomes)} cases:",
            *(f"{counts[verdict]:6} {verdict}" for verdict in VERDICTS),
            f"{sum(outcome.needs_allowance for outcome in outcomes)} of the right ones are above "
            "max(1%, 4 / N^2), and within the wall rule's allowance.",
            f"{false_alarms(outcomes):.1%} of the right ones were warned of; "
            f"{MOST_FALSE_ALARMS:.0%} may be.",
            "The survey passes." if passed(outcomes) else "The survey fails.",
        ]
    )


def table(outcomes: list[Outcome]) -> str:
    rows = [
        "| Collision | Cell Reynolds number | Cases | Median error / bound | Worst error / bound "
        "| Need the allowance | Warned of | Diverged or failed |",
        "|---|---|--:|--:|--:|--:|--:|--:|",
    ]
    for collision, (low, high) in itertools.product(COLLISIONS, itertools.pairwise(BAND_EDGES)):
        band = [o for o in outcomes if o.collision == collision and low <= o.cell_reynolds < high]
        if not band:
            continue
        shares = [o.share_of_bound for o in band if o.errors]
        cells = [
            f"`{collision}`",
            f"{low} to {high}",
            len(band),
            f"{statistics.median(shares):.2f}" if shares else "",
            f"{max(shares):.2f}" if shares else "",
            sum(o.needs_allowance for o in band),
            sum(bool(o.warnings) for o in band),
            len(band) - len(shares),
        ]
        rows.append("| " + " | ".join(map(str, cells)) + " |")
    return "\n".join(rows)
