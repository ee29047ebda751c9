"""Cases that many tests share, since every new one costs the compiling of its kernels."""

import numpy as np
import pytest
from runner import datasets

# dt = 1/400.
CAVITY = """
domain: {size: [1.2, 1], cells: [24, 20]}
fluid: {reynolds: 20}
reference: {velocity: 1, length: 1}
boundaries:
  y_max: {type: wall, velocity: [1, 0]}
run: {steps: 300}
"""

ENDLESS = ("--set", "run.steps=1e9")

# Odd sizes, and everything that a checkpoint must remember.
CHANNEL = """
domain: {size: [37, 19], cells: [37, 19]}
fluid: {viscosity: 0.4, density: 2}
reference: {velocity: 1, length: 6, area: 6}
method: {collision: regularized, storage: populations, max_velocity: 1.5}
scalars:
  heat:
    diffusivity: 0.5
    initial: 300
    buoyancy: {gravity: [0, -1], expansion: 1e-3, reference: 300}
boundaries:
  x_min:
    type: velocity
    velocity: ["4 * y * (19 - y) / 19^2", 0]
    time_factor: "min(t / 5, 1) * (1 + 0.2 * sin(t))"
    scalars: {heat: {value: 300}}
  x_max: {type: pressure, pressure: 0, sponge: 6}
bodies:
  rod:
    shape: sphere
    center: [12.3, 9.1]
    radius: 3.2
    boundary:
      type: wall
      velocity: ["-0.1 * (y - 9.1)", "0.1 * (x - 12.3)"]
      scalars: {heat: {value: 310}}
run: {steps: 1200}
output:
  fields: {every_steps: 400, quantities: [velocity, pressure, vorticity, q_criterion, heat]}
  images: {quantity: vorticity}
  probes:
    line: {every_steps: 150, from: [0, 0], to: [37, 19], points: 23}
    nose: {every_steps: 50, at: [[9.1, 9.1]]}
  averages: {start_time: 5}
"""

# Periodic along x and z, with a body that wraps around both.
PACKING = """
domain: {size: [13, 11, 9], cells: [13, 11, 9], periodic: [x, z]}
fluid: {viscosity: 0.1, acceleration: [1e-5, 0, 2e-5]}
method: {collision: regularized, storage: populations, relaxation_time: 0.8, max_velocity: 0.05}
initial: {velocity: ["0.01 * noise()", 0, "0.02 * sin(2 * pi * x / 13)"]}
boundaries:
  y_max: {type: wall, velocity: [0.03, 0, 0.01]}
bodies:
  ball: {shape: sphere, center: [1.2, 5.4, 7.9], radius: 3.1}
run: {steps: 200}
output:
  monitor: {every_steps: 20}
  fields:
    quantities: [velocity, vorticity]
    region: {min: [1, 0, 0], max: [6, 11, 9]}
    stride: [2, 1, 3]
  images: [{plane: x, quantity: q_criterion}, {plane: {y: 1}}]
  probes:
    diagonal: {every_steps: 40, from: [0, 0, 0], to: [13, 11, 9], points: 17}
  averages: {}
"""

MODELS = {
    "single": {},
    "double": {"method__precision": "double"},
    "half": {"method__precision": "half"},
    "moments": {"method__storage": "moments"},
    "half-moments": {"method__storage": "moments", "method__precision": "half"},
    "default": {"method__collision": "null", "method__storage": "null"},
}


def in_2d(case):
    """What a case has between < and > is for 3D alone."""
    return "".join(part.split(">")[-1] for part in case.split("<"))


def in_3d(case):
    return case.replace("<", "").replace(">", "")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def settings(**values):
    """settings(run__steps=5) gives the arguments --set run.steps=5."""
    pairs = (("--set", f"{key.replace('__', '.')}={value}") for key, value in values.items())
    return [word for pair in pairs for word in pair]


def contents(folder):
    return {
        str(file.relative_to(folder)): file.read_bytes()
        for file in folder.rglob("*")
        if file.is_file()
    }


def assert_same_results(run, expected):
    """Every table, picture and field of the expected run, and its last checkpoint, bit for bit."""
    compared = 0
    for pattern in ("*.csv", "*/*.csv", "images/*", "*.xmf", "*/*.xmf"):
        for file in expected.files(pattern):
            name = file.relative_to(expected.folder)
            assert (run.folder / name).read_bytes() == file.read_bytes(), name
            compared += 1
    last_checkpoint = expected.files("checkpoints/*.h5")[-1:]
    series = expected.files("fields/*.h5") + expected.files("surfaces/*.h5")
    for file in expected.files("*.h5") + series + last_checkpoint:
        name = file.relative_to(expected.folder)
        ours, theirs = datasets(run.folder / name), datasets(file)
        assert ours.keys() == theirs.keys()
        for key, values in theirs.items():
            assert np.isfinite(values).all(), (name, key)
            assert ours[key].tobytes() == values.tobytes(), (name, key)
            compared += 1
    assert compared > 5


def in_fluid(run, name):
    fields = run.fields()
    return fields[name][fields["solid"] == 0]
