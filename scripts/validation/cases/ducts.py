"""Openings at any angle, and Windkessels. Pipes have a diameter of 1."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import h5py
import numpy as np
from vessel_mesh import VESSELS, write_vessel

from validation.case import EXACT, Case
from validation.results import Plot, Result, Row, curve, largest
from validation.solver import Array, Output, Solver

AREA = np.pi / 4


@dataclass
class Pipe:
    """At a random angle and place on the grid."""

    seed: int
    cells: int
    length: float

    def __post_init__(self) -> None:
        random = np.random.default_rng(self.seed)
        direction = random.normal(size=3)
        self.axis = direction / np.linalg.norm(direction)
        self.centre = random.uniform(-0.5, 0.5, 3) / self.cells
        offsets = [f"({name} - ({at}))" for name, at in zip("xyz", self.centre, strict=True)]
        self.along = "+".join(f"({a}) * {x}" for a, x in zip(self.axis, offsets, strict=True))
        self.radius_squared = f"({'+'.join(x + '^2' for x in offsets)} - ({self.along})^2)"

    def velocity(self, speed: str) -> list[str]:
        return [f"({part}) * ({speed})" for part in self.axis]

    def sections(self, inlet: dict[str, Any], outlet: dict[str, Any]) -> dict[str, Any]:
        reach = self.length / 2 * np.abs(self.axis) + np.sqrt(1 - self.axis**2) / 2
        half = np.ceil(reach * self.cells + 1) / self.cells
        shape = {"shape": "cylinder", "center": list(self.centre), "axis": list(self.axis)}
        first, last = (self.centre + sign * self.length / 2 * self.axis for sign in (-1, 1))
        return {
            "domain": {"origin": list(-half), "size": list(2 * half), "spacing": 1 / self.cells},
            "bodies": {"pipe": shape | {"radius": 0.5, "length": self.length, "invert": True}},
            "openings": {
                "in": {"body": "pipe", "near": list(first)} | inlet,
                "out": {"body": "pipe", "near": list(last)} | outlet,
            },
        }


def wall_shears(output: Output, pipe: Pipe) -> Array:
    """For each file, the median along the pipe."""
    medians = []
    for name in sorted(output.folder.glob("surfaces/pipe_*.h5")):
        with h5py.File(name) as file:
            medians.append(
                np.median(file["wall_shear"][()][file["wetted_area"][()] > 0] @ pipe.axis)
            )
    return np.array(medians)


def poiseuille_errors(solver: Solver, seed: int, cells: int, reynolds: float) -> Array:
    """Of the flow rate and the wall shear, in percent. The mean speed is 1."""
    pipe = Pipe(seed, cells, 3)
    drop = 32 * pipe.length / reynolds
    output = solver.run(
        **pipe.sections({"type": "pressure", "pressure": drop}, {"type": "pressure"}),
        fluid={"viscosity": 1 / reynolds},
        # The step falls with the spacing's square, as an order needs.
        method={
            "max_velocity": 2,
            "lattice_velocity": min(1, 0.07 * reynolds) / cells,
            "layout": "packed",
        },
        initial={
            "velocity": pipe.velocity(f"2 - 8 * {pipe.radius_squared}"),
            "pressure": f"{drop} * (0.5 - ({pipe.along}) / {pipe.length})",
        },
        run={"time": 0.22 * reynolds},
        output={"surfaces": {"pipe": True}},
    )
    rate, shear = output.last("fluxes/in", "flow_rate"), wall_shears(output, pipe)[-1]
    return np.array([100 * (rate / AREA - 1), 100 * (shear * reynolds / 8 - 1)])


def worst(quantity: str, percents: Array, limit: float) -> Row:
    return Row(quantity, None, None, float(np.max(np.abs(percents))), limit, percent=True)


def tilted_pipes(angles: int, reynolds: float, solver: Solver) -> Result:
    cells = solver.cells(20)
    errors = np.array([poiseuille_errors(solver, seed, cells, reynolds) for seed in range(angles)])
    label = f"Re {reynolds:g}, " + (f"worst of {angles} angles" if angles > 1 else "one angle")
    rows = [
        worst(f"flow rate, {label}", errors[:, 0], 1.5),
        worst(f"median wall shear, {label}", errors[:, 1], 3),
    ]
    return Result(f"{cells} across", rows)


def tilted_pipe_order(solver: Solver) -> Result:
    sizes = [solver.cells(cells) for cells in (10, 20, 40)]
    errors = [
        np.sqrt(np.mean([poiseuille_errors(solver, seed, cells, 10)[0] ** 2 for seed in range(3)]))
        for cells in sizes
    ]
    order = -float(np.polyfit(np.log(sizes), np.log(errors), 1)[0])
    line = curve("tilted pipes' flow rate", sizes, np.array(errors) / 100, "o-")
    return Result(
        ", ".join(map(str, sizes)) + " across",
        [Row("order of the flow rate, over 3 angles", 2, order, max(0, 2 - order), 0.5)],
        [Plot("Convergence", "cells", "relative error", [line], True)],
    )


def rotation(degrees: Array) -> Array:
    """As a mesh's `rotate`."""
    turned = np.eye(3)
    for axis, angle in enumerate(np.radians(degrees)):
        cross = np.cross(np.eye(3), np.eye(3)[axis])
        turned = (np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross) @ turned
    return turned


