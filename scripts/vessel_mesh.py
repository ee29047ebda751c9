"""Writes a branching vessel with open ends as an OBJ file, in millimetres."""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]


@dataclass
class Branch:
    """A straight tube from the origin, which may swell on its way."""

    direction: tuple[float, float, float]
    length: float
    radius: float
    bulb: float = 0

    @property
    def axis(self) -> Array:
        return np.array(self.direction) / float(np.linalg.norm(self.direction))

    def distance(self, points: Array) -> Array:
        along = np.clip(points @ self.axis, 0, self.length + 1)
        radius = self.radius + self.bulb * np.exp(-((along / self.radius - 2.5) ** 2) / 3)
        return np.array(np.linalg.norm(points - along[..., None] * self.axis, axis=-1) - radius)


TRUNK = Branch((-1, 0, 0), 16, 3.2)
VESSELS = {
    "carotid": [TRUNK, Branch((2, 1, 0), 24, 2.3, bulb=0.8), Branch((2, -1, 0), 20, 1.9)],
    "symmetric": [Branch((-1, 0, 0), 8, 3.2), *(Branch((4, y, 0), 14, 2.6) for y in (3, -3))],
    "threefold": [
        TRUNK,
        Branch((2, 1, 0.3), 24, 2.3),
        Branch((2, -1, 0.5), 22, 2.0),
        Branch((2, 0, -1.2), 20, 1.7),
    ],
}


def distance(branches: list[Branch], points: Array) -> Array:
    """A smooth union, which rounds the crotch."""
    blend = 0.25
    return -blend * np.logaddexp.reduce([-each.distance(points) / blend for each in branches])


def onto_surface(branches: list[Branch], points: Array) -> Array:
    for _ in range(8):
        steps = 1e-4 * np.eye(3)[:, None]
        slope = (distance(branches, points + steps) - distance(branches, points - steps)).T / 2e-4
        points = points - slope * (distance(branches, points) / (slope**2).sum(axis=1))[:, None]
    return points


def surface_net(branches: list[Branch], spacing: float) -> tuple[Array, Indices]:
    """A square for each edge of a grid that the surface cuts (Gibson, MICCAI 1998)."""
    count = int(max(each.length + each.radius + 2 for each in branches) / spacing)
    line = spacing * np.arange(-count, count + 1)
    inside = distance(branches, np.stack(np.meshgrid(line, line, line, indexing="ij"), -1)) < 0
    squares = []
    for axis in range(3):
        u, v = np.eye(3, dtype=int)[[axis - 2, axis - 1]]
        for sign, round_it in ((1, [u + v, v, 0 * u, u]), (-1, [u, 0 * u, v, u + v])):
            cut = np.argwhere(np.diff(inside.astype(int), axis=axis) == -sign)
            squares.append(cut[:, None] - np.array(round_it))
    cubes, corners = np.unique(np.concatenate(squares).reshape(-1, 3), axis=0, return_inverse=True)
    triangles = corners.reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return onto_surface(branches, spacing * (cubes - count + 0.5)), triangles


def cut_end(points: Array, triangles: Indices, branch: Branch) -> tuple[Array, Indices]:
    height = points @ branch.axis - branch.length
    is_beyond = (height > 0) & (branch.distance(points) < 0.5)
    kept, added = [], list(points)
    cuts: dict[tuple[int, int], int] = {}
    for triangle in triangles:
        face = []
        for a, b in zip(triangle, np.roll(triangle, -1), strict=True):
            face += [] if is_beyond[a] else [a]
            if is_beyond[a] != is_beyond[b]:
                face.append(cuts.setdefault((min(a, b), max(a, b)), len(added)))
                added.append(
                    points[a] + (points[b] - points[a]) * height[a] / (height[a] - height[b])
                )
        kept += [[face[0], face[i - 1], face[i]] for i in range(2, len(face))]
    used, numbers = np.unique(kept, return_inverse=True)
    return np.array(added)[used], numbers.reshape(-1, 3)


def write_vessel(name: str, file: Path, spacing: float = 0.6) -> None:
    points, triangles = surface_net(VESSELS[name], spacing)
    for branch in VESSELS[name]:
        points, triangles = cut_end(points, triangles, branch)
    lines = [f"# Made by scripts/vessel_mesh.py {name}. Millimetres."]
    lines += [f"v {x:.4f} {y:.4f} {z:.4f}" for x, y, z in points]
    lines += [f"f {a} {b} {c}" for a, b, c in triangles + 1]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vessel", choices=VESSELS)
    parser.add_argument("file", type=Path)
    options = parser.parse_args()
    write_vessel(options.vessel, options.file)


if __name__ == "__main__":
    main()
