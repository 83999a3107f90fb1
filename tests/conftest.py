"""Runs the built program as a user would. SPRINGTIDE names it; the default is build/springtide."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from launching import Launcher

ROOT = Path(__file__).resolve().parent.parent


class Program:
    def __init__(self, folder):
        self.folder = folder
        self.path = str(Path(os.environ.get("SPRINGTIDE", ROOT / "build/springtide")).resolve())
        self.scenes = ROOT / "scenes"
        # A dam break of 200 particles.
        self.dam = [str(self.scenes / "dam_break_2d.toml"), "--set", "simulation.spacing=0.0146"]

    def __call__(self, *words, status=0, **options):
        command = [self.path, *map(str, words)]
        result = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False, **options
        )
        assert result.returncode == status, result.stderr
        return result

    def json(self, *words, status=0):
        return json.loads(self(*words, "--json", status=status).stdout)


def pytest_collection_modifyitems(items):
    for item in items:
        chosen = item.callspec.params if hasattr(item, "callspec") else {}
        if item.get_closest_marker("simulates") and chosen.get("backend", "cpu") != "cpu":
            item.add_marker(pytest.mark.slow)


@pytest.fixture
def springtide(tmp_path):
    return Program(tmp_path)


@pytest.fixture(params=["cpu", "opencl", "cuda", "reference"])
def backend(request, springtide):
    reason = springtide.json("devices")["unavailable"].get(request.param)
    if reason:
        pytest.skip(reason)
    return request.param


@pytest.fixture
def data():
    if "SPRINGTIDE_TEST_DATA" not in os.environ:
        pytest.skip("SPRINGTIDE_TEST_DATA is not set")
    return Path(os.environ["SPRINGTIDE_TEST_DATA"]).resolve()


@pytest.fixture
def mpirun(springtide):
    return Launcher(springtide)


@pytest.fixture(params=["openmpi", "mpich"])
def either_mpirun(request, springtide):
    return Launcher(springtide, request.param)


@pytest.fixture
def on_device(backend):
    if backend == "reference":
        pytest.skip("the reference solver runs on one rank")
    return ["--backend", backend, "--threads", 1]
