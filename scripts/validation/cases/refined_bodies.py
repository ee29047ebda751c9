"""Flows past bodies and walls on refined grids."""

from typing import Any

import numpy as np

from validation.case import EXACT, Case
from validation.cases.channel import Grid, shedding_cylinder, steady_cylinder
from validation.results import Plot, Result, curve, largest, relative
from validation.solver import CONFIGS, Array, Solver, published


def box(level: int, low: list[float], high: list[float]) -> dict[str, Any]:
    return {"level": level, "shape": "box", "min": low, "max": high}


ROUND_THE_CYLINDER = [box(2, [0.1, 0.08], [0.42, 0.32]), box(1, [0.04, -1], [1, 1])]


def refined_steady_cylinder(solver: Solver) -> Result:
    return steady_cylinder(solver, Grid(solver.cells(60, 20), ROUND_THE_CYLINDER))


def refined_shedding_cylinder(solver: Solver) -> Result:
    return shedding_cylinder(solver, Grid(solver.cells(80, 20), ROUND_THE_CYLINDER))


def turbulent_sphere(solver: Solver) -> Result:
    """The sphere blocks 0.46% of the tunnel."""
    across = solver.cells(12, 1)
    output = solver.run_file(
        CONFIGS / "aerodynamics/sphere-wake.yaml",
        {"constants.across": across, "output.fields": False, "checkpoint": False},
    )
    forces, wake = output.table("forces/sphere"), output.table("probes/wake")
    is_settled = wake["time"] > 50
    # The plane of shedding wanders, so both cross-stream components count.
    series = np.hstack([wake[name][is_settled].reshape(-1, 3) for name in ("uy", "uz")])
    frequencies, power = mean_spectrum(series, np.diff(np.unique(wake["time"])).mean())
    paper = published("rodriguez2011_sphere")
    rows = [
        relative(
            "mean drag coefficient", forces["cx"][forces["time"] > 50].mean(), paper["cd"][0], 6
        ),
        relative("Strouhal number", frequencies[power.argmax()], paper["St"][0], 8),
    ]
    shown = frequencies < 0.6
    curves = [
        curve("lbm-solve", frequencies[shown], power[shown] / power.max()),
        curve("published peak", [*paper["St"]] * 2, [0, 1], "--"),
    ]
    plot = Plot("Wake of a sphere at Re 3,700", "Strouhal number", "power", curves)
    return Result(f"{16 * across} per diameter, 5 levels", rows, [plot])


def mean_spectrum(series: Array, interval: float) -> tuple[Array, Array]:
    """Welch's, over the columns and over seven stretches that overlap by half."""
    length = len(series) // 4
    stretches = np.lib.stride_tricks.sliding_window_view(series, length, axis=0)[:: length // 2]
    tapered = (stretches - stretches.mean(axis=-1, keepdims=True)) * np.hanning(length)
    power = (np.abs(np.fft.rfft(tapered, 8 * length)) ** 2).mean(axis=(0, 1))
    return np.fft.rfftfreq(8 * length, interval).astype(np.float64), power


def inviscid_channel(solver: Solver) -> Result:
    """Both walls cross two interfaces, twice. A run that diverges fails. In lattice units."""
    height = solver.cells(16)
    size = [3 * height, height, height]
    swirl = f"0.01 * sin(pi * y / {height}) * sin(4 * pi * (x + z) / {height})"
    output = solver.run(
        domain={
            "size": size,
            "cells": size,
            "periodic": ["x", "z"],
            "refine": [box(2, [height, -1, -1], [1.5 * height, height + 1, height + 1])],
        },
        fluid={"viscosity": 1e-5 / 3, "acceleration": [1e-5 / height, 0, 0]},
        method={"relaxation_time": 0.50001, "turbulence": "smagorinsky", "max_velocity": 0.1},
        initial={"velocity": ["0.05 + 0.005 * noise()", swirl, "0.005 * noise()"]},
        run={"steps": 200_000},
    )
    mass = output.table("monitor")["mass"]
    row = largest("change of mass in 200,000 steps", mass / mass[0] - 1, 1e-6)
    return Result(f"{height} coarse cells across, 3 levels", [row])


CASES = [
    Case("levels-cylinder-re20", "heavy", "Schäfer & Turek 1996", refined_steady_cylinder),
    Case("levels-cylinder-re100", "heavy", "Schäfer & Turek 1996", refined_shedding_cylinder),
    Case("levels-sphere-re3700", "heavy", "Rodríguez et al. 2011", turbulent_sphere),
    Case("levels-inviscid-channel", "heavy", EXACT, inviscid_channel),
]
