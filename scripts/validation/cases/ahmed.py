"""The shipped Ahmed body, at three resolutions and moved on the grid."""

from functools import partial

import h5py
import numpy as np

from validation.case import Case
from validation.results import Plot, Result, Row, curve, relative
from validation.solver import CONFIGS, Output, Solver, published

LENGTH, SPEED, DENSITY = 1.044, 40, 1.2
CELLS = [0.008, 0.004, 0.0025]

# Millimetres behind the base.
STATIONS = [-62, 38, 138, 338]

# The middle and the half-width of the published values: see reference/README.md.
DRAG, DRAG_SPREAD = 0.31, 0.04
LIFT, LIFT_SPREAD = 0.365, 0.055


def run_tunnel(solver: Solver, cell: float, shift: float = 0) -> Output:
    """`shift` is in cells, along each axis. The coarser grids run half as long."""
    paper = published("lienhart2003_ahmed25")
    is_used = np.isin(paper["x_mm"], STATIONS)
    points = [
        [LENGTH + x / 1000, 0, z / 1000]
        for x, z in zip(paper["x_mm"][is_used], paper["z_mm"][is_used], strict=True)
    ]
    return solver.run_file(
        CONFIGS / "aerodynamics/ahmed.yaml",
        {
            "constants.cell": cell / solver.scale,
            "bodies.car.translate": [shift * cell / solver.scale] * 3,
            "output.probes": {"wake": {"at": points, "every_time": 0.001}},
            "checkpoint": False,
        }
        | ({} if cell == CELLS[-1] else {"run.time": 0.6}),
    )


def wake_plot(output: Output, label: str, cell: float) -> Plot:
    """Each station's profile is moved one unit to the right of the last."""
    paper, wake = published("lienhart2003_ahmed25"), output.table("probes/wake")
    is_used = np.isin(paper["x_mm"], STATIONS)
    is_late = wake["time"] > output.summary["results"]["forces/car"]["cx"]["from_time"]
    ours = wake["ux"][is_late].reshape(-1, is_used.sum()).mean(axis=0)
    station = np.searchsorted(STATIONS, paper["x_mm"][is_used])
    heights = paper["z_mm"][is_used]
    shifted, colour = station + ours / SPEED, f"C{CELLS.index(cell)}-"
    # A name that begins with an underscore stays out of the legend.
    curves = [
        curve("_" * i + label, shifted[station == i], heights[station == i], colour)
        for i in range(len(STATIONS))
    ]
    if cell == CELLS[0]:
        measured = station + paper["u"][is_used] / SPEED
        curves.append(curve("Lienhart & Becker", measured, heights, "k."))
    places = ", ".join(map(str, STATIONS))
    return Plot("Wake of the Ahmed body", f"u / U + 0 to 3, at x = {places} mm", "z, mm", curves)


def drag_on_the_surface(output: Output) -> Row:
    """The mean pressure and shear over the triangles, against the mean force at the same times."""
    with h5py.File(max(output.folder.glob("surfaces/car_*.h5"))) as file:
        a, b, c = file["points"][()][file["triangles"][()]].transpose(1, 0, 2)
        normals = np.cross(b - a, c - a)
        facing = normals[:, 0] / np.linalg.norm(normals, axis=1)
        stress = file["wall_shear"][:, 0] - DENSITY * SPEED**2 / 2 * file["cp"][()] * facing
        drag, start = file["wetted_area"][()] @ stress, file.attrs["start_time"]
    forces = output.table("forces/car")
    return relative(
        "surface values' drag, N", drag, forces["fx"][forces["time"] >= start].mean(), 3
    )


def forces_and_wake(cell: float, solver: Solver) -> Result:
    output = run_tunnel(solver, cell)
    drag, lift = (output.summary["results"]["forces/car"][name] for name in ("cx", "cz"))
    interval = 100 * (drag["interval"] or drag["rms"]) / drag["mean"]
    rows = [
        Row("mean drag coefficient", DRAG, drag["mean"], abs(drag["mean"] - DRAG), DRAG_SPREAD),
        Row("its 95% interval", None, None, interval, 2, percent=True),
        Row("mean lift coefficient", LIFT, lift["mean"], abs(lift["mean"] - LIFT), LIFT_SPREAD),
        drag_on_the_surface(output),
    ]
    label = f"{1000 * cell / solver.scale:g} mm"
    return Result(f"{label}, 5 levels", rows, [wake_plot(output, label, cell)])


def moved_by_half_a_cell(solver: Solver) -> Result:
    moved, placed = (
        run_tunnel(solver, 0.004, shift).summary["results"]["forces/car"]["cx"]["mean"]
        for shift in (0.5, 0)
    )
    row = relative("drag, moved by half a cell", moved, placed, 4)
    return Result(f"{4 / solver.scale:g} mm, 5 levels", [row])


CASES = [
    *(
        Case(
            f"ahmed-{1000 * cell:g}mm",
            "heavy",
            "several experiments",
            partial(forces_and_wake, cell),
        )
        for cell in CELLS
    ),
    Case("ahmed-moved", "heavy", "our unmoved body", moved_by_half_a_cell),
]
