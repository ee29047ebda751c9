"""The audit of the running flow: each finding names a place, and its remedy works."""

import html
import re

import pytest
from small_cases import CAVITY, settings

SPARSE = "output: {monitor: {every_steps: 1000}, images: false}\n"

CHANNEL = """
domain: {size: [3, 1], cells: [36, 12]}
fluid: {viscosity: 0.05}
boundaries: {x_min: {type: velocity, velocity: [1, 0]}, x_max: pressure}
run: {time: 40}
"""

NARROWING = """
bodies:
  low: {shape: box, min: [1.5, -1], max: [2.5, 0.25]}
  high: {shape: box, min: [1.5, 0.75], max: [2.5, 2]}
"""


def findings(run):
    found = [text for text in run.summary["warnings"] if text.startswith("by step ")]
    page = html.unescape((run.folder / "report.html").read_text())
    assert all(text in page for text in run.summary["warnings"])
    return found


def advice_in(finding):
    return ["--set", "=".join(re.search(r"[Ss]et (method\.\w+): ([\d.e-]+\d)", finding).groups())]


def test_a_sudden_start_is_no_cause_for_a_warning(solve):
    run = solve(CHANNEL + SPARSE, *settings(fluid__viscosity=0.01, output__monitor__every_steps=20))
    mass = run.table()["mass"]
    assert mass.max() > 1.05 * mass[0]
    assert run.summary["warnings"] == []


def test_a_density_that_stays_off(solve):
    run = solve(CHANNEL + NARROWING + SPARSE)
    (finding,) = findings(run)
    assert "mean density stays" in finding and "in cell (" in finding
    assert findings(solve(CHANNEL + NARROWING + SPARSE, *advice_in(finding))) == []


def test_a_finding_outlasts_a_restart(solve):
    before = findings(solve(CHANNEL + NARROWING + SPARSE))
    after = findings(solve(CHANNEL + NARROWING + SPARSE, "--restart", *settings(run__time=41)))
    assert before and after == before


def test_mass_that_does_not_come_out(solve):
    shut = "{shape: box, min: [1.5, -1], max: [2, 2]}"
    slow = settings(
        bodies__door=shut, method__relaxation_time=0.8, boundaries__x_min__velocity="[1e-4, 0]"
    )
    (finding,) = findings(solve(CHANNEL + SPARSE, *slow, *settings(run__time=80)))
    assert "the outflow is still 100% below the inflow" in finding and "x_min" in finding


def test_a_blocked_way_between_pressures_is_no_cause_for_a_finding(solve):
    shut = settings(
        bodies__door="{shape: box, min: [1.5, -1], max: [2, 2]}",
        boundaries__x_min="{type: pressure, pressure: 1}",
        method__max_velocity=1,
    )
    assert findings(solve(CHANNEL + SPARSE, *shut)) == []


def test_sound_that_goes_on_ringing(solve):
    tube = settings(
        domain__periodic="[y]",
        fluid__viscosity=0.02,
        method__lattice_velocity=0.01,
        run__time=5.5,
        output__monitor__every_steps=100,
    )
    (finding,) = findings(solve(CHANNEL + SPARSE, *tube))
    assert "sound still rings" in finding and "opening an outflow" in finding
    assert findings(solve(CHANNEL + SPARSE, *tube, *settings(boundaries__x_max="outflow"))) == []


def test_an_oscillation_from_cell_to_cell(solve):
    """Nothing damps this pattern in a periodic box."""
    case = """
domain: {size: [16, 8], cells: [16, 8], periodic: [x, y]}
fluid: {viscosity: 0.1}
method: {relaxation_time: 0.8}
initial: {velocity: [0.02 + 0.002*sin(pi*x), 0]}
run: {steps: 3000}
"""
    (finding,) = findings(solve(case + SPARSE, ranks=2))
    assert "oscillates from cell to cell by 18%" in finding and "in cell (" in finding


def test_a_speed_far_above_what_was_expected(solve):
    """With no speed given, a case with bodies gets the rules for creeping flow."""
    case = """
domain: {size: [8, 24], cells: [8, 24], periodic: [x]}
fluid: {viscosity: 0.012, acceleration: [2.4e-5, 0]}
method: {relaxation_time: 0.536}
bodies: {duct: {shape: box, min: [-9, 2.2], max: [19, 21.9], invert: true}}
run: {steps: 9000}
"""
    (finding,) = findings(solve(case + SPARSE))
    assert "far above what the case led to expect" in finding
    assert findings(solve(case + SPARSE, *advice_in(finding))) == []


def test_a_turbulence_model_does_not_silence_an_unresolved_wall(solve):
    coarse = settings(fluid__reynolds=1e5, method="{collision: cumulant, turbulence: smagorinsky}")
    assert "not resolved" in solve(CAVITY, "--dry-run", *coarse).stderr
    periodic = settings(boundaries="{}", domain__periodic="[x, y]")
    assert solve(CAVITY, "--dry-run", *coarse, *periodic).stderr == ""


