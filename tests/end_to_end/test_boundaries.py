"""Boundaries: planes of symmetry, thin sheets, edges, and set-ups that deserve a warning."""

import numpy as np
import pytest
from small_cases import CAVITY, settings

STORAGES = ["populations", "moments"]


def flow_past_ball(storage, depth, faces):
    """A flow that is symmetric about z = 0, in a domain that ends at z = 6."""
    return {
        "domain": {
            "origin": [0, 0, 6 - depth],
            "size": [14, 9, depth],
            "spacing": 1,
            "periodic": ["x"],
        },
        "fluid": {"viscosity": 0.1, "acceleration": [1e-4, 0, 0]},
        "method": {
            "collision": "recursive",
            "storage": storage,
            "precision": "double",
            "relaxation_time": 0.8,
        },
        "initial": {"velocity": ["0.02*cos(z/2)", "0.01*sin(2*pi*x/14)", "0.02*sin(z/2)*cos(y)"]},
        "boundaries": {face: {"type": "slip"} for face in faces},
        "bodies": {
            "ball": {"shape": "sphere", "center": [5, 4, 0], "radius": 2.4, "surface": "staircase"}
        },
        "run": {"steps": 60},
    }


@pytest.mark.parametrize("storage", STORAGES)
def test_half_a_symmetric_flow_behind_a_slip_face_is_the_whole_flows_half(solve, storage):
    whole = solve(flow_past_ball(storage, 12, ["y_max"]), output="whole")
    half = flow_past_ball(storage, 6, ["y_max", "z_min"])
    half["domain"]["decomposition"] = [2, 1, 1]
    half = solve(half, ranks=2, output="half")

    expected = whole.fields()["velocity"][6:]
    assert np.abs(expected).max() > 1e-3
    np.testing.assert_allclose(half.fields()["velocity"], expected, rtol=0, atol=1e-14)
    drag = [run.table("forces/ball.csv")["fx"][-1] for run in (half, whole)]
    assert 2 * drag[0] == pytest.approx(drag[1], rel=1e-11)


@pytest.mark.parametrize("storage", STORAGES)
def test_a_thin_sheet_keeps_the_fluid_behind_it_at_rest(solve, storage):
    run = solve(
        {
            "domain": {"size": [8, 12], "spacing": 1, "periodic": ["x"]},
            "fluid": {"viscosity": 0.2},
            "method": {"collision": "regularized", "storage": storage, "precision": "double"},
            "boundaries": {"y_max": {"type": "wall", "velocity": [1, 0]}},
            "bodies": {"sheet": {"shape": "box", "min": [-1, 6.1], "max": [9, 6.2]}},
            "run": {"time": 600},
        }
    )
    speed = run.fields()["velocity"][0, :, 3, 0]
    y = np.arange(12) + 0.5
    np.testing.assert_allclose(speed, np.clip((y - 6.2) / 5.8, 0, None), rtol=0, atol=1e-9)


def test_a_uniform_flow_over_a_rolling_road_passes_through_the_openings_alone(solve):
    run = solve(
        {
            "domain": {"size": [12, 6], "spacing": 1},
            "fluid": {"viscosity": 1},
            "method": {"precision": "double"},
            "initial": {"velocity": [2, 0]},
            "boundaries": {
                "x_min": {"type": "velocity", "velocity": [2, 0]},
                "x_max": {"type": "pressure"},
                "y_min": {"type": "wall", "velocity": [2, 0]},
                "y_max": {"type": "slip"},
            },
            "run": {"steps": 50},
        }
    )
    faces = ["x_min", "x_max", "y_min", "y_max"]
    rates = [run.table(f"fluxes/{face}.csv")["flow_rate"][-1] for face in faces]
    np.testing.assert_allclose(rates, [12, -12, 0, 0], rtol=0, atol=1e-11)


def test_an_inlet_without_an_outlet_gets_a_warning(solve):
    inlet = settings(boundaries__x_min={"type": "velocity", "velocity": [0.2, 0]})
    assert "each inlet has an outlet" in solve(CAVITY, *inlet).stderr
