"""Results do not depend on the ranks, the cuts or a restart."""

import functools

import pytest
from small_cases import CHANNEL, MODELS, PACKING, assert_same_results, settings, slow

CASES = {"channel": CHANNEL, "packing": PACKING}


@pytest.fixture(scope="module")
def unbroken(solve_once):
    @functools.cache
    def run(case, model):
        return solve_once(CASES[case], *settings(**MODELS[model]), output=f"{case}-{model}")

    return run


@pytest.mark.parametrize(
    ("case", "model", "ranks", "cut"),
    [
        ("channel", "single", 2, [2, 1]),
        ("channel", "default", 3, None),
        slow("channel", "single", 3, None),
        slow("channel", "single", 4, [2, 2]),
        slow("channel", "single", 5, [5, 1]),
        slow("channel", "single", 7, None),
        slow("channel", "single", 8, [4, 2]),
        slow("packing", "single", 2, [2, 1, 1]),
        slow("packing", "single", 3, [1, 3, 1]),
        slow("packing", "single", 4, [2, 1, 2]),
        slow("packing", "single", 5, None),
        slow("packing", "single", 7, [1, 1, 7]),
        ("packing", "moments", 2, [1, 1, 2]),
        *(slow("packing", model, 8, [2, 2, 2]) for model in MODELS),
        *(slow("channel", model, 4, [2, 2]) for model in list(MODELS)[1:]),
    ],
)
def test_any_ranks_give_the_same_bits(solve, unbroken, case, model, ranks, cut):
    extra = settings(domain__decomposition=cut) if cut else []
    run = solve(CASES[case], *settings(**MODELS[model]), *extra, ranks=ranks)
    assert run.summary["ranks"] == ranks
    assert_same_results(run, unbroken(case, model))


@pytest.mark.parametrize(
    ("case", "model", "legs"),
    [
        ("channel", "default", (3, 1)),
        ("packing", "moments", (2, 1)),
        ("channel", "half-moments", (1, 2)),
        *(slow("channel", model, (4, 3)) for model in ("single", "double", "half", "moments")),
        *(slow("packing", model, (2, 3)) for model in MODELS),
    ],
)
def test_a_restart_on_other_ranks_gives_the_same_bits(solve, unbroken, case, model, legs):
    # An odd step, after the channel's first residual and between the rows of every table.
    step = {"channel": 1013, "packing": 113}[case]
    arguments = settings(**MODELS[model])
    first = solve(CASES[case], *arguments, *settings(checkpoint__every_steps=step), ranks=legs[0])
    first.files("checkpoints/*.h5")[-1].unlink()

    run = solve(CASES[case], *arguments, "--restart", ranks=legs[1])
    assert run.summary["first_step"] == step
    assert_same_results(run, unbroken(case, model))
