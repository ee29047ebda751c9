"""The lift and drag of a NACA 2412 aerofoil over its angle of attack, at Reynolds number 500.

python polar.py [CELLS ALONG THE CHORD]    # or under mpirun; writes output/polar/polar.png
"""

import sys
from pathlib import Path
from typing import Any

import lbm_solve as lbm
import matplotlib.pyplot as plt
import numpy as np

FOLDER = Path("output/polar").absolute()
ANGLES = [-4, 0, 4, 8, 12]


def write_aerofoil(
    file: Path, camber: float = 0.02, crest: float = 0.4, thickness: float = 0.12
) -> None:
    """A short wing of unit chord, as OBJ. The formulas are those of NACA Report 460."""
    x = (1 + np.cos(np.linspace(0, 2 * np.pi, 160, endpoint=False))) / 2
    half = (
        5 * thickness * (0.2969 * np.sqrt(x) + np.polyval([-0.1036, 0.2843, -0.3516, -0.126, 0], x))
    )
    half[len(x) // 2 :] *= -1
    reach = np.where(x < crest, crest, 1 - crest)
    mean, slope = (
        camber * (1 - ((x - crest) / reach) ** 2),
        np.arctan(-2 * camber * (x - crest) / reach**2),
    )
    outline = np.column_stack([x - half * np.sin(slope), mean + half * np.cos(slope)])
    count = len(outline)
    lines = [f"v {a} {b} {z}" for z in (-0.1, 0.1) for a, b in outline]
    sides = [[i, (i + 1) % count, (i + 1) % count + count, i + count] for i in range(count)]
    for face in [*sides, range(count - 1, -1, -1), range(count, 2 * count)]:
        lines.append("f " + " ".join(str(corner + 1) for corner in face))
    file.write_text("\n".join(lines) + "\n")


def tunnel(wing: Path, cells: int) -> dict[str, Any]:
    return {
        "domain": {
            "origin": [-5, -6],
            "size": [16, 12],
            "spacing": 8 / cells,
            "refine": [
                {"level": 3, "around": "wing", "distance": 0.25},
                {"level": 2, "shape": "box", "min": [-0.5, -0.7], "max": [3, 0.7]},
            ],
        },
        "fluid": {"reynolds": 500},
        "reference": {"velocity": 1, "length": 1, "area": 1},
        "method": {"lattice_velocity": 0.08},
        "initial": {"velocity": [1, 0]},
        "boundaries": {
            "x_min": {"type": "velocity", "velocity": [1, 0], "sponge": 2},
            "x_max": {"type": "pressure", "sponge": 3},
            "y_min": "slip",
            "y_max": "slip",
        },
        "bodies": {"wing": {"shape": "mesh", "file": wing, "rotate_about": [0.25, 0]}},
        "run": {"time": 30},
        "output": {
            "statistics": {"start_time": 20},
            "images": {"region": {"min": [-0.5, -0.7], "max": [3, 0.7]}},
        },
    }


def main(cells: int = 96) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    wing = FOLDER / f"rank-{lbm.rank()}" / "naca2412.obj"  # So that none reads another's half file.
    wing.parent.mkdir(exist_ok=True)
    write_aerofoil(wing)
    drags, lifts = [], []
    for angle in ANGLES:
        result = lbm.solve(
            tunnel(wing, cells),
            set={"bodies.wing.rotate": -angle},
            output=FOLDER / f"angle{angle:+}",
            overwrite=True,
            quiet=True,
        )
        force = result.summary["results"]["forces/wing"]
        drags.append(force["cx"]["mean"])
        lifts.append(force["cy"]["mean"])
        if lbm.rank() == 0:
            print(f"{angle:3} degrees: lift {lifts[-1]:6.3f}, drag {drags[-1]:.3f}", flush=True)
    if lbm.rank() == 0:
        plt.plot(drags, lifts, "o-")
        for angle, *point in zip(ANGLES, drags, lifts, strict=True):
            plt.annotate(f"  {angle}°", point, va="top")
        plt.gca().set(
            xlabel="drag coefficient", ylabel="lift coefficient", title="NACA 2412, Re 500"
        )
        plt.savefig(FOLDER / "polar.png")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