def share_of_first_branch(solver: Solver, seed: int, spacing: float) -> float:
    degrees = np.random.default_rng(seed).uniform(0, 360, 3)
    ends = (
        np.array([each.length * each.axis for each in VESSELS["symmetric"]]) @ rotation(degrees).T
    )
    low, high = (
        np.floor((ends.min(axis=0) - 4) / spacing),
        np.ceil((ends.max(axis=0) + 4) / spacing),
    )
    inlet = {
        "type": "velocity",
        "flow_rate": 32,
        "profile": "developed",
        "time_factor": "min(t / 5, 1)",
    }
    kinds: dict[str, dict[str, object]] = {
        "in": inlet,
        "left": {"type": "pressure"},
        "right": {"type": "pressure"},
    }
    output = solver.run(
        domain={
            "origin": list(low * spacing),
            "size": list((high - low) * spacing),
            "spacing": spacing,
        },
        fluid={"viscosity": 0.16},
        method={"layout": "packed"},
        bodies={
            "vessel": {
                "shape": "mesh",
                "file": "vessel.obj",
                "rotate": list(degrees),
                "invert": True,
            }
        },
        openings={
            name: {"body": "vessel", "near": list(end)} | kind
            for (name, kind), end in zip(kinds.items(), ends, strict=True)
        },
        run={"time": 50},
    )
    left, right = (output.last(f"fluxes/{name}", "flow_rate") for name in ("left", "right"))
    return 100 * left / (left + right)


def symmetric_split(solver: Solver) -> Result:
    write_vessel("symmetric", solver.folder / "vessel.obj", spacing=0.3)
    cells = solver.cells(20)
    shares = np.array([share_of_first_branch(solver, seed, 6.4 / cells) for seed in range(6)])
    row = largest("points from 50:50 at Re 40, worst of 6 rotations", shares - 50, 0.3)
    return Result(f"{cells} across the trunk", [row])


def bessel_terms(argument: complex) -> list[complex]:
    """Of J0(argument r), in rising powers of r squared."""
    terms = [1 + 0j]
    for k in range(1, 30):
        terms.append(terms[-1] * -(argument**2) / (4 * k * k))
    return terms