def test_a_late_warning_reaches_the_report(solve):
    run = solve(CAVITY, *settings(run="{steps: 1000, steady: 1e-5}"))
    assert findings(run) == [] and "with a residual of" in run.summary["warnings"][0]


@pytest.mark.slow
def test_a_stream_that_feeds_itself(solve):
    room = """
domain: {size: [4, 4], cells: [32, 32]}
fluid: {viscosity: 0.04}
boundaries:
  x_min: pressure
  y_min: pressure
  x_max: [{name: vent, where: y > 2, type: velocity, velocity: [1, 0]}]
run: {time: 80}
output: {monitor: {every_steps: 1000}, images: false}
"""
    stray = solve(room, output="stray")
    finding = findings(stray)[0]
    assert "feeding itself" in finding and "boundaries.y_min" in finding
    assert findings(solve(room, ranks=2))[0] == finding

    still = "{type: pressure, total: true}"
    calm = solve(room, *settings(boundaries__x_min=still, boundaries__y_min=still))
    (finding,) = findings(calm)
    assert "converges" in finding  # The room is only two vents wide.
    rates = [
        [run.table(f"fluxes/{face}.csv")["flow_rate"][-1] for face in ("x_min", "y_min")]
        for run in (stray, calm)
    ]
    assert rates[0][0] * rates[0][1] < 0 < rates[1][0] * rates[1][1]


@pytest.mark.parametrize("change", ["x_max.total=true", "x_min.pressure=1e-6"])
def test_a_stray_stream_whose_ends_differ_a_little(solve, change):
    duct = """
domain: {size: [6, 1], cells: [48, 8]}
fluid: {viscosity: 0.015}
method: {max_velocity: 1.5}
boundaries:
  x_min: {type: pressure}
  x_max: {type: pressure}
  y_max: slip
  y_min: [{where: abs(x-2.5) < 0.5, type: velocity, flow_rate: -0.5}, slip]
run: {time: 40}
"""
    assert "feeding itself" in findings(solve(duct + SPARSE, "--set", f"boundaries.{change}"))[0]


def test_a_yawed_stream_is_not_stray(solve):
    yawed = settings(
        boundaries="{x_min: {type: velocity, velocity: [0.8, 0.6]}, "
        "x_max: pressure, y_min: pressure, y_max: pressure}",
        initial__velocity=[0.8, 0.6],
    )
    assert findings(solve(CHANNEL + SPARSE, *yawed)) == []


CREEPING = """
domain: {size: [36, 24], cells: [36, 24]}
fluid: {viscosity: 0.1}
method: {relaxation_time: 0.8}
boundaries: {x_min: {type: pressure, pressure: 0.001}, x_max: pressure}
run: {time: 6000}
"""


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["pressure", "outflow"])
def test_an_opening_that_the_flow_converges_into(solve, kind):
    hole = settings(boundaries__x_max=f"[{{type: {kind}, where: abs(y-12) < 6}}]")
    (finding,) = findings(solve(CREEPING + SPARSE, *hole))
    assert "spreads or converges through" in finding and "boundaries.x_max.0" in finding
    assert findings(solve(CREEPING + SPARSE, *hole, ranks=3)) == [finding]

    # With the duct that it advises, creeping flow no longer depends on the time step.
    duct = settings(
        boundaries__x_max=kind,
        bodies__low="{shape: box, min: [24, -1], max: [40, 6]}",
        bodies__high="{shape: box, min: [24, 18], max: [40, 25]}",
    )
    rates = []
    for time in (0.6, 0.9):
        run = solve(CREEPING + SPARSE, *duct, *settings(method__relaxation_time=time))
        assert findings(run) == []
        rates.append(run.table("fluxes/x_max.csv")["flow_rate"][-1])
    assert rates[0] == pytest.approx(rates[1], rel=0.005)


def test_a_slit_in_a_plate_thinner_than_a_cell(solve):
    plate = settings(
        bodies__low="{shape: box, min: [18, -1], max: [18.2, 11]}",
        bodies__high="{shape: box, min: [18, 13], max: [18.2, 25]}",
    )
    (finding,) = findings(solve(CREEPING + SPARSE, *plate, ranks=2))
    assert re.search(r"three cells wide, in cell \(1[78], 1[12]\)", finding)


@pytest.mark.slow
def test_a_throat_that_all_the_flow_passes(solve):
    slot = settings(
        bodies__low="{shape: box, min: [1.5, -1], max: [1.75, 0.42]}",
        bodies__high="{shape: box, min: [1.5, 0.58], max: [1.75, 2]}",
        boundaries__x_min__velocity="[0.01, 0]",
        method__relaxation_time=0.8,
        run="{steps: 4000}",
    )
    (finding,) = findings(solve(CHANNEL + SPARSE, *slot, ranks=2))
    assert "no more than three cells wide, in cell (" in finding
    assert findings(solve(CHANNEL + SPARSE, *slot, *settings(domain__cells=[72, 24]))) == []
