"""The volume error, compression and sound speed that a run stores, and that `info` shows."""

import shutil

import h5py
import numpy as np
import pytest
from run_files import LONG_RUNS

# The first guess of the sound speed does not see that these walls hold the water under the piston.
PRESS = """
simulation = { dimensions = 2, spacing = 0.01, duration = 0.4 }
output.interval = 0.02
fluid = [{ name = "water", box = { min = [0, 0, 0], max = [0.16, 0, 0.16] }, viscosity = 1e-2 }]
wall = [{ name = "floor", box = { min = [-0.04, 0, -0.04], max = [0.2, 0, 0] } },
        { name = "left", box = { min = [-0.04, 0, 0], max = [0, 0, 0.3] } },
        { name = "right", box = { min = [0.16, 0, 0], max = [0.2, 0, 0.3] } }]
[[body]]
name = "piston"
model = "rigid"
density = 100000
box = { min = [0, 0, 0.16], max = [0.16, 0, 0.2] }
"""


def diagnostics(path):
    with h5py.File(path) as run:
        return {name: values[:] for name, values in run["diagnostics"].items()}


@pytest.mark.slow
def test_a_run_stores_its_compression_and_sound_speed_and_resumes_with_them(springtide, backend):
    (springtide.folder / "press.toml").write_text(PRESS)
    words = ["run", "press.toml", "--backend", backend, "--deterministic"]
    springtide(*words)
    whole = diagnostics(springtide.folder / "press.h5")
    assert whole["sound_speed"][-1] > 1.5 * whole["sound_speed"][0]

    with h5py.File(springtide.folder / "press.h5") as run:
        rows = slice(run["VTKHDF/Steps/PointOffsets"][-1], None)
        ratio = run["VTKHDF/PointData/density"][rows].max().astype("f8") / 1000
        pressure = run["VTKHDF/PointData/pressure"][rows].max()
    assert whole["greatest_compression"][-1] == pytest.approx(ratio - 1, rel=1e-4)
    bulk_modulus = 1000 * whole["sound_speed"][-1] ** 2
    assert pressure == pytest.approx(bulk_modulus / 7 * (ratio**7 - 1), rel=1e-4)
    # The water starts compressed by its own weight alone, and the piston then squeezes it.
    assert -0.005 < whole["volume_error"][0] < 0
    assert whole["volume_error"].min() < -0.02

    report = springtide.json("info", "press.h5")
    assert report["volume_error"] == whole["volume_error"][-1]
    assert report["worst_volume_error"] == whole["volume_error"].min()
    assert report["greatest_compression"] == whole["greatest_compression"].max()
    assert report["sound_speed"] == whole["sound_speed"][-1]
    assert "raised from" in springtide("info", "press.h5").stdout

    springtide(*words, "-o", "cut.h5", "--steps", 50)
    springtide(*words, "-o", "cut.h5", "--resume", "--steps", 500)
    springtide(*words, "-o", "cut.h5", "--resume")
    for name, values in diagnostics(springtide.folder / "cut.h5").items():
        np.testing.assert_array_equal(values, whole[name], name)


def test_a_run_without_these_series_goes_on_without_them(springtide):
    shutil.copytree(LONG_RUNS / "version_1", springtide.folder, dirs_exist_ok=True)
    words = ["run", "tiny.toml", "--backend", "cpu", "--resume"]
    springtide(*words, "--until", 0.04)
    springtide(*words)
    assert "volume_error" not in diagnostics(springtide.folder / "tiny.h5")
    assert "volume_error" not in springtide.json("info", "tiny.h5")
