"""Cases with far more scalars or patches than usual."""

import numpy as np
import pytest


@pytest.mark.parametrize("count", [17, pytest.param(256, marks=pytest.mark.slow)])
def test_each_of_many_scalars_decays_at_its_own_rate(solve, count):
    rates = np.linspace(0.5, 1, count)
    scalars = {
        f"s{index}": {"diffusivity": float(rate), "initial": "sin(x)"}
        for index, rate in enumerate(rates)
    }
    domain = {"size": ["2*pi", "pi/16"], "cells": [64, 2], "periodic": ["x", "y"]}
    run = solve({"domain": domain, "scalars": scalars, "run": {"time": 1}})
    fields, wave = run.fields(), np.sin((np.arange(64) + 0.5) * np.pi / 32)
    for name, rate in zip(scalars, rates, strict=True):
        exact = np.exp(-rate * run.summary["time"]) * wave
        assert fields[name][0, 0] == pytest.approx(exact, abs=2e-3), name


def test_each_of_300_patches_has_its_own_formula(solve):
    # Each takes the four rows of cells that those before it leave.
    patches = [
        {"name": f"p{i}", "where": f"y < {4 * i + 4}", "type": "velocity"}
        | {"velocity": [f"(1 + y / 1200) * {(2 + i % 2) / 6}", 0]}
        for i in range(300)
    ]
    run = solve(
        {
            "domain": {"size": [8, 1200], "cells": [8, 1200], "periodic": ["y"]},
            "fluid": {"viscosity": 2},
            "boundaries": {"x_min": patches, "x_max": "pressure"},
            "run": {"steps": 1500},
            "output": {"monitor": {"every_steps": 1500}, "images": False, "fields": False},
            "checkpoint": False,
        }
    )
    # The fastest point is at the far end of the last patch, where the speed is 1.
    assert run.summary["time_step"] == pytest.approx(0.05, rel=1e-3)
    for i in range(1, 299):
        exact = 4 * (1 + (4 * i + 2) / 1200) * (2 + i % 2) / 6
        assert run.table(f"fluxes/p{i}.csv")["flow_rate"][-1] == pytest.approx(exact, rel=0.05), i
