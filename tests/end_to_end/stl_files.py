"""Small meshes, as arrays of triangles, and their binary STL files."""

import itertools

import numpy as np


def save_stl(file, *parts):
    triangles = np.concatenate(parts)
    records = np.zeros(len(triangles), [("normal", "<3f4"), ("corners", "<(3,3)f4"), ("_", "<u2")])
    records["corners"] = triangles
    file.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())


def wall_over(line, low, high):
    """The sheet over a line in the x-y plane."""
    triangles = []
    for a, b in itertools.pairwise(line):
        triangles += [[[*a, low], [*b, low], [*b, high]], [[*a, low], [*b, high], [*a, high]]]
    return np.array(triangles, dtype=float)


def prism(outline, low, high):
    """The closed body over a convex outline."""
    outline = [list(point) for point in outline]
    caps = [
        [[*outline[0], z], [*a, z], [*b, z]]
        for z in (low, high)
        for a, b in itertools.pairwise(outline[1:])
    ]
    return np.concatenate([wall_over([*outline, outline[0]], low, high), caps])


def polygon(sides, radius, centre=(0, 0)):
    angles = 2 * np.pi * (np.arange(sides) + 0.2) / sides
    return np.add(centre, radius * np.stack([np.cos(angles), np.sin(angles)], axis=-1))


def icosphere(centre, radius, halvings=2):
    golden = (1 + 5**0.5) / 2
    corners = [np.roll([0, a, b * golden], i) for a in (1, -1) for b in (1, -1) for i in range(3)]
    triangles = np.array(
        [
            three
            for three in itertools.combinations(corners, 3)
            if all(np.linalg.norm(a - b) < 2.1 for a, b in itertools.combinations(three, 2))
        ]
    )
    for _ in range(halvings):
        triangles /= np.linalg.norm(triangles, axis=-1, keepdims=True)
        a, b, c = triangles.transpose(1, 0, 2)
        ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
        quarters = [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]
        triangles = np.concatenate([np.stack(quarter, axis=1) for quarter in quarters])
    return centre + radius * triangles / np.linalg.norm(triangles, axis=-1, keepdims=True)


def inside_convex(triangles, points):
    """Whether each point is on the inner side of every triangle."""
    a, b, c = triangles.transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals *= np.sign(np.sum(normals * (a - a.mean(axis=0)), axis=-1, keepdims=True))
    inside = np.ones(points.shape[:-1], dtype=bool)
    for normal, corner in zip(normals, a, strict=True):
        inside &= points @ normal < corner @ normal
    return inside