def womersley(number: int, cells: int, solver: Solver) -> Result:
    """The angular frequency is 1."""
    pipe = Pipe(number, solver.cells(cells), 0.5)
    viscosity = 0.25 / number**2
    terms = np.array(bessel_terms(1j**1.5 * number))
    series = (np.eye(len(terms))[0] - terms / terms.sum()) / 1j
    radii = np.linspace(0, 0.95, 20)
    across = np.cross(pipe.axis, [0, 0, 1])
    points = pipe.centre + np.outer(radii / 2, across / np.linalg.norm(across))
    eighths = {"every_time": np.pi / 4}
    gradient = 0.1
    # A thin layer's form of the exact flow, which shortens the transient.
    radius = f"max(2 * sqrt(abs({pipe.radius_squared})), 0.3)"
    depth = f"{number / np.sqrt(2)} * (1 - {radius})"
    start = f"{gradient} * exp(-{depth}) * sin({depth}) / sqrt({radius})"
    output = solver.run(
        **pipe.sections(
            {"type": "pressure", "pressure": gradient * pipe.length, "time_factor": "cos(t)"},
            {"type": "pressure"},
        ),
        fluid={"viscosity": viscosity},
        method={"max_velocity": 1.2 * gradient, "layout": "packed"},
        initial={
            "pressure": f"{gradient} * ({pipe.length / 2} - ({pipe.along}))",
            "velocity": pipe.velocity(start),
        },
        run={"time": 2 * np.pi * 3},
        output={
            "probes": {"line": {"at": points.tolist()} | eighths},
            "surfaces": {"pipe": eighths},
        },
    )
    probe = output.table("probes/line")
    speeds = (np.stack([probe[f"u{x}"] for x in "xyz"], 1) @ pipe.axis).reshape(-1, len(radii))[-8:]
    turns = gradient * np.exp(1j * probe["time"][:: len(radii)][-8:])
    exact = np.outer(turns, np.polyval(series[::-1], radii**2)).real
    shear = (-4 * viscosity * (series * np.arange(len(series))).sum() * turns).real
    rows = [
        worst(f"velocity at a = {number}, of its peak", 100 * (speeds - exact) / exact.max(), 2),
        worst(
            "wall shear, of its peak",
            100 * (wall_shears(output, pipe)[-8:] - shear) / shear.max(),
            5,
        ),
    ]
    return Result(f"{pipe.cells} across", rows)


def windkessel(solver: Solver) -> Result:
    """The pressure is read in the fluid, a cell from the outlet."""
    pipe = Pipe(1, solver.cells(10), 2)
    proximal, compliance, distal, omega = 200, 1e-3, 2000, 2 * np.pi / 8
    inlet = {"type": "velocity", "flow_rate": AREA, "profile": "developed"}
    outlet = {
        "proximal_resistance": proximal,
        "compliance": compliance,
        "distal_resistance": distal,
    }
    point = pipe.centre + (1 - 1 / pipe.cells) * pipe.axis
    output = solver.run(
        **pipe.sections(
            inlet | {"time_factor": f"min(t, 1) * (1 + 0.8 * sin({omega} * t))"},
            {"type": "windkessel"} | outlet,
        ),
        fluid={"viscosity": 0.05},
        method={"layout": "packed"},
        run={"time": 24},
        output={"probes": {"end": {"at": list(point), "every_time": 0.25}}},
    )
    probe = output.table("probes/end")
    impedance = proximal + distal / (1 + 1j * omega * distal * compliance)
    exact = AREA * (proximal + distal + 0.8 * (impedance * np.exp(1j * omega * probe["time"])).imag)
    errors = 100 * (probe["p"] / exact - 1)[probe["time"] >= 16]
    return Result(f"{pipe.cells} across", [worst("pressure over a period", errors, 1)])


CASES = [
    Case("tilted-pipes", "medium", EXACT, partial(tilted_pipes, 10, 10)),
    Case("tilted-pipes-re100", "medium", EXACT, partial(tilted_pipes, 3, 100)),
    Case("tilted-pipe-order", "heavy", EXACT, tilted_pipe_order),
    Case("symmetric-split", "medium", EXACT, symmetric_split),
    Case("womersley-4", "medium", EXACT, partial(womersley, 4, 30)),
    Case("womersley-10", "heavy", EXACT, partial(womersley, 10, 56)),
    Case("windkessel", "quick", EXACT, windkessel),
]
