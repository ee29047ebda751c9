"""A dozen runs keep their bits. That guards a refactoring, and says nothing of what is right.

After a change that is meant to alter results, replace each digest by the one that its test shows.
"""

import hashlib

import pytest
from runner import datasets
from small_cases import CHANNEL, MODELS, PACKING, settings

CASES = {"channel": CHANNEL, "packing": PACKING}
DIGESTS = {
    ("channel", "single"): "b55bddcebb3c96bc",
    ("channel", "double"): "11ea3ab69d0209f1",
    ("channel", "half"): "d826530c07320aae",
    ("channel", "moments"): "81e594c04413b461",
    ("channel", "half-moments"): "d085c26f86bce2d4",
    ("channel", "default"): "0b1fc6712f9f2175",
    ("packing", "single"): "0ab38e8709d55294",
    ("packing", "double"): "450a19baba067c38",
    ("packing", "half"): "283310b179ed2275",
    ("packing", "moments"): "bf3432b381ed0503",
    ("packing", "half-moments"): "2c337f1be4d77157",
    ("packing", "default"): "b15fafba4e53b2d6",
}


def digest_of(run):
    """Of the last state, and of every field and table."""
    digest = hashlib.sha256()
    for file in run.files("checkpoints/*.h5")[-1:] + run.files("fields/*.h5") + run.files("*.h5"):
        for _, values in sorted(datasets(file).items()):
            digest.update(values.tobytes())
    for file in run.files("*.csv") + run.files("*/*.csv"):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


@pytest.mark.parametrize(("case", "model"), DIGESTS)
def test_a_pinned_run_has_its_bits(solve, case, model):
    run = solve(CASES[case], *settings(**MODELS[model]), "--device", "cpu")
    assert digest_of(run) == DIGESTS[case, model]
