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


@pytest.mark.parametrize(
    ("scene", "old", "new", "message"),
    [
        (FLUID, "spacing = 0.1", "spacing = 1e-8", "1e-08 m needs about 5e+15 particles"),
        (FLUID, "0, -1]", "0, -1e9]", "inlets let in, the run needs about 3e+10"),
        (FLUID, "duration = 1", "duration = 1e9", "would come over 1e+09 times"),
        (FLUID, "center = [1,", "center = [1e9,", 's.toml:4:11: with "out" the scene is 1e+09 m'),
        (BODIES, "[0.2, 0.2, 0.2]", "[0.2, 0.2, 1e-99]", "time step is under 1e-30 s"),
        (NETWORK, "[1, 2, 3]", "[1, 2, 1e-99]", 's.toml:7:15: entry 2 of "mass"'),
        (NETWORK, "0.5", "0,5", "A number takes a decimal point"),
        (NETWORK, "rest_length ", "rest_length\N{NO-BREAK SPACE}", "no-break space"),
        (NETWORK, '"chain"', "“chain”", "Use straight quotes"),
        (NETWORK, "[1, 2, 3]", '"C:\\data\\mass.csv"', "write / and not"),
        (FLUID, "probes.h", "probes.höhe", "needs quotes round it"),
        (NETWORK, "\n", "\r", "LF or CRLF"),
        (NETWORK, "pinned", "a." * 200_000 + "a", "s.toml:13:64: this is nested deeper"),
        (NETWORK, "pinned = ", "pinned = " + "[" * 200_000, "s.toml:13:42: this is nested deeper"),
        (NETWORK, "pinned", "#" * 16_000_000, "longer than the limit of 16 MB"),
        (NETWORK, "pinned", "\0", "s.toml:13: this is not a text file"),
    ],
    ids=lambda text: "" if len(text) > 50 else ascii(text),
)
def test_a_scene_past_a_limit_or_with_a_slip_is_refused(springtide, scene, old, new, message):
    (springtide.folder / "s.toml").write_bytes(scene.replace(old, new).encode())
    assert message in springtide("run", "s.toml", status=2).stderr
    assert not (springtide.folder / "s.h5").exists()


def test_dots_and_brackets_in_text_and_comments_are_not_nesting(springtide):
    name = "[." * 40
    scene = NETWORK.replace('"chain"', f'"""{name}\\"""" # {name}')
    (springtide.folder / "s.toml").write_text(scene)
    assert springtide.json("check", "s.toml")["solids"][0]["name"] == name + '"'
    deep = ["--set", "a." * 50_000 + "a=1"]
    assert "limit of 32 parts" in springtide("check", "s.toml", *deep, status=2).stderr


def test_the_size_of_the_output_is_counted_past_32_bits(springtide):
    report = springtide.json("check", *springtide.dam, "--set", "output.interval=2e-9")
    assert report["frames"] == pytest.approx(5e8, abs=2)
    assert report["output_bytes"] == report["frames"] * 200 * 44
