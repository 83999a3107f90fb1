"""Scenes with values far out of scale: each runs, is refused, or diverges with an explanation."""

import random
import re
import subprocess

import pytest

FLUID = """
sph = { cfl = 0.8, sound_speed = 20, artificial_viscosity = 0.02, density_diffusion = 0.1 }
output = { interval = 0.1, probe_interval = 0.01 }
outlet = [{ name = "out", sphere = { center = [1, 0, 0], radius = 0.15 } }]
probes.h = { kind = "height", at = [0.5, 0, 0] }
[simulation]
dimensions = 2
duration = 1
spacing = 0.1
gravity = { mean = [0, 0, -9.8], amplitude = [1, 0, 0], period = 2 }
[[fluid]]
name = "water"
box = { min = [0, 0, 0], max = [1, 0, 0.5] }
density = 1000
viscosity = 0.001
surface_tension = 0.07
velocity = [0.1, 0, 0]
[[inlet]]
name = "in"
box = { min = [0.3, 0, 0.8], max = [0.6, 0, 0.8] }
velocity = [0, 0, -1]
[[wall]]
name = "tank"
box = { min = [0, 0, 0], max = [1, 0, 1] }
container = true
motion = { amplitude = [0.1, 0, 0], angle = [0, 5, 0], period = 2, ramp = 1 }
"""

BODIES = """
simulation = { duration = 1, spacing = 0.1, gravity = [0, 0, -9.8] }
[[wall]]
name = "floor"
cylinder = { from = [0, 0, -0.2], to = [0, 0, 0], radius = 0.4 }
friction = 0.5
motion = { velocity = [0.1, 0, 0], angular_velocity = [0, 0, 1] }
[[body]]
name = "jelly"
model = "elastic"
box = { min = [0, 0, 0], max = [0.2, 0.2, 0.2] }
density = 1000
youngs_modulus = 10000
poisson_ratio = 0.3
damping = 1
velocity = [0, 0, -1]
[[body]]
name = "ball"
model = "rigid"
sphere = { center = [0, 0, 0.4], radius = 0.15 }
density = 500
angular_velocity = [0, 1, 0]
[[body]]
name = "sheet"
model = "cloth"
box = { min = [0, 0, 0.7], max = [0.3, 0.3, 0.7] }
thickness = 0.01
"""

NETWORK = """
simulation = { duration = 1, gravity = [0, 0, -9.8] }
[[network]]
name = "chain"
points = [[0, 0, 0], [1, 0, 0], [2, 0, 0]]
springs = [[0, 1], [1, 2]]
mass = [1, 2, 3]
stiffness = [100, 200]
rest_length = 0.5
damping = 0.1
breaking_strain = 9
velocity = [0, 1, 0]
pinned = [0]
"""

CHANNEL = """
[simulation]
duration = 1
spacing = 0.1
time_step = 0.001
periodic = ["x"]
gravity = [1, 0, -9.8]
domain = { min = [0, 0, 0], max = [0.6, 0.3, 0.5] }
[[fluid]]
name = "water"
box = { min = [0, 0, 0], max = [0.6, 0.3, 0.2] }
[[wall]]
name = "channel"
box = { min = [0, 0, 0], max = [0.6, 0.3, 0.5] }
container = true
velocity = [1, 0, 0]
"""

SCENES = {"fluid": FLUID, "bodies": BODIES, "network": NETWORK, "channel": CHANNEL}
EXTREMES = ["0", "1e-300", "1e-25", "1e-8", "1e12", "-1e12"]
QUICKLY = ["--backend", "cpu", "--accumulate", "gather", "--threads", "1", "--steps", "3"]


def with_one_extreme(scene):
    return [
        scene[: number.start()] + value + scene[number.end() :]
        for number in re.finditer(r"-?\d[\d.]*", scene)
        for value in EXTREMES
    ]


def assert_handled(springtide, scene):
    output = springtide.folder / "s.h5"
    output.unlink(missing_ok=True)
    (springtide.folder / "s.toml").write_text(scene)
    command = [springtide.path, "run", "s.toml", *QUICKLY]
    result = subprocess.run(
        command, cwd=springtide.folder, capture_output=True, text=True, check=False, timeout=60
    )
    told = scene + result.stderr
    assert not re.search(r"\b(nan|inf)\b", result.stderr), told
    if result.returncode == 2:
        assert re.search(r"^s\.toml:\d+:\d+: ", result.stderr, re.MULTILINE), told
        assert not output.exists(), told
    elif result.returncode != 0:
        assert result.returncode == 1, told
        assert re.search(r"diverged at t = .* particle \d+ of \"\w+\", near", result.stderr), told


@pytest.mark.parametrize("name", SCENES)
def test_no_value_crashes_hangs_or_fails_without_a_cause(springtide, name):
    (springtide.folder / "s.toml").write_text(SCENES[name])
    assert springtide.json("run", "s.toml", *QUICKLY)["steps"] == 3
    for scene in random.Random(1).sample(with_one_extreme(SCENES[name]), 40):
        assert_handled(springtide, scene)
