"""Thick and non-Newtonian fluids, each against an exact answer."""

import numpy as np
import pytest
from run_files import contents, differences
from scene_runs import refusal, settings, simulate

pytestmark = pytest.mark.simulates

# A layer on a floor, or with `channel` between two plates, that gravity drives along x.
LAYER = """
simulation = { dimensions = 2, spacing = 0.005, duration = 1, periodic = ["x"] }
output = { interval = 1, probe_interval = 0.02, fields = ["viscosity"] }
fluid = [{ name = "mud", box = { min = [0, 0, 0], max = [0.04, 0, 0.1] } }]
wall = [{ name = "bed", box = { min = [0, 0, 0], max = [0.04, 0, 0.2] }, container = true }]
probes.drag = { kind = "force", of = "bed" }
"""
CHANNEL = ["wall.bed.box.max=[0.02,0,0.1]", "fluid.mud.box.max=[0.02,0,0.1]"]
CHANNEL += ["simulation.gravity=[1,0,0]", "simulation.spacing=0.0025"]


def law(consistency, index=1, yield_stress=0):
    keys = f"consistency={consistency},index={index},yield_stress={yield_stress}"
    return f"fluid.mud.viscosity={{{keys}}}"


def plane_flow(away, half, drive, consistency, index, yield_stress):
    """At a distance from the plane that has no shear."""

    def part(distance):
        return (np.maximum(drive * distance - yield_stress, 0) / consistency) ** (1 + 1 / index)

    return (part(half) - part(away)) * consistency / drive * index / (index + 1)


@pytest.mark.parametrize("values", [(10, 1, 20), (20, 0.5, 0), (10, 0.6, 15), (4, 1.5, 0)], ids=str)
def test_the_profile_in_a_channel_is_exact(springtide, backend, values):
    run = simulate(springtide, backend, LAYER, *settings(*CHANNEL, law(*values)))
    end = run.frame()
    away = abs(end["points"][:, 2] - 0.05)
    exact = plane_flow(away, 0.05, 1000, *values)
    assert end["velocity"][:, 0] == pytest.approx(exact, abs=0.02 * exact.max())
    assert run.mean("drag", 0.8)[0] == pytest.approx(1000 * 0.02 * 0.1, rel=0.01)
    rate = ((1000 * away[away > 0.035] - values[2]) / values[0]) ** (1 / values[1])
    assert end["viscosity"][away > 0.035] == pytest.approx(away[away > 0.035] / rate, rel=0.08)


def test_an_expression_gives_what_its_law_does(springtide, backend):
    brief = [*CHANNEL, "simulation.duration=0.05"]
    named = simulate(springtide, backend, LAYER, *settings(*brief, law(20, 0.5))).frame()
    written = settings(*brief, 'fluid.mud.viscosity="0.02 / sqrt(shear_rate)"')
    found = simulate(springtide, backend, LAYER, *written).frame()
    assert found["velocity"] == pytest.approx(named["velocity"], abs=1e-5)
    assert found["velocity"].max() > 0.03


@pytest.mark.parametrize(("depth", "flows"), [(0.045, False), (0.055, True)])
def test_mud_on_a_slope_stops_under_its_critical_depth(springtide, backend, depth, flows):
    slope = ["simulation.gravity=[2,0,-9.6]", f"fluid.mud.box.max=[0.04,0,{depth}]"]
    run = simulate(
        springtide,
        backend,
        LAYER,
        *settings(*slope, law(2, 1, 100), "fluid.mud.velocity=[0.05,0,0]"),
    )
    speed = np.median(run.frame()["velocity"][:, 0])
    if flows:
        assert speed == pytest.approx(plane_flow(0, depth, 2000, 2, 1, 100), rel=0.3)
    else:
        assert abs(speed) < 1e-4


