"""The scenes and fixtures of the viewer's tests. It has no assertion: PYTEST_DONT_REWRITE."""

import os
import shutil

import numpy as np
import pytest
from desktop import Desktop, Viewer

BLOCK = """# A block, à la carte.
[simulation]
spacing = 0.04
duration = 1
gravity = [0, 0, 0]  # none, for now

[output]
interval = 0.01

[[body]]
name = "block"
model = "springs"
box = { min = [-0.1, -0.1, -0.1], max = [0.1, 0.1, 0.1] }
youngs_modulus = 3e4

[[wall]]
name = "room"
box = { min = [-0.4, -0.4, -0.4], max = [0.4, 0.4, 0.4] }
container = true

[probes]
centre = { kind = "position", of = "block" }
"""

POOL = """[simulation]
dimensions = 2
spacing = 0.02
duration = 0.6

[output]
interval = 0.002

[[fluid]]
name = "water"
box = { min = [0, 0, 0], max = [0.6, 0, 0.24] }

[[wall]]
name = "tank"
box = { min = [0, 0, 0], max = [0.6, 0, 0.4] }
container = true

[probes]
flow = { kind = "velocity", at = [0.3, 0, 0.12] }
"""


@pytest.fixture(scope="module")
def desktop():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is not installed")
    desktop = Desktop()
    yield desktop
    desktop.close()


@pytest.fixture
def without_display(springtide):
    bare = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    message = springtide("view", status=1, env=bare).stderr
    if "This build has no viewer" in message:
        pytest.skip("the build has no viewer")
    return message


@pytest.fixture
def view(without_display, desktop, springtide):
    (springtide.folder / "block.toml").write_text(BLOCK)
    (springtide.folder / "pool.toml").write_text(POOL)
    viewers = []
    desktop.xdotool("mousemove", 1599, 1099)

    def start(*words, backend="cpu", size=(800, 600)):
        options = ["--backend", backend, "--width", size[0], "--height", size[1]]
        viewers.append(Viewer(desktop, springtide, *words, *options))
        return viewers[-1]

    yield start
    desktop.xdotool("mouseup", 1, "keyup", "ctrl")
    for viewer in viewers:
        viewer.process.kill()
        viewer.process.wait()


def changed(a, b):
    """The share of the pixels that differ."""
    return np.mean(np.abs(a - b).max(axis=2) > 8)
