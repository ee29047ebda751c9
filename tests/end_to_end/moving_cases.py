"""The parts of cases with moving bodies."""


def disc(x, y, radius, **more):
    return {"shape": "sphere", "center": [x, y], "radius": radius} | more


def box(low, high, **more):
    return {"shape": "box", "min": low, "max": high} | more


def case(size, bodies, steps, viscosity=0.05, periodic=(), **more):
    """In lattice units."""
    fluid = {"viscosity": viscosity} | more.pop("fluid", {})
    return {
        "domain": {"size": size, "spacing": 1, "periodic": list(periodic)},
        "fluid": fluid,
        "method": {"relaxation_time": 0.5 + 3 * viscosity} | more.pop("method", {}),
        "bodies": bodies,
        "run": {"steps": steps},
        "output": {"images": False} | more.pop("output", {}),
    } | more


def last(run, name, column):
    return run.table(f"{name}.csv")[column][-1]