def test_the_eddy_viscosity_is_smagorinskys(springtide, backend):
    """A wave of shear loses its energy at the mean of (C Δ)² |du/dz|³."""
    scene = """
    sph = { eddy_viscosity = 0.3, artificial_viscosity = 0 }
    [simulation]
    dimensions = 2
    spacing = 0.005
    duration = 0.05
    periodic = ["x", "z"]
    gravity = [0, 0, 0]
    [[fluid]]
    name = "water"
    box = { min = [0, 0, 0], max = [0.04, 0, 0.3] }
    velocity = "[sin(2 * pi * z / 0.3), 0, 0]"
    """
    energies = [
        (simulate(springtide, backend, scene, *settings(*more)).frame()["velocity"] ** 2).mean()
        * 1.5
        for more in ([], ["sph.eddy_viscosity=false"])
    ]
    loss = (0.3 * 0.005) ** 2 * (2 * np.pi / 0.3) ** 3 * 4 / (3 * np.pi) * 0.05
    assert energies[1] - energies[0] == pytest.approx(loss, rel=0.1)


@pytest.mark.parametrize("viscosity", [0.2, 1, 30])
def test_a_thick_layer_keeps_the_step_of_water_and_flows_as_nusselts(
    springtide, backend, viscosity
):
    slope = settings("simulation.gravity=[3,0,-9]", "simulation.duration=0.1")
    water = simulate(springtide, backend, LAYER, *slope)
    run = simulate(
        springtide, backend, LAYER, *slope, *settings(f"fluid.mud.viscosity={viscosity}")
    )
    assert run.report["steps"] < 1.2 * water.report["steps"]
    end = run.frame()
    exact = plane_flow(0.1 - end["points"][:, 2], 0.1, 3, viscosity, 1, 0)
    assert end["velocity"][:, 0] == pytest.approx(exact, abs=0.03 * exact.max())
    assert run.probes["drag"][-1, 0] == pytest.approx(3 * 4, rel=0.01)


# Each is thick enough to limit the step, and too thin to stop sound within one.
# Water in the same scene would raise the density diffusion to 0.2.
@pytest.mark.parametrize(
    ("viscosity", "setting"),
    [
        (0.005, "density_diffusion=0.1"),
        (0.01, "density_diffusion=0.1"),
        (0.005, "density_diffusion=0.2"),
        (0.003, "smoothing_ratio=2.6"),
    ],
)
def test_sound_dies_away_in_a_pool_of_honey(springtide, backend, viscosity, setting):
    scene = f"""
    simulation = {{ dimensions = 2, spacing = 0.000625, duration = 0.06 }}
    sph.sound_speed = 13.3
    [[wall]]
    name = "jar"
    box = {{ min = [0, 0, 0], max = [0.02, 0, 0.02] }}
    container = true
    [[fluid]]
    name = "honey"
    box = {{ min = [0, 0, 0], max = [0.02, 0, 0.01] }}
    velocity = ["0.002 * sin(1700 * x)", 0, "0.002 * sin(2100 * z + 900 * x)"]
    viscosity = {viscosity}
    """
    end = simulate(springtide, backend, scene, *settings(f"sph.{setting}")).frame()
    # The surface is still settling, and the faster for a thinner fluid.
    assert np.abs(end["velocity"]).max() < 0.002 / 2
    # The kernel blurs the surface, so the head is right to three spacings.
    assert end["pressure"] / 9810 == pytest.approx(0.01 - end["points"][:, 2], abs=3 * 0.000625)


@pytest.mark.parametrize("viscosity", ["2", "{consistency=50,index=0.5,yield_stress=300}"])
def test_a_thick_ball_falls_and_spins_freely(springtide, backend, viscosity):
    scene = f"""
    simulation = {{ spacing = 0.02, duration = 0.2 }}
    [[fluid]]
    name = "ball"
    sphere = {{ center = [0, 0, 0], radius = 0.08 }}
    velocity = "[1 - 5 * y, 5 * x, 1]"
    viscosity = {viscosity}
    """
    run = simulate(springtide, backend, scene)

    def momenta(state):
        mass = state["mass"][:, None] / state["mass"].sum()
        arms = state["points"] - (mass * state["points"]).sum(axis=0)
        spin = (mass * np.cross(arms, state["velocity"])).sum(axis=0)
        return (mass * state["velocity"]).sum(axis=0), spin

    velocity, spin = momenta(run.frame())
    assert velocity == pytest.approx([1, 0, 1 - 9.81 * 0.2], abs=1e-3)
    assert spin == pytest.approx(momenta(run.frame(0))[1], abs=0.01 * float(spin[2]))


def test_a_shaken_tank_of_thick_fluid_feels_all_of_its_inertia(springtide, backend):
    scene = """
    simulation = { dimensions = 2, spacing = 0.01, duration = 0.3 }
    fluid = [{ name = "tar", box = { min = [0, 0, 0], max = [0.12, 0, 0.1] }, viscosity = 3 }]
    probes.load = { kind = "force", of = "tank" }
    [[wall]]
    name = "tank"
    box = { min = [0, 0, 0], max = [0.12, 0, 0.2] }
    container = true
    motion = { displacement = "[1.5 * t^2, 0, 0]" }
    """
    assert simulate(springtide, backend, scene).mean("load", 0.15)[0] == pytest.approx(
        -36, rel=0.02
    )


def test_a_lid_drags_thick_oil_into_a_corner_and_the_flow_is_stokess(springtide, backend):
    """At the middle of a square cavity, creeping flow runs back at 0.205 of the lid's speed."""
    scene = (springtide.scenes / "fit/oil.toml").read_text()
    changes = settings("fluid.oil.viscosity=0.1", "simulation.spacing=0.003")
    run = simulate(springtide, backend, scene, *changes, "--until", 0.07)
    assert run.probes["centre"][-1, 0] == pytest.approx(-0.0205, rel=0.1)
    assert run.report["lost"] == 0


@pytest.mark.parametrize(("density", "sinks"), [(1500, False), (6000, True)])
def test_mud_holds_up_a_cylinder_that_is_not_too_heavy(springtide, backend, density, sinks):
    """It yields under a weight of 11.94 diameters times the yield stress (Randolph and Houlsby)."""
    scene = f"""
    simulation = {{ dimensions = 2, spacing = 0.01, duration = 0.25 }}
    wall = [{{ name = "pot", box = {{ min = [0, 0, 0], max = [0.24, 0, 0.3] }}, container = true }}]
    probes.stone = {{ kind = "position", of = "stone" }}
    [[fluid]]
    name = "mud"
    box = {{ min = [0, 0, 0], max = [0.24, 0, 0.24] }}
    viscosity = {{ consistency = 1, yield_stress = 50 }}
    [[body]]
    name = "stone"
    model = "rigid"
    sphere = {{ center = [0.12, 0, 0.14], radius = 0.035 }}
    density = {density}
    """
    height = simulate(springtide, backend, scene).probes["stone"][:, 2]
    assert height[50] - height[-1] > 0.02 if sinks else abs(height[50] - height[-1]) < 3e-4


@pytest.mark.parametrize("change", [law(5, 0.7, 30), "fluid.mud.viscosity=1"])
def test_it_resumes_to_the_same_bits(springtide, backend, change):
    (springtide.folder / "s.toml").write_text(LAYER)
    words = ["run", "s.toml", "--backend", backend, "--deterministic", "--until", 0.04]
    words += settings("simulation.gravity=[3,0,-9]", change)
    springtide(*words, "-o", "whole.h5")
    springtide(*words, "-o", "parts.h5", "--steps", 21)
    springtide(*words, "-o", "parts.h5", "--resume")
    found, whole = (contents(springtide.folder / name) for name in ("parts.h5", "whole.h5"))
    assert differences(found, whole) == []


@pytest.mark.parametrize("change", [law(5, 0.7, 30), law(1, 1.5), "fluid.mud.viscosity=1"])
def test_it_agrees_with_the_reference(springtide, backend, change):
    if backend == "reference":
        pytest.skip("it is the reference")
    (springtide.folder / "s.toml").write_text(LAYER)
    words = settings("simulation.gravity=[3,0,-9]", 'fluid.mud.velocity="[z, 0, 0]"', change)
    assert springtide.json("validate", "s.toml", "--backend", backend, *words)["passed"]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("{index=0.5}", '"consistency"'),
        ("{consistency=1,index=0}", '"index"'),
        ("{consistency=1,yield_stress=-1}", '"yield_stress"'),
        ("{consistency=1,yeild_stress=1}", '"yield_stress"'),
        ('"0.01 - shear_rate"', "is negative at a shear_rate of 0.01"),
        ('"1e-3 * x"', 'unknown name "x"'),
    ],
)
def test_a_wrong_law_is_refused(springtide, value, message):
    assert message in refusal(springtide, LAYER, *settings(f"fluid.mud.viscosity={value}"))
